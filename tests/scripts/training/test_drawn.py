import json

import pytest
import torch
from huggingface_hub import ModelCard
from safetensors.torch import load_file
from transformers import pipeline

import glyphwise
from glyphwise.processing.drawing.fonts import installed_fonts
from glyphwise.scripts.training.drawn import DrawnTrainer

MODERN = "latinmodern-math.otf"
SMALL = {"hidden_size": 64, "stem_size": 8, "encoder_layers": 1, "decoder_layers": 1, "num_drafts": 2}


@pytest.fixture(scope="module")
def drawn(tmp_path_factory, labelled):
    """The flags of the bundled retraining, at a small size and on two lists of formulas."""
    if MODERN not in installed_fonts():
        pytest.skip("fonts-lmodern is not installed")
    folder = tmp_path_factory.mktemp("materials")
    (folder / "free.txt").write_text("x+1\n\\frac{a}{b}=\\sqrt{2}\n")
    (folder / "bound.txt").write_text("w^2\n")
    text = {"printed": 1, "labelled_by": "this test"}
    sources = {
        "shares": {"printed": 1},
        "texts": {
            "free.txt": text | {"terms": "CC0", "permissive": True},
            "bound.txt": text | {"terms": "research use"},
        },
        "fonts": {
            "Modern": {"package": "fonts-lmodern", "terms": "GUST", "permissive": True, "files": [MODERN]}
        },
        "typefaces": {"modern": {"share": 1, "math": MODERN}},
    }
    (folder / "sources.yaml").write_text(json.dumps(sources))
    settings = {
        "config": SMALL,
        "compile": False,
        "precision": "float32",
        "num_workers": 0,
        "logging_steps": 2,
    }
    settings |= {
        "data.sources": str(folder / "sources.yaml"),
        "max_steps": 6,
        "batch_size": 1,
        "max_sequence": 40,
    }
    return [
        *("--config_file", glyphwise.DEFAULT_READER / "retraining.yaml", "--drawn", folder),
        *("--validation", labelled(["quadratic"])),
        *(f"--set={key}={json.dumps(value)}" for key, value in settings.items()),
    ]


def test_a_new_inkreader_learns_from_permissive_sources_alone(train, drawn, log_of, quadratic):
    folder = train(*drawn, "--set=max_steps=40", "--set=data.permissive_only=true", "--lr", 0.01)
    losses, pictures = log_of(folder, "loss"), log_of(folder, "pictures")
    assert losses[-1] < 0.7 * losses[0] and pictures[-1] > 4 * 40
    card = ModelCard.load(folder / "README.md")
    assert card.data.license is None and f"on {pictures[-1]:,} pictures" in card.text
    assert "| free.txt | CC0 |" in card.text and "bound.txt" not in card.text
    assert pipeline("formula-recognition", model=folder, backend="torch").model.config.hidden_size == 64


def test_muon_and_the_drawing_resume_to_the_same_bits(train, drawn, log_of, monkeypatch):
    def interrupted(trainer, model, inputs, loss=DrawnTrainer.token_loss):
        if trainer.state.global_step == 5:
            raise KeyboardInterrupt
        return loss(trainer, model, inputs)

    with monkeypatch.context() as patch:
        patch.setattr(DrawnTrainer, "token_loss", interrupted)
        resumed = train(*drawn, "--set=save_steps=4", status=130)
    train(*drawn, "--set=num_workers=1", output=resumed)
    whole = train(*drawn)
    ours, theirs = (load_file(folder / "model.safetensors") for folder in (resumed, whole))
    assert all(torch.equal(ours[name], theirs[name]) for name in theirs)
    assert log_of(resumed, "pictures") == log_of(whole, "pictures")
    assert "| bound.txt | research use |" in (whole / "README.md").read_text()


def test_two_processes_learn_as_one_that_takes_their_rows_in_turn(
    train, train_in_two, drawn, log_of, tmp_path
):
    flags = [*drawn, "--set=batch_size=4", "--set=max_steps=4"]  # Two trays each.
    train_in_two(*flags, "--output", tmp_path)
    one = train(*flags, "--set=gradient_accumulation_steps=2")
    assert log_of(tmp_path, "pictures") == log_of(one, "pictures")
    for key in ("loss", "grad_norm"):
        assert log_of(tmp_path, key) == pytest.approx(log_of(one, key), rel=5e-3)


def test_trained_weights_cannot_become_permissive(train, drawn, capsys):
    train(*drawn, "--set=from_scratch=false", "--set=config={}", "--set=data.permissive_only=true", status=2)
    assert "trained weights keep their terms" in capsys.readouterr().err

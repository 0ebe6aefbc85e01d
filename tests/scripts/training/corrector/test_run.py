import json
from random import Random
from types import SimpleNamespace

import pytest
import torch
from safetensors.torch import load_file

import glyphwise
from glyphwise.correcting.corrector import Corrector
from glyphwise.correcting.opinions import Opinion, Suggestion, encode
from glyphwise.correcting.tokens import DELIMITING, VOCABULARY, names_of
from glyphwise.ink.pictures import load_grey
from glyphwise.ink.preparation import find_ink
from glyphwise.latex.canonical import canonical_tokens
from glyphwise.reading.folder import load_reader
from glyphwise.scripts.cli import main
from glyphwise.scripts.training.corrector.batches import Shelf
from glyphwise.scripts.training.corrector.damage import Damage
from glyphwise.scripts.training.corrector.mistakes import read_drawn
from glyphwise.scripts.training.corrector.stages import EditingTrainer
from glyphwise.scripts.training.corrector.trials import Trial, unbalanced
from glyphwise.scripts.training.corrector.tuning import tune

IDS = {name: index for index, name in enumerate(VOCABULARY)}
TINY = {
    "from_scratch": True,
    "config": {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 1},
    "optimizer": {"optimizer": "AdamW", "lr": 0.01},
    "batch_size": 3,
}


@pytest.fixture
def train(tmp_path):
    (tmp_path / "text").mkdir()
    (tmp_path / "text/formulas.txt").write_text("x^{2}+y\n$a_{i}=b$\n\n{\n")
    (tmp_path / "readings.jsonl").write_text('{"reading": "x^{2}+g", "latex": "x^{2}+y"}\n')

    def run(output, *flags, **settings):
        settings = TINY | {"correction.readings": str(tmp_path / "readings.jsonl")} | settings
        flags = ["--data", tmp_path / "text", "--output", tmp_path / output, *flags]
        sets = (f"--set={key}={json.dumps(value)}" for key, value in settings.items())
        return main(["train", "--model", "latex-corrector", *map(str, flags), *sets])

    return run


def test_both_stages_give_a_tuned_folder_that_mends(train, labelled, tmp_path, capsys):
    steps = {"max_steps": 60, "correction.masking_steps": 10}
    assert train("model", "--validation", labelled(["short-1"]), **steps) == 0
    printed = capsys.readouterr().out
    assert "2 formulas and 1 readings train" in printed and "masked modelling ended" in printed
    model = tmp_path / "model"
    assert json.loads((model / "config.json").read_text())["gates"]["gate"] in ("confidence", "bleu")
    assert {weight.dtype for weight in load_file(model / "model.safetensors").values()} == {torch.half}
    assert str(tmp_path) not in (model / "training.json").read_text() + (model / "README.md").read_text()
    assert main(["correct", "--model", str(model), "--gate", "confidence", "x^{2+y", "a_i}=b"]) == 0
    assert capsys.readouterr().out == "x^{2}+y\na_{i}=b\n"


@pytest.mark.parametrize("stop", [3, 8])
def test_a_run_that_stops_in_either_stage_resumes_exactly(train, tmp_path, monkeypatch, stop):
    settings = {"max_steps": 4, "correction.masking_steps": 4, "save_steps": 2}
    assert train("whole", **settings) == 0
    calls, token_loss = iter(range(1, 99)), EditingTrainer.token_loss

    def stopping(*arguments):
        if next(calls) == stop:
            raise KeyboardInterrupt
        return token_loss(*arguments)

    monkeypatch.setattr(EditingTrainer, "token_loss", stopping)
    assert (train("parts", **settings), train("parts", **settings)) == (130, 0)
    torch.testing.assert_close(
        *(load_file(tmp_path / name / "model.safetensors") for name in ("whole", "parts")), atol=0, rtol=0
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"num_epochs": 3}, "a corrector has no use for `num_epochs`"),
        ({"from_scratch": False}, "trained weights keep their sizes"),
        ({"correction.readings": __file__}, "line 1: expected a JSON object"),
        ({"data.train": "gone"}, "gone: expected a text file"),
    ],
)
def test_bad_recipes_are_refused_before_anything_is_written(train, tmp_path, capsys, settings, message):
    assert train("model", **settings) == 2
    assert message in capsys.readouterr().err and not (tmp_path / "model").exists()


def test_real_mistakes_come_from_reading_drawn_pictures(quadratic, easy):
    drawing = SimpleNamespace(ink=find_ink(load_grey(quadratic)), tokens=canonical_tokens("y^2"))
    studio = SimpleNamespace(draw=lambda seed: drawing)
    pairs = read_drawn(studio, [load_reader(glyphwise.DEFAULT_READER)], 2, seed=0)
    assert list(pairs) == [(easy[quadratic], "y^{2}")] * 2


def test_damage_repeats_real_confusions():
    damage, random = Damage(IDS, [(encode("a+g", IDS), encode("a+9", IDS))] * 50), Random(0)
    spoilt = [encode("9=b", IDS) for _ in range(100)]
    for ids in spoilt:
        damage.confuse(ids, random)
    assert spoilt.count(encode("g=b", IDS)) > 75


def test_a_batch_holds_formulas_of_one_size():
    shelf, random = Shelf([[([0] * length,) * 2 for length in range(3, 515)]]), Random(0)
    for _ in range(100):
        pairs, width = shelf.draw(1024, random)
        assert len(pairs) == 1024 // width
        assert all(0.66 * width <= len(shown) + 2 <= width or width == 12 for shown, _ in pairs)


def test_trials_differ_from_their_labels_by_one_delimiter():
    label = r"f(x)=\left[\frac{a}{b}\right]"
    trials = [trial for trial, _ in unbalanced([label] * 50, seed=0)]
    for trial in trials:
        shorter, longer = sorted(map(names_of, (trial.latex, label)), key=len)
        assert any(
            longer[:at] + longer[at + 1 :] == shorter for at, name in enumerate(longer) if name in DELIMITING
        )
    assert not Trial("", "x^{2}").accepts("x^{2") and Trial("", "x^{2}").accepts("x^2")


def test_tuning_finds_the_threshold_between_help_and_harm():
    script = {("a", "g"): Suggestion(0.85, 1, 2, "q"), ("b", "g"): Suggestion(0.75, 1, 2, "q")}
    corrector = Corrector(lambda names, _: Opinion(1, [script[names]] if names in script else []))
    gates, merits = tune(corrector, ["bg"], [Trial("ag", "aq", [])])
    assert (gates.gate, gates.symbol, gates.weighed, merits) == (
        "confidence",
        0.8,
        1,
        {"confidence": 1, "bleu": 0},
    )

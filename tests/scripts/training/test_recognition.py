import math

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from tiny import TINY
from transformers import AutoModelForImageTextToText, pipeline

from glyphwise.latex.matching import edit_distance
from glyphwise.scripts.training.pretraining import Masker
from glyphwise.scripts.training.recognition import RecognitionTrainer, divergence

PLAINLY = {
    "teacher_forcing_ratio": {"tf_max": 1, "tf_min": 1},
    "augmentation": {"zoom": 0, "grid_distortion": 0, "rotation": 0},
}


@pytest.fixture(scope="module", params=TINY)
def overfitted(request, train, tiny, few):
    is_lstm = request.param in ("efficient-aster", "cnn-attention")  # Those are slower to learn.
    steps, width, rate = (300, 128, 5e-3) if is_lstm else (150, 64, 3e-3)
    flags = tiny(request.param, max_steps=steps, eval_steps=steps, **PLAINLY)
    if request.param == "efficient-aster":  # It needs some columns, and room in them.
        flags += ["--set=config.encoder_hidden_size=64", "--set=input_size.width=256"]
    return train(*flags, *few, "--lr", rate, f"--set=config.decoder_hidden_size={width}")


@pytest.fixture
def watch(monkeypatch):
    """Call a function with the trainer and its batch, before each loss."""

    def install(function):
        loss = RecognitionTrainer.token_loss

        def watched(trainer, model, inputs):
            function(trainer, inputs)
            return loss(trainer, model, inputs)

        monkeypatch.setattr(RecognitionTrainer, "token_loss", watched)

    return install


def test_every_architecture_learns_a_few_pictures_by_heart(overfitted, easy):
    readings = pipeline("formula-recognition", model=overfitted)(list(easy))
    assert [
        edit_distance(reading["latex"], easy[file]) for file, reading in zip(easy, readings, strict=True)
    ] == [0] * 3


def test_every_architecture_takes_an_adapter(overfitted, train, labelled, quadratic):
    data = ["--data", labelled(["quadratic"], quadratic=r"\wr"), "--batch-size", 1, "--lr", 4e-3]
    data += ["--validation", labelled(["quadratic"], quadratic=r"\wr")]
    settings = [
        f"--set={key}={value}" for key, value in (PLAINLY | {"max_steps": 60, "eval_steps": 60}).items()
    ]
    tuned = train("--model", overfitted, "--lora", *data, *settings)
    assert pipeline("formula-recognition", model=tuned)(quadratic)["latex"] == r"\wr"
    before, after = (load_file(folder / "model.safetensors") for folder in (overfitted, tuned))
    assert all(
        torch.equal(after[name][: len(old)] if old.ndim else after[name], old) for name, old in before.items()
    )


def test_the_best_checkpoint_is_kept_and_not_the_last(train, tiny, few, monkeypatch):
    heads, evaluate = [], RecognitionTrainer.evaluate

    def scripted(trainer, **options):
        heads.append(trainer.model.decoder.head.weight.detach().clone())
        return evaluate(trainer, **options) | {"eval_score": [0.2, 0.5, 0.5, 0.4][len(heads) - 1]}

    monkeypatch.setattr(RecognitionTrainer, "evaluate", scripted)
    kept = load_file(train(*tiny(), *few, "--epochs", 4) / "model.safetensors")["decoder.head.weight"]
    assert [torch.equal(kept, head) for head in heads] == [False, False, True, False]


def test_the_log_has_every_figure(train, tiny, few, log_of):
    folder = train(*tiny(logging_steps=1, scheduler={"cycle": 2, "warmup_ratio": 0.5}), *few, "--epochs", 4)
    assert log_of(folder, "learning_rate") == pytest.approx([0, 5e-4, 0, 4e-4])
    turn = 0.5 * math.atan(5 / 3) / (2 * math.atan(5))
    assert log_of(folder, "teacher_forcing_ratio") == pytest.approx([0.8, 0.55 + turn, 0.55 - turn, 0.3])
    for key in ("loss", "grad_norm", "eval_loss", "eval_token_accuracy"):
        assert len(log_of(folder, key)) == 4
    exact, errors = (np.array(log_of(folder, key)) for key in ("eval_sentence_accuracy", "eval_wer"))
    assert log_of(folder, "eval_score") == pytest.approx(0.9 * exact + 0.1 * (1 - errors), abs=1e-6)


def test_without_forcing_the_model_is_fed_its_own_choices(train, tiny, few, watch):
    passes = []

    def record(module, args, kwargs, outputs):
        if module.training and "labels" in kwargs:
            passes.append((kwargs["decoder_input_ids"], outputs.logits.argmax(-1), kwargs["labels"]))

    watch(lambda trainer, _: trainer.model.register_forward_hook(record, with_kwargs=True))
    train(*tiny(teacher_forcing_ratio={"tf_max": 0, "tf_min": 0}), *few, "--epochs", 1)
    ((fed, chosen, labels),) = passes
    assert torch.equal(fed[:, 1:], chosen[:, :-1]) and not torch.equal(chosen[:, :5], labels[:, :5])


def test_dual_optimisers_have_their_own_rates_and_clipping(train, tiny, few, watch):
    rates, norms = [], []

    def record(optimizer, *_):
        rates.append([group["lr"] for group in optimizer.param_groups])
        for group in optimizer.param_groups:
            norms.append(torch.nn.utils.get_total_norm([weight.grad for weight in group["params"]]).item())

    watch(lambda trainer, _: rates or trainer.optimizer.optimizer.register_step_pre_hook(record))
    settings = {"optimizer": {"enc_lr": 0.002, "lr": 0.001}, "scheduler": {"warmup_ratio": 0.5}}
    train(*tiny(max_grad_norm=0.01, **settings), *few, "--epochs", 4, "--train_type", "dual_opt")
    np.testing.assert_allclose(rates, [[0, 0], [0.001, 0.0005], [0.002, 0.001], [0.001, 0.001]])
    assert norms == pytest.approx([0.01] * 8, rel=1e-3)


def test_the_divergence_by_hand():
    student, teacher = torch.zeros(2, 2), torch.tensor([[10 * math.log(3), 0], [0, 0]])
    first = 0.75 * math.log(1.5) + 0.25 * math.log(0.5)
    assert divergence(student, teacher, 10).item() == pytest.approx(100 * first / 2, rel=1e-4)


def test_inkreader_teaches_a_satrn_without_the_padding(train, tiny, few, watch, log_of, model, processor):
    expected = []

    @torch.no_grad()
    def by_hand(trainer, inputs):
        labels = inputs["labels"]
        own = trainer.model(**inputs["student"], labels=labels)
        taught = model(**inputs["teacher"], labels=labels).logits[..., : len(processor.tokenizer)]
        p, q = ((logits[labels != -100] / 10).softmax(-1) for logits in (taught, own.logits))
        expected.append(0.1 * 100 * (p * (p / q).log()).sum(-1).mean().item() + 0.9 * own.loss.item())

    watch(by_hand)
    flags = ["--train_type", "distillation", "--teacher_ckpt", "inkreader", "--epochs", 2]
    folder = train(*tiny(**PLAINLY), *few, *flags)
    assert log_of(folder, "loss") == pytest.approx(expected, rel=1e-4)
    assert "license: cc-by-nc-sa-4.0" in (folder / "README.md").read_text()


def test_a_teacher_with_other_tokens_is_refused(train, tiny, few, capsys):
    teacher = train(*tiny(), *few, "--epochs", 1)
    train(*few, "--train_type", "distillation", "--teacher_ckpt", teacher, status=2)
    assert "the teacher has another vocabulary" in capsys.readouterr().err


def test_a_hidden_token_is_the_label_of_the_place_before_it():
    batch = Masker(start=0, pad=2, share=0.5)([((1, 0), [5, 6, 7, 1]), ((1, 1), [8, 1])])
    shown, labels = batch["input_ids"], batch["labels"]
    assert (labels != -100).sum(1).tolist() == [2, 1]
    restored = torch.where(shown[:, 1:] == 0, labels[:, :-1], shown[:, 1:])
    assert restored.tolist() == [[5, 6, 7, 1], [8, 1, 2, 2]]


def test_a_pretrained_decoder_starts_ahead(train, tiny, few, easy, tmp_path, log_of):
    (tmp_path / "text.txt").write_text("\n".join([*easy.values(), r"\unknown x"]))
    text = {"text": str(tmp_path / "text.txt"), "steps": 100, "batch_size": 8, "lr": 0.02}
    cold, warm = (
        train(*tiny(**PLAINLY, **more), *few, "--epochs", 1) for more in ({}, {"pretraining": text})
    )
    assert log_of(warm, "loss")[0] < 0.7 * log_of(cold, "loss")[0]
    assert AutoModelForImageTextToText.from_pretrained(warm).config.model_type == "satrn"

import os
import signal

import pytest
import torch
from safetensors.torch import load_file

from glyphwise.hub_configs import find_model
from glyphwise.scripts.training.trainer import Draws

# Dies once the second checkpoint's weights are on disk, and before its optimiser is.
KILLED_MID_SAVE = """
import os, signal, sys
from glyphwise.scripts import cli
from glyphwise.scripts.training import trainer

save = trainer.save_file
def save_or_die(tensors, path):
    if path.parent.name == "checkpoint-6":
        path.write_bytes(b"half")
        os.kill(os.getpid(), signal.SIGKILL)
    save(tensors, path)
trainer.save_file = save_or_die
cli.main(sys.argv[1:])
"""
FIGURES = ("loss", "grad_norm", "eval_loss", "eval_token_accuracy", "eval_wer", "eval_score")


@pytest.fixture(scope="module")
def data(labelled):
    """Ten rows train and three validate, so that neither fills its last batch."""
    validation = labelled(["quadratic", "short-1", "short-2"])
    return ["--data", labelled(), "--validation", validation, "--batch-size", 4]


def test_each_epoch_draws_every_row_once_in_a_new_order():
    seeds, rows = zip(*(Draws("abcdefg", 14, seed=1)[index] for index in range(14)), strict=True)
    assert sorted(rows[:7]) == sorted(rows[7:]) == list("abcdefg") and rows[:7] != rows[7:]
    assert len(set(seeds)) == 14


@pytest.mark.parametrize("name", ["lite-satrn", "inkreader"])
def test_two_processes_give_the_figures_of_one(name, train, tiny, data, train_in_two, tmp_path, log_of):
    (tmp_path / "text.txt").write_text("a+b\nx^2-1\n\\frac12")
    text = {"text": str(tmp_path / "text.txt"), "steps": 3, "batch_size": 4}
    flags = ["--lora"] if name == "inkreader" else tiny(max_sequence=300, pretraining=text)
    flags += [*data, "--epochs", 2, "--set=logging_steps=1"]
    train_in_two(*flags, "--output", tmp_path / "two")
    one = train(*flags)
    for key in FIGURES:
        # Rounding may tip one near tie of the untrained model, among 900 tokens.
        tie = 2e-3 if name == "lite-satrn" and key in ("eval_wer", "eval_score") else 1e-6
        assert log_of(tmp_path / "two", key) == pytest.approx(log_of(one, key), rel=1e-3, abs=tie), key


def test_accumulated_batches_give_the_figures_of_whole_ones(train, data, log_of):
    flags = [*data, "--set=max_steps=2", "--set=logging_steps=1"]
    whole, parts = train(*flags), train(*flags, "--set=gradient_accumulation_steps=4")
    for key in FIGURES:
        assert log_of(parts, key) == pytest.approx(log_of(whole, key), rel=1e-3), key


def test_a_run_killed_mid_save_resumes_to_the_same_bits(train, tiny, data, python, tmp_path, log_of, capsys):
    flags = [
        *tiny(max_sequence=300),
        "--set=config.dropout=0.1",
        *data,
        "--epochs",
        3,
        "--train_type=dual_opt",
    ]
    killed = tmp_path / "killed"
    assert python("-c", KILLED_MID_SAVE, "train", *flags, "--output", killed).returncode == -signal.SIGKILL
    assert {file.suffix for file in killed.rglob("*") if file.is_file()} == {".json", ".safetensors"}

    train(*flags, "--set=seed=1", output=killed, status=2)
    assert "this run began with other seed" in capsys.readouterr().err
    branched = train(*flags, f"--set=checkpoint={killed}/checkpoints/checkpoint-3")
    train(*flags, output=killed)
    assert capsys.readouterr().out.count("resuming from") == 2

    whole = train(*flags)
    for resumed in (killed, branched):
        ours, theirs = (load_file(folder / "model.safetensors") for folder in (resumed, whole))
        assert all(torch.equal(ours[name], theirs[name]) for name in theirs)
        for key in (*FIGURES, "learning_rate", "teacher_forcing_ratio"):
            assert log_of(resumed, key) == log_of(whole, key), key


def test_weights_and_biases_gets_the_run_offline(tiny, few, cli, tmp_path, monkeypatch):
    pytest.importorskip("wandb")
    for name, value in {
        "MODE": "offline",
        "DIR": tmp_path,
        "CACHE_DIR": tmp_path,
        "ERROR_REPORTING": "false",
    }.items():
        monkeypatch.setitem(os.environ, f"WANDB_{name}", str(value))
    flags = ["--project_name", "my-formulas", "--exp_name", "first-try", "--epochs", 2]
    done = cli("train", *tiny(), *few, *flags, "--output", tmp_path / "model")
    assert done.returncode == 0, done.stderr
    (record,) = tmp_path.glob("wandb/offline-run-*/*.wandb")
    for word in ("my-formulas", "first-try", "eval/score", "train/teacher_forcing_ratio", "train/grad_norm"):
        assert word.encode() in record.read_bytes(), word


def test_a_loss_that_blows_up_stops_the_run(train, tiny, few, capsys):
    output = train(*tiny(logging_steps=1, eval_steps=50), *few, "--lr", 1e30, status=2)
    assert "lower the rate" in capsys.readouterr().err and not (output / "config.json").exists()


def test_the_last_weights_are_averaged_with_the_first(train, few):
    flags = [*few, "--set=max_steps=2", "--set=eval_steps=2"]
    start, plain, averaged = (
        load_file(folder / "model.safetensors")["decoder.head.weight"].float()
        for folder in (find_model("inkreader"), train(*flags), train(*flags, "--set=start_share=0.25"))
    )
    assert not torch.allclose(plain, start, atol=1e-6, rtol=0)
    assert torch.allclose(averaged, 0.25 * start + 0.75 * plain, atol=1e-7, rtol=1e-6)

import json
import shutil
import socket

import pytest
from tiny import TINY

from glyphwise.hub_configs import find_model
from glyphwise.scripts.cli import main

PICTURES = ("quadratic", "short-1", "short-3")


@pytest.fixture(scope="session")
def labelled(tmp_path_factory, examples):
    """Make a folder of bundled pictures. `labels` replaces their LaTeX by name."""

    def make(names=None, **labels):
        folder = tmp_path_factory.mktemp("labelled")
        (folder / "images").mkdir()
        rows = {file: latex for file, latex in examples.items() if names is None or file.stem in names}
        for file in rows:
            shutil.copy(file, folder / "images")
        lines = (f"{file.name}\t{labels.get(file.stem, latex)}\n" for file, latex in rows.items())
        (folder / "labels.tsv").write_text("".join(lines), encoding="utf-8")
        return folder

    return make


@pytest.fixture(scope="session")
def few(labelled):
    """Flags to train and validate on copies of the same three pictures."""
    return ["--data", labelled(PICTURES), "--validation", labelled(PICTURES), "--batch-size", 3]


@pytest.fixture(scope="session")
def tiny():
    """Flags for a bundled config at a tiny size."""

    def flags(name="lite-satrn", **settings):
        if json.loads((find_model(name) / "config.json").read_text())["backbone"]:
            pytest.importorskip("timm")
        config = TINY[name] | {"dropout": 0, "pretrained_backbone": None}
        settings = {
            "config": config,
            "input_size": {"height": 64, "width": 64},
            "max_sequence": 60,
        } | settings
        return ["--model", name, *(f"--set={key}={json.dumps(value)}" for key, value in settings.items())]

    return flags


@pytest.fixture(scope="session")
def train(tmp_path_factory):
    """Run the command in this process, and return the model's folder."""

    def run(*flags, status=0, output=None):
        output = output or tmp_path_factory.mktemp("model")
        assert main(["train", "--output", str(output), *map(str, flags)]) == status
        return output

    return run


@pytest.fixture
def train_in_two(python):
    """Run the command in two processes, under `accelerate launch`."""

    def run(*flags):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        launch = ["-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes", 2]
        done = python(*launch, "--main_process_port", port, "-m", "glyphwise.scripts.train", *flags)
        assert done.returncode == 0, done.stderr
        assert done.stdout.count("in 2 processes") == 1

    return run


@pytest.fixture(scope="session")
def log_of():
    def read(folder, key):
        entries = map(json.loads, (folder / "log.jsonl").read_text().splitlines())
        return [entry[key] for entry in entries if key in entry]

    return read

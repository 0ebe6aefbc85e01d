import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from PIL import Image
from transformers import AutoModelForImageTextToText, AutoProcessor, pipeline

import glyphwise
from glyphwise.ink.pictures import load_grey

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session", autouse=True)
def graph_cache(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cache")
    os.environ["GLYPHWISE_CACHE"] = str(folder)
    return folder


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not (folder / "starter").is_dir():
        pytest.skip("the data sets and the prototype are not beside the checkout")
    return folder


@pytest.fixture(scope="session")
def examples():
    """Bundled picture -> the LaTeX from which it was typeset."""
    folder = Path(glyphwise.__file__).parent / "examples"
    rows = (line.split("\t") for line in (folder / "labels.tsv").read_text().splitlines())
    return {folder / "images" / name: latex for name, latex in rows}


@pytest.fixture(scope="session")
def easy(examples):
    """The short examples, which any weights fit to ship must read right."""
    return {
        file: latex for file, latex in examples.items() if file.stem in ("quadratic", "short-1", "short-3")
    }


@pytest.fixture(scope="session")
def quadratic(examples):
    return next(file for file in examples if file.stem == "quadratic")


@pytest.fixture
def picture(quadratic):
    with Image.open(quadratic) as image:
        return image.copy()


@pytest.fixture(scope="session")
def processor():
    return AutoProcessor.from_pretrained(glyphwise.DEFAULT_READER)


@pytest.fixture
def model():
    return AutoModelForImageTextToText.from_pretrained(glyphwise.DEFAULT_READER)


@pytest.fixture
def tiny_model():
    """Another size than the default's, with no weight left at zero."""
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "stem_size": 8, "encoder_layers": 1, "decoder_layers": 1, "num_drafts": 2}
    model = glyphwise.InkReaderForConditionalGeneration(glyphwise.InkReaderConfig(**sizes)).eval()
    for weight in model.parameters():
        if not weight.any():
            torch.nn.init.normal_(weight, std=0.1)
    return model


@pytest.fixture(scope="session")
def reader():
    return pipeline("formula-recognition", device="cpu")


@pytest.fixture(scope="session")
def python(tmp_path_factory):
    """Run Python in a new process, outside the checkout."""
    elsewhere = tmp_path_factory.mktemp("elsewhere")

    def run(*arguments, stdin=b"", cwd=elsewhere):
        done = subprocess.run(
            [sys.executable, *map(str, arguments)], input=stdin, capture_output=True, cwd=cwd
        )
        return subprocess.CompletedProcess(
            done.args, done.returncode, done.stdout.decode(), done.stderr.decode()
        )

    return run


@pytest.fixture(scope="session")
def cli(python):
    return lambda *arguments, **options: python("-m", "glyphwise.scripts.cli", *arguments, **options)


@pytest.fixture(scope="session")
def typeset():
    """Name -> a picture in `tests/pictures` that LaTeX set at 200 dpi, and its formula."""
    folder = ROOT / "tests/pictures"
    rows = (line.split("\t") for line in (folder / "labels.tsv").read_text().splitlines())
    return {Path(name).stem: (load_grey(folder / name), latex) for name, latex in rows}

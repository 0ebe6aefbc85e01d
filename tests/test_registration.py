import pytest
import transformers

import glyphwise

CHECK = "from transformers import AutoConfig; print(type(AutoConfig.for_model('inkreader')).__name__)"


@pytest.mark.parametrize(
    "imports",
    [
        "import glyphwise, transformers",
        "import transformers, glyphwise",
        "from glyphwise import InkReaderProcessor",
        "import glyphwise.modeling.layers",
    ],
)
def test_any_import_order_registers(imports, python):
    done = python("-c", f"{imports}; {CHECK}")
    assert done.stdout == "InkReaderConfig\n", done.stderr


def test_the_import_alone_loads_no_library(python):
    done = python("-c", "import sys, glyphwise; print({'numpy', 'torch', 'transformers'} & set(sys.modules))")
    assert done.stdout == "set()\n"


@pytest.mark.parametrize(
    ("auto", "name"),
    [
        ("AutoConfig", "InkReaderConfig"),
        ("AutoModelForImageTextToText", "InkReaderForConditionalGeneration"),
        ("AutoImageProcessor", "InkReaderImageProcessor"),
        ("AutoTokenizer", "LatexTokenizer"),
        ("AutoProcessor", "InkReaderProcessor"),
    ],
)
def test_auto_classes_open_the_default(auto, name):
    assert type(getattr(transformers, auto).from_pretrained(glyphwise.DEFAULT_READER)) is getattr(
        glyphwise, name
    )


def test_reading_needs_no_training_library_and_no_network(python, quadratic, examples):
    program = f"""
import sys
sys.modules.update(dict.fromkeys(["accelerate", "datasets", "evaluate", "peft", "timm", "torchvision"]))
def no_network(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        print("network:", arguments)
        raise OSError("no network")
sys.addaudithook(no_network)
import glyphwise
from transformers import pipeline
print(pipeline("formula-recognition")({str(quadratic)!r})["latex"])
"""
    done = python("-c", program)
    assert done.stdout == examples[quadratic] + "\n", done.stderr

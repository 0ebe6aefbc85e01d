import json
import shutil

import pytest
import torch

import glyphwise
from glyphwise.reading.folder import load_reader


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(glyphwise.DEFAULT_READER, tmp_path / "model")


def read(folder, file):
    return next(load_reader(folder).read_many([file]))


def edit_config(folder, **changes):
    file = folder / "config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_weights_open_in_any_precision(dtype, model, folder, quadratic, examples):
    model.to(dtype).save_pretrained(folder)
    assert read(folder, quadratic)["latex"] == examples[quadratic]


def test_a_folder_that_is_saved_over_reads_with_its_new_weights(model, folder, quadratic, examples):
    assert read(folder, quadratic)["latex"] == examples[quadratic]
    x, y = glyphwise.LatexTokenizer.from_vocabulary().convert_tokens_to_ids(["x", "y"])
    model.decoder.head.weight.data[[x, y]] = model.decoder.head.weight.data[[y, x]]
    model.save_pretrained(folder)
    assert read(folder, quadratic)["latex"].startswith("y=")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (shutil.rmtree, "no such model folder"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "lacks tokenizer.json"),
        (lambda folder: (folder / "tokenizer.json").write_text("{"), "cannot open the model"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"cut"), "cannot open the model"),
        (lambda folder: (folder / "config.json").write_text("{}"), "lack 'model_type'"),
        (lambda folder: edit_config(folder, model_type="bert"), "not an InkReader"),
        (lambda folder: edit_config(folder, format_version=2), "upgrade glyphwise"),
    ],
)
def test_a_bad_folder_is_named_with_its_cause(damage, cause, folder):
    damage(folder)
    with pytest.raises(ValueError, match=cause) as error:
        load_reader(folder)
    assert str(folder) in str(error.value)


def test_weights_that_diverged_are_refused(model, folder):
    model.decoder.head.weight.data[5, 5] = torch.nan
    model.save_pretrained(folder)
    with pytest.raises(ValueError, match=r"decoder\.head\.weight holds NaN"):
        load_reader(folder)

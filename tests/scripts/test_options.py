"""The commands with other models than a lone InkReader."""

import json
import shutil

import pytest
import torch
from transformers import AutoModelForImageTextToText

import glyphwise
from glyphwise.modeling.recognizers.configuration_recognizers import CnnAttentionConfig
from glyphwise.processing.image_processing_recognizer import RecognizerImageProcessor
from glyphwise.processing.processing_recognizer import RecognizerProcessor
from glyphwise.processing.tokenization_literal import LiteralTokenizer
from glyphwise.reading.folder import load_reader
from glyphwise.scripts.cli import main


@pytest.fixture(scope="module")
def plus(tmp_path_factory):
    """A recognizer that reads every picture as `+`, with probability 0.75 and then 0.25 for the end."""
    folder = tmp_path_factory.mktemp("plus")
    config = CnnAttentionConfig(
        vocab_size=4, stem_channels=[8], decoder_hidden_size=8, decoding_rules={"max_run": {"1": ["+"]}}
    )
    model = AutoModelForImageTextToText.from_config(config)
    model.decoder.head.weight.data[:] = 0
    model.decoder.head.bias.data[:] = torch.tensor([1e-9, 0.25, 1e-9, 0.75]).log()
    model.save_pretrained(folder)
    images = RecognizerImageProcessor({"height": 8, "width": 8})
    RecognizerProcessor(images, LiteralTokenizer.from_vocabulary("+")).save_pretrained(folder)
    return folder


@pytest.fixture
def command(capsys):
    def run(*arguments):
        capsys.readouterr()
        return main(list(map(str, arguments))), *capsys.readouterr()

    return run


def test_read_takes_a_recognizer_beams_and_an_ensemble(command, plus, quadratic):
    for options in ([], ["--beam-width", 2], ["--ensemble", plus, "--ensemble", plus, "--voting", "hard"]):
        status, output, _ = command("read", quadratic, "--json", "--model", plus, *options)
        expected = {"file": str(quadratic), "latex": "+", "score": pytest.approx(0.1875)}
        assert (status, json.loads(output)) == (0, expected)


def test_evaluate_and_calibrate_take_a_recognizer(command, plus, quadratic, tmp_path):
    shutil.copy(quadratic, tmp_path / "a.png")
    (tmp_path / "labels.tsv").write_text("a.png\t+\n" * 75 + "a.png\t-\n" * 25)
    model = shutil.copytree(plus, tmp_path / "model")
    assert json.loads(command("evaluate", tmp_path, "--json", "--model", model)[1])["exact"] == 0.75
    (tmp_path / "labels.tsv").write_text("a.png\t+\n" * 50 + "a.png\t-\n" * 50)
    assert command("calibrate", model, tmp_path)[0] == 0
    score = json.loads(command("read", quadratic, "--json", "--model", model)[1])["score"]
    assert score == pytest.approx(0.5, abs=0.03)


def test_serve_takes_a_recognizer(serve, plus, quadratic):
    with serve("--model", str(plus)) as client:
        reading = client.post("/api/read", content=quadratic.read_bytes()).json()
    assert reading == {"latex": "+", "score": pytest.approx(0.1875)}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--model", "lite-satrn"], "glyphwise train --model lite-satrn --data FOLDER --output FOLDER"),
        (["--ensemble", "swin-trn"], "glyphwise train --model swin-trn"),
        (["--voting", "hard"], "add --ensemble"),
        (["--backend", "onnx", "--beam-width", 2], "only a lone InkReader"),
    ],
)
def test_a_refusal_is_one_line(command, quadratic, options, cause):
    status, output, errors = command("read", quadratic, *options)
    assert (status, output, errors.count("\n")) == (2, "", 1) and cause in errors


def test_an_adapter_is_never_ignored(command, model, processor, quadratic, tmp_path, monkeypatch):
    peft = pytest.importorskip("peft")
    folder = shutil.copytree(glyphwise.DEFAULT_READER, tmp_path / "model")
    head, (x, y) = model.decoder.head.weight.detach(), processor.tokenizer.convert_tokens_to_ids(["x", "y"])
    adapted = peft.get_peft_model(model, peft.LoraConfig(r=1, lora_alpha=1, target_modules=["head"]))
    change = model.decoder.head  # It swaps the two rows.
    change.lora_A["default"].weight.data[0] = head[y] - head[x]
    change.lora_B["default"].weight.data[[x, y], 0] = torch.tensor([1.0, -1.0])
    adapted.save_pretrained(folder)
    for options in ([], ["--backend", "onnx"], ["--backend", "torch"], ["--ensemble", folder]):
        assert command("read", quadratic, "--model", folder, *options)[1].startswith("y=")
    (listed := tmp_path / "input.txt").write_text(str(quadratic))
    files = "--file_path", listed, "--output_dir", tmp_path
    assert command("infer", "--inference_type", "ensemble", "--checkpoint", folder, folder, *files)[0] == 0
    assert "\ty = " in (tmp_path / "output.csv").read_text()
    with pytest.raises(ValueError, match="has an adapter"):
        load_reader(folder)
    monkeypatch.setattr("glyphwise.modeling.formula_recognition.is_peft_available", lambda: False)
    status, _, errors = command("read", quadratic, "--model", folder)
    assert status == 2 and "needs peft" in errors

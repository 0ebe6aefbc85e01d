import copy
import io

import numpy as np
import pytest
import torch
from PIL import Image
from transformers import pipeline

import glyphwise
from glyphwise.ink.cells import cut_tightly
from glyphwise.ink.pictures import load_grey
from glyphwise.ink.preparation import find_ink
from glyphwise.modeling.inkreader.steps import TorchBackend
from glyphwise.reading.onnx_backend import OnnxBackend


@pytest.fixture
def own_reader(model, processor):
    return pipeline("formula-recognition", model=model, processor=processor, device="cpu")


def test_every_kind_of_input_gives_the_same_reading(reader, quadratic, picture, examples):
    expected = reader(quadratic)
    assert list(expected) == ["latex", "score"]
    assert expected["latex"] == examples[quadratic]
    assert 0.5 < expected["score"] <= 1
    data, array = quadratic.read_bytes(), np.asarray(picture.convert("RGB"))
    for form in (str(quadratic), data, bytearray(data), io.BytesIO(data), picture, array):
        assert reader(form) == expected


def test_onnx_is_the_default_on_a_cpu_and_torch_agrees(reader, easy):
    assert isinstance(reader.reader().backend, OnnxBackend)
    assert isinstance(reader.reader("torch").backend, TorchBackend)
    for backend in ("onnx", "torch"):
        assert [result["latex"] for result in reader(list(easy), backend=backend)] == list(easy.values())


def test_another_device_uses_torch(own_reader):
    own_reader.model.to("meta")
    assert isinstance(own_reader.reader().backend, TorchBackend)


def test_a_sure_score_is_the_calibrated_probability_of_the_whole_reading(own_reader, quadratic, examples):
    model, processor = own_reader.model, own_reader.processor
    cells = cut_tightly(find_ink(load_grey(quadratic)).fitted(processor.image_processor.glyph_height))
    labels = processor(text=examples[quadratic], return_tensors="pt")["labels"]
    logits = model(
        torch.tensor(cells.patches[None]), torch.tensor(cells.positions[None]), labels=labels
    ).logits
    raw = logits.double().softmax(-1).gather(-1, labels[..., None]).prod()
    model.config.calibration = None
    assert own_reader(quadratic, backend="torch")["score"] == pytest.approx(raw.item(), rel=1e-4)
    model.config.calibration = {"slope": 0.5, "bias": -2}
    expected = (0.5 * raw.logit() - 2).sigmoid().item()
    assert own_reader(quadratic, backend="torch")["score"] == pytest.approx(expected, rel=1e-2)


def test_top_k_adds_other_readings_and_changes_nothing_else(reader, examples):
    files = list(examples)
    for plain, result in zip(reader(files), reader(files, top_k=4), strict=True):
        others = result.pop("alternatives")
        scores = [result["score"], *(other["score"] for other in others)]
        assert result == plain
        assert len({result["latex"], *(other["latex"] for other in others)}) == 4
        assert scores == sorted(scores, reverse=True) and sum(scores) <= 1


def test_the_pipelines_stages_can_be_called_one_by_one(reader, quadratic):
    assert reader.postprocess(reader.forward(reader.preprocess(quadratic))) == reader(quadratic)


def test_a_format_is_added_beside_the_latex(reader, quadratic, examples):
    alone, (listed,) = reader(quadratic, format="markdown"), reader([quadratic], format="markdown")
    assert alone == listed == reader(quadratic) | {"markdown": f"$${examples[quadratic]}$$"}


@pytest.mark.parametrize("threads", [1, 3])
def test_a_list_gives_the_single_readings_in_order(reader, examples, threads):
    files = list(examples) * 3
    assert reader(files, threads=threads, batch_size=4) == [reader(file) for file in files]
    assert reader([]) == []


def test_a_bad_item_keeps_its_place_and_raises_alone(reader, quadratic):
    good = reader(quadratic)
    assert reader(["gone.png", quadratic, b""]) == [
        {"error": "gone.png (item 0): no such file or directory"},
        good,
        {"error": "the bytes input (item 2): the file is empty"},
    ]
    with pytest.raises(glyphwise.PictureError, match=r"gone\.png: no such file"):
        reader("gone.png")


def test_a_stream_may_reuse_one_image(reader, easy):
    def frames():
        canvas = Image.new("L", (400, 200))
        for file in easy:
            canvas.paste(255, (0, 0, 400, 200))
            with Image.open(file) as image:
                canvas.paste(image)
            yield canvas

    assert [result["latex"] for result in reader(frames(), threads=2)] == list(easy.values())


def test_a_blank_gives_no_latex(reader):
    assert reader(Image.new("RGB", (300, 80), "white")) == {"latex": "", "score": 1.0}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"backend": "gpu"}, "auto, onnx, torch"),
        ({"threads": 0}, "at least 1"),
        ({"beam": 2}, "beam"),
        ({"top_k": 11}, "from 1 to 10"),
        ({"format": "word"}, "mathml"),
        ({"doubts": "no"}, "True or False"),
    ],
)
def test_bad_options(reader, quadratic, options, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        reader(quadratic, **options)


@pytest.mark.parametrize("way", ["data", "fused optimiser", "state dict"])
def test_a_model_changed_in_memory_never_runs_its_old_weights(own_reader, quadratic, processor, way):
    assert own_reader(quadratic)["latex"].startswith("x=")
    model, head = own_reader.model, own_reader.model.decoder.head.weight
    x, y = processor.tokenizer.convert_tokens_to_ids(["x", "y"])
    swapped = head.detach().clone()
    swapped[[x, y]] = swapped[[y, x]]
    if way == "data":
        head.data.copy_(swapped)
    elif way == "state dict":
        model.load_state_dict(model.state_dict() | {"decoder.head.weight": swapped})
    else:
        head.grad = head.detach() - swapped
        torch.optim.SGD([head], lr=1, fused=True).step()
    assert own_reader(quadratic)["latex"].startswith("y=")


def test_a_model_with_extra_layers_runs_on_torch(own_reader, quadratic):
    decoder = own_reader.model.decoder
    decoder.head = torch.nn.Sequential(decoder.head, torch.nn.PReLU())
    assert own_reader(quadratic) == own_reader(quadratic, backend="torch")
    with pytest.raises(ValueError, match="layers that the graphs lack"):
        own_reader(quadratic, backend="onnx")


def test_a_reading_that_never_ends_is_marked(own_reader, quadratic):
    head = own_reader.model.decoder.head.weight.data
    x, y, u, v = own_reader.processor.tokenizer("xyuv")["input_ids"][:4]
    head.zero_()
    head[x], head[y] = 1, -1  # One of the two beats the end, unless the sum is 0 in int8.
    head[u, ::2], head[v, ::2] = 1, -1
    result = own_reader(quadratic)
    assert (result["score"], result["truncated"]) == (0, True)


def test_a_saved_or_copied_pipeline_reads_the_same(reader, quadratic, tmp_path):
    reader.save_pretrained(tmp_path)
    assert pipeline("formula-recognition", model=tmp_path, device="cpu")(quadratic) == reader(quadratic)
    assert str(glyphwise.DEFAULT_READER) not in "".join(file.read_text() for file in tmp_path.glob("*.json"))
    assert copy.deepcopy(reader)(quadratic) == reader(quadratic)

"""The engine, as the pipeline offers it."""

import io
import math

import numpy as np
import pytest
import torch
from PIL import Image
from transformers import pipeline

import glyphwise
from glyphwise.modeling.decoding.batch_engine import BatchEngine
from glyphwise.reading.folder import load_reader


def open_pipeline(model, processor, **options):
    return pipeline("formula-recognition", model=model, processor=processor, device="cpu", **options)


@pytest.fixture
def tiny(build):
    return open_pipeline(*build("cnn", end_bias=0.3))


def approximately(reading):
    return reading | {"score": pytest.approx(reading["score"], rel=1e-3)}


def test_the_score_is_the_calibrated_probability_of_the_reading(model, processor, quadratic, examples):
    inputs = processor(quadratic, examples[quadratic], return_tensors="pt")
    raw = model(**inputs).logits.double().softmax(-1).gather(-1, inputs["labels"][..., None]).prod()
    model.config.calibration = {"slope": 0.5, "bias": -2}
    expected = {"latex": examples[quadratic], "score": (0.5 * raw.logit() - 2).sigmoid().item()}
    assert open_pipeline(model, processor, beam_width=1)(quadratic) == approximately(expected)


@pytest.mark.parametrize("batch_size", [1, 3, None])
def test_a_list_is_batched_and_gives_the_single_readings(tiny, examples, batch_size):
    alone, rows = [approximately(tiny(file)) for file in examples], []
    tiny.model.decoder.register_forward_pre_hook(lambda _, inputs: rows.append(len(inputs[0])))
    assert tiny(list(examples), batch_size=batch_size) == alone
    assert max(rows) == (batch_size or len(examples))
    assert tiny([]) == []


def test_bad_and_blank_pictures_keep_their_places(tiny, quadratic):
    blank = Image.new("RGB", (300, 80), "white")
    assert list(tiny(iter(["gone.png", blank, quadratic, b""]), batch_size=2)) == [
        {"error": "gone.png (item 0): no such file or directory"},
        {"latex": "", "score": 1.0},
        tiny(quadratic),
        {"error": "the bytes input (item 3): the file is empty"},
    ]
    assert tiny(blank) == {"latex": "", "score": 1.0}
    with pytest.raises(glyphwise.PictureError, match=r"^gone\.png: no such file"):
        tiny("gone.png")


def test_a_pipe_is_read_once_and_the_stages_can_be_called(tiny, quadratic):
    class Pipe(io.BytesIO):
        def seek(self, *_):
            raise OSError

    assert tiny(Pipe(quadratic.read_bytes())) == tiny(quadratic)
    assert tiny.postprocess(tiny.forward(tiny.preprocess(quadratic))) == tiny(quadratic)


@pytest.mark.parametrize("width", [1, 5])
def test_top_k_adds_other_readings_and_changes_nothing_else(model, processor, quadratic, width):
    reader = open_pipeline(model, processor, beam_width=width)
    result = reader(quadratic, top_k=3)
    others = result.pop("alternatives")
    scores = [result["score"], *(other["score"] for other in others)]
    assert result == approximately(reader(quadratic))
    assert len({result["latex"], *(other["latex"] for other in others)}) == 3
    assert scores == sorted(scores, reverse=True) and sum(scores) <= 1


def test_literal_tokens_are_written_with_their_doubts_and_cut_at_the_limit(build, quadratic):
    model, processor = build()
    head = model.decoder.head
    head.weight.data[:], head.bias.data[:] = 0, torch.tensor([0, 0.1, 0, 0.2, 0.7, 0, 0]).log()
    model.config.decoding_rules = {"max_run": {"1": ["\\sin"]}}
    result = open_pipeline(model, processor)(quadratic, doubts=True, format="markdown")
    assert (result["latex"], result["score"], result["truncated"]) == ("\\sin a" * 200, 0, True)
    assert result["markdown"] == f"$${result['latex']}$$"
    assert result["doubts"][:2] == [
        {"token": "\\sin", "start": 0, "end": 4, "score": pytest.approx(0.7)},
        {"token": "a", "start": 5, "end": 6, "score": pytest.approx(0.2)},
    ]


def test_random_weights_write_canonical_tokens_that_convert(build, processor, easy):
    reader = open_pipeline(*build("cnn", tokenizer=processor.tokenizer))
    reader.model.decoder.head.bias.data[processor.tokenizer.convert_tokens_to_ids(["^", "&"])] = 9
    assert all(result["latex"] and "mathml" in result for result in reader(list(easy), format="mathml"))


def test_an_ensemble_mixes_architectures_folders_and_pipelines(build, reader, processor, easy, tmp_path):
    clueless = open_pipeline(*build(tokenizer=processor.tokenizer))
    clueless.model.decoder.head.weight.data[:] = 0
    clueless.model.decoder.head.bias.data[processor.tokenizer.eos_token_id] = 0.01
    clueless.save_pretrained(tmp_path)
    for voting in ("soft", "hard"):
        results = clueless(list(easy), ensemble=[reader, "inkreader"], voting=voting)
        assert [result["latex"] for result in results] == list(easy.values())
    # Two of three voters are sure of every token.
    assert all(0.5 < result["score"] < 2 / 3 for result in results)
    file, latex = next(iter(easy.items()))
    soft = clueless(file, ensemble=[reader, reader])
    assert math.log(soft["score"]) == pytest.approx(
        len(processor.tokenizer(latex)["input_ids"]) * math.log(2 / 3), rel=0.05
    )
    assert reader(file, ensemble=[tmp_path, tmp_path], voting="hard")["latex"] == ""


def test_noise_is_read_and_an_ink_readers_refusal_names_the_picture(tiny, reader):
    noise = np.random.default_rng(0).integers(0, 256, (200, 200), np.uint8)
    assert "latex" in tiny(noise)
    assert reader([noise], beam_width=2) == reader([noise])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"backend": "onnx"}, "only a lone InkReader"),
        ({"voting": "hard"}, "needs an `ensemble`"),
        ({"voting": "loud"}, "soft, hard"),
        ({"beam_width": 0}, "from 1 to 100"),
        ({"batch_size": 0}, "at least 1"),
        ({"ensemble": "folder"}, "a list of model folders"),
        ({"ensemble": ["inkreader"]}, "cannot vote together"),
        ({"ensemble": ["lite-satrn"]}, "glyphwise train --model lite-satrn --data FOLDER --output FOLDER"),
    ],
)
def test_bad_options(tiny, quadratic, options, cause):
    with pytest.raises(ValueError, match=cause):
        tiny(quadratic, **options)


def test_an_ink_reader_with_literal_tokens_takes_the_batched_search(tiny_model, processor, build, tmp_path):
    literal = type(processor)(processor.image_processor, build()[1].tokenizer)
    tiny_model.resize_token_embeddings(len(literal.tokenizer), mean_resizing=False)
    reader = open_pipeline(tiny_model, literal)
    assert isinstance(reader.reader(), BatchEngine)
    reader.save_pretrained(tmp_path)
    with pytest.raises(ValueError, match="not the canonical ones"):
        load_reader(tmp_path)

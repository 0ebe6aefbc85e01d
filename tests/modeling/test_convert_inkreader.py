import json
import runpy

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file
from transformers import AutoModelForImageTextToText, AutoProcessor

import glyphwise
from glyphwise.ink.cells import cut
from glyphwise.latex.canonical import canonical_tokens
from glyphwise.modeling.inkreader.convert_inkreader import from_bare_weights, to_bare_weights


def test_a_round_trip_keeps_the_weights(tmp_path):
    to_bare_weights(glyphwise.DEFAULT_READER, tmp_path / "bare.safetensors")
    from_bare_weights(tmp_path / "bare.safetensors", tmp_path)
    original, back = (
        load_file(folder / "model.safetensors") for folder in (glyphwise.DEFAULT_READER, tmp_path)
    )
    torch.testing.assert_close(back, original, atol=0, rtol=0)


def test_the_prototypes_weights_give_its_readings(shared, tmp_path):
    from_bare_weights(shared / "starter/model.safetensors", tmp_path)
    model, processor = (
        AutoModelForImageTextToText.from_pretrained(tmp_path),
        AutoProcessor.from_pretrained(tmp_path),
    )
    prototype = runpy.run_path(shared / "starter/ink.py")
    golden = json.loads((shared / "starter/golden.json").read_text())
    assert len(golden) == 30
    for case in golden:
        grey = np.asarray(Image.open(shared / "formulas" / case["file"]).convert("L"))
        cells = cut(prototype["fit"](prototype["lift"](grey)))  # It neither tidies nor levels a picture.
        inputs = {
            "pixel_values": torch.tensor(cells.patches[None]),
            "cell_positions": torch.tensor(cells.positions[None]),
        }
        ids = model.generate(**inputs)[:, 1:]
        score = model(**inputs, labels=ids).logits.softmax(-1).gather(-1, ids[..., None]).prod().item()
        assert (ids[0, :-1].tolist(), score) == (case["ids"], pytest.approx(case["score"], abs=1e-4))
        assert canonical_tokens(processor.decode(ids[0], skip_special_tokens=True)) == canonical_tokens(
            case["latex"]
        )

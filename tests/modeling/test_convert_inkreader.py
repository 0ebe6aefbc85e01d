import json

import pytest
import torch
from safetensors.torch import load_file
from transformers import pipeline

import glyphwise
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
    reader = pipeline("formula-recognition", model=tmp_path, backend="torch", device="cpu")
    golden = json.loads((shared / "starter/golden.json").read_text())
    assert len(golden) == 30
    for case in golden:
        file = shared / "formulas" / case["file"]
        assert reader(file) == {"latex": case["latex"], "score": pytest.approx(case["score"], abs=1e-4)}
        assert (
            reader.model.generate(**reader.processor(file, return_tensors="pt"))[0, 1:-1].tolist()
            == case["ids"]
        )

import json
import shutil

import cv2
import numpy as np
import pytest

import glyphwise
from glyphwise.ink.errors import PictureError
from glyphwise.latex.canonical import canonical_tokens
from glyphwise.reading.folder import load_reader
from glyphwise.reading.search import MAX_TOKENS


@pytest.mark.parametrize(
    "name", ["zeros", "cases", "gap", "words", "one", "symbol", "determinant", "overline"]
)
def test_typeset_formulas_come_back_as_they_were_typed(name, reader, typeset):
    picture, latex = typeset[name]
    result = reader(picture)
    assert result["latex"].replace("\\mathrm", "\\text") == latex
    assert result["score"] > 0.5 and list(result) == ["latex", "score"]


def test_a_derivation_past_the_length_limit_is_read_whole(reader, typeset):
    picture, latex = typeset["derivation"]
    assert len(canonical_tokens(latex)) > MAX_TOKENS
    result = reader(picture, top_k=2)
    assert result["latex"] == latex and "truncated" not in result
    rows = (reading["latex"].split("\\\\") for reading in (result, *result["alternatives"]))
    assert sum(first != second for first, second in zip(*rows, strict=True)) == 1


def test_too_many_rows_are_refused(reader, typeset):
    with pytest.raises(PictureError, match=r"too many rows for one formula \(61, and the limit is 60\)"):
        reader(np.tile(typeset["gap"][0], (61, 1)))


@pytest.mark.parametrize(("name", "numbers"), [("numbered", ["3.14"]), ("numbered-rows", ["1", "2", "3"])])
def test_equation_numbers_are_set_aside(name, numbers, reader, typeset):
    picture, latex = typeset[name]
    result = reader(picture)
    assert (result["latex"], result["equation_numbers"]) == (latex, numbers)


def test_a_number_on_the_left_is_set_aside_too(reader, typeset):
    picture, latex = typeset["numbered"]
    result = reader(np.hstack([picture[:, -120:], picture[:, 200:400], picture[:, :200]]))
    assert (result["latex"], result["equation_numbers"]) == (latex, ["3.14"])


def test_other_brackets_beyond_a_gap_stay(reader, typeset):
    picture = typeset["gap"][0]
    result = reader(np.hstack([picture, np.full_like(picture, 255), picture[:, 24:63]]))
    assert result["latex"].endswith("(x)") and "equation_numbers" not in result


@pytest.mark.parametrize("name", ["prose", "chinese", "chinese-inside", "cyrillic"])
def test_prose_and_other_scripts_score_low(name, reader, root):
    assert reader(root / f"tests/pictures/{name}.png")["score"] < 0.3


@pytest.mark.parametrize("seed", range(4))
def test_a_scene_scores_low(seed, reader):
    draw = np.random.default_rng(seed)
    clouds = sum(
        cv2.resize(draw.normal(0, 300 / side**0.6 / 4, (side, side)), (640, 480))
        for side in (3, 9, 27, 81, 243)
    )
    assert reader((128 + clouds).clip(0, 255))["score"] < 0.1


def test_real_photos_of_other_things_score_low(reader, shared):
    photos = sorted((shared / "image-text").rglob("*.jpg"))[:30]
    scores = [result["score"] for result in reader(photos) if "score" in result]
    assert len(scores) >= 27 and np.mean(scores) < 0.05 and max(scores) < 0.5


def test_a_scribbled_symbol_is_the_doubtful_one(reader, typeset):
    picture = typeset["gap"][0].copy()
    assert reader(picture, doubts=True)["doubts"] == []
    last = np.s_[10:32, -22:-8]
    picture[last] = np.minimum(picture[last], picture[10:32, 34:48])  # The x of f(x), on top of the 1.
    result = reader(picture, doubts=True)
    assert result["doubts"] and result["score"] < 0.9
    for doubt in result["doubts"]:
        assert result["latex"][doubt["start"] : doubt["end"]] == doubt["token"]
        assert doubt["start"] > result["latex"].index(">")


def test_a_folder_without_a_calibration_opens(tmp_path, quadratic, examples):
    shutil.copytree(glyphwise.DEFAULT_READER, tmp_path, dirs_exist_ok=True)
    config = json.loads((tmp_path / "config.json").read_text())
    line = config.pop("calibration")
    (tmp_path / "config.json").write_text(json.dumps(config))
    raw, calibrated = (load_reader(folder).read(quadratic) for folder in (tmp_path, glyphwise.DEFAULT_READER))
    odds = np.exp(line["bias"]) * (raw["score"] / (1 - raw["score"])) ** line["slope"]
    assert raw["latex"] == examples[quadratic]
    assert calibrated["score"] == pytest.approx(odds / (1 + odds))


def test_a_row_of_cycles_has_no_equation_number(reader, typeset):
    number = typeset["numbered"][0][:, -120:]
    result = reader(np.tile(number, (1, 3)))
    assert result["latex"].replace("\\quad", "") == "(3.14)" * 3 and "equation_numbers" not in result

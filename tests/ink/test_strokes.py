import io
import json

import numpy as np
import pytest

from glyphwise.ink.errors import PictureError
from glyphwise.ink.inkml import strokes_of_inkml
from glyphwise.ink.pictures import load_grey

# 7 + 7
STROKES = [
    [[-10, 0], [30, 0], [5, 60]],
    [[40, 30], [80, 30]],
    [[60, 10], [60, 50]],
    [[100, 0], [140, 0], [115, 60]],
]
TRACES = "".join(f"<trace>{', '.join(f'{x} {y}' for x, y in stroke)}</trace>\n" for stroke in STROKES)


def inkml(body):
    return f'<ink xmlns="http://www.w3.org/2003/InkML">{body}</ink>'.encode()


def channels(names, attributes=""):
    listed = "".join(f'<channel name="{name}"/>' for name in names)
    return f"<traceFormat {attributes}>{listed}</traceFormat>"


def test_strokes_are_read_alone_and_in_a_list(reader, tmp_path):
    (tmp_path / "a.inkml").write_bytes(inkml(TRACES))
    assert reader({"strokes": STROKES})["latex"] == "7+7"
    assert [result["latex"] for result in reader([tmp_path / "a.inkml", {"strokes": STROKES}])] == ["7+7"] * 2


@pytest.mark.parametrize(
    "shape",
    [
        lambda stroke: [[x, y, 1.7e12] for x, y in stroke],
        lambda stroke: [value for point in stroke for value in point],
        lambda stroke: [{"t": None, "Y": y, "X": x} for x, y in stroke],
        lambda stroke: {"x": [x for x, _ in stroke], "y": [y for _, y in stroke], "t": []},
        lambda stroke: [[x / 1024 - 5, y / 1024 + 7] for x, y in stroke],
    ],
)
def test_every_shape_and_unit_draws_the_same(shape):
    strokes = [*map(shape, STROKES), []]
    for source in (
        {"strokes": strokes},
        json.dumps({"strokes": strokes}).encode(),
        json.dumps(strokes).encode(),
    ):
        assert np.array_equal(load_grey(source), load_grey({"strokes": list(map(np.array, STROKES))}))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text", [json.dumps(STROKES, indent=1), inkml(TRACES).decode()], ids=["json", "inkml"]
)
def test_files_as_they_are_saved(text, encoding):
    file = io.BytesIO(("\n" + text).replace("\n", "\r\n").encode(encoding))
    assert np.array_equal(load_grey(file), load_grey({"strokes": STROKES}))


def test_a_single_point_leaves_a_dot_and_no_stroke_a_blank(reader):
    bar = [[0, 0], [0, 48]]
    assert load_grey({"strokes": [bar, [[30, 48]]]})[:, 30:].min() == 0
    assert load_grey({"strokes": [[[3, 3]]]}).min() == 0
    assert reader({"strokes": []})["latex"] == ""


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        # The start of the example in section 3.2.1 of the specification
        (
            """<trace>1125 18432,'23'43,"7"-8,3-5,7 -3</trace>""",
            [[[1125, 18432], [1148, 18475], [1178, 18510], [1211, 18540], [1251, 18567]]],
        ),
        ("<trace>1 2,'3 *,* 5,!#A 1e1,</trace>", [[[1, 2], [4, 2], [7, 5], [10, 10]]]),
        (channels("TYFX") + "<trace>9 2 ? 1, 9 4 T 3 F</trace>", [[[1, 2], [3, 4]]]),
        (
            '<traceFormat><channel name="X"/><channel name="Y" orientation="-ve"/></traceFormat>'
            "<trace>1 2</trace>",
            [[[1, -2]]],
        ),
        (
            "<traceGroup><traceGroup><trace>1 2</trace></traceGroup>"
            '<trace type="penUp">5 5</trace></traceGroup>',
            [[[1, 2]]],
        ),
        (
            f'<definitions><context xml:id="c"><inkSource>{channels("YX")}</inkSource></context>'
            "</definitions>"
            '<traceGroup contextRef="#c"><trace>1 2</trace></traceGroup><trace>1 2</trace>',
            [[[2, 1]], [[1, 2]]],
        ),
        (
            "<definitions>" + channels("YX", 'xml:id="f"') + "</definitions>"
            '<trace>1 2</trace><context traceFormatRef="#f"/><trace>1 2</trace>',
            [[[1, 2]], [[2, 1]]],
        ),
    ],
)
def test_inkml(body, expected):
    prefixed = inkml(body).replace(b"<", b"<i:").replace(b"<i:/", b"</i:").replace(b"xmlns", b"xmlns:i")
    for data in (inkml(body), prefixed):
        assert [stroke.tolist() for stroke in strokes_of_inkml(data)] == expected


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (b'{"strokes": [[[1, 2]', "valid JSON"),
        (b"[" * 100_000, "valid JSON"),
        (b'{"name": "x"}', "expected pen strokes"),
        (b"[[1, 2], [3, 4], [5, 6], [7, 8]]", "list of points"),
        (b"[[0, 0, 1, 1], [1, 2, 3]]", "stroke 2"),
        (b'[[["1", "2"]]]', "stroke 1"),
        (b"[[[1, null]]]", "stroke 1"),
        (b'[{"x": [1, 2], "y": [1]}]', "stroke 1"),
        (b"[[[1, 2, 3, 4, 5], [1, 2, 3, 4, 5]]]", "stroke 1"),
        (b"[[[1, NaN]]]", "NaN"),
        ({"strokes": [np.zeros((100_001, 2))]}, "100,000"),
        ({"strokes": [[[0, 0]]] * 5001}, "5,000"),
        ({"strokes": [[0, 0, 0, 10], [4000, 0, 4000, 10]]}, "spread too widely"),
        ({"strokes": [[0, 0, 9, 9] * 10_000]}, "too much ink"),
        (b"[" + b" " * 2**23, "8 MiB"),
        (b"<svg/>", "not a picture"),
        (b"<ink><trace>1 2", "well-formed"),
        (b'<!DOCTYPE ink [<!ENTITY a "1 2">]><ink><trace>&a;</trace></ink>', "DOCTYPE"),
        (inkml("<trace>1 2</trace><trace>10,5 20,5</trace>"), "trace 2: the point '10'"),
        (inkml(channels("AB") + TRACES), "no X and Y"),
        (inkml('<trace contextRef="#gone">1 2</trace>'), "gone"),
        (inkml('<context xml:id="c" contextRef="#c"/>'), "100 deep"),
        (inkml(f"<trace>{'1 2,' * 100_001}</trace>"), "100,000"),
        (io.StringIO("[]"), '"rb"'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_strokes_name_their_cause(source, cause):
    with pytest.raises(PictureError, match=cause):
        load_grey(source)

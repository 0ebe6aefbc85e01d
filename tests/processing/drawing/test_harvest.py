import cv2
import numpy as np

from glyphwise.processing.drawing.harvest import harvest, symbols_in

STROKES = {
    "1": [(10, 0, 10, 24)],
    "+": [(0, 12, 20, 12), (10, 2, 10, 22)],
    "=": [(0, 8, 20, 8), (0, 16, 20, 16)],
    "L": [(2, 0, 2, 24), (2, 24, 18, 24)],
    "%": [(10, 0, 10, 8), (0, 12, 20, 12), (10, 16, 10, 24)],  # One over one.
}


def written(symbols):
    ink = np.zeros((32, 30 * len(symbols)), np.uint8)
    for place, symbol in enumerate(symbols):
        for line in STROKES[symbol]:
            cv2.line(ink, *(np.reshape(line, (2, 2)) + np.array([4 + 30 * place, 4])).tolist(), 255)
    return ink


def test_symbols_beside_a_fraction_and_in_a_script_are_cut_out():
    found = list(
        symbols_in(written("L1+%=1"), ["L", "_", "1", "}", "+", "\\frac", "1", "}", "1", "}", "=", "1"])
    )
    assert [(token, ink.shape) for token, ink in found] == [
        ("L", (27, 19)),
        ("1", (27, 3)),
        ("+", (23, 23)),
        ("1", (27, 3)),
    ]


def test_a_side_that_disagrees_with_its_label_gives_nothing():
    assert [token for token, _ in symbols_in(written("1+1=L"), list("11=L"))] == ["L"]
    assert [token for token, _ in symbols_in(written("+=L"), list("1=L"))] == ["L"]
    assert not list(symbols_in(written("1+1"), list("1=1")))


def test_a_symbol_that_looks_like_none_of_its_name_is_dropped():
    photos = [(written("L+"), "L +")] * 6 + [(written("+"), "L")]
    assert [token for token, _ in harvest(photos)] == ["L", "+"] * 6

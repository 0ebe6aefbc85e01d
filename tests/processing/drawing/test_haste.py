import numpy as np

from glyphwise.processing.drawing.dice import Dice
from glyphwise.processing.drawing.haste import with_pressure, with_trails

# Two segments of one stroke, a stroke 5 pixels on, and one far away.
LINES = np.float32(
    [[0, 0, 5, 5, 200, 1], [5, 5, 9, 0, 200, 1], [14, 0, 14, 9, 200, 1], [90, 0, 90, 9, 200, 1]]
)


def trails(is_in_order):
    return np.vstack(
        [with_trails(LINES, np.full(4, is_in_order), 20, Dice([seed]))[4:] for seed in range(40)]
    )


def test_a_pen_drags_only_towards_a_near_stroke():
    found = trails(True)
    assert len(found) and (found[:, [0, 1, 3]] == (9, 0, 0)).all()
    assert ((found[:, 2] > 9) & (found[:, 2] <= 14) & (found[:, 4] < 200) & (found[:, 5] < 1)).all()


def test_traced_shapes_have_no_order_to_drag_in():
    assert not len(trails(False))


def test_pressure_moves_no_line_and_erases_none():
    for seed in range(20):
        pressed = with_pressure(LINES.copy(), 20, Dice([seed]))
        assert (pressed[:, :4] == LINES[:, :4]).all() and np.ptp(pressed[:, 5]) > 0
        assert ((pressed[:, 4] > 100) & (pressed[:, 4] <= 200) & (pressed[:, 5] >= 0.3)).all()

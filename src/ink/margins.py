"""Cut what may be equation numbers off a formula's sides."""

import numpy as np

from glyphwise.ink.lifting import STROKE
from glyphwise.ink.parts import Parts, runs
from glyphwise.ink.preparation import Ink

_LEAST_GAP, _WIDEST_NUMBER = 2, 9  # In glyph heights.


def split_margins(ink: Ink) -> list[tuple[Ink, list[Ink]]]:
    """For each side that seems to hold equation numbers, return the ink without them, and each of them.

    They stand beyond the widest gap, and begin and end with a bracket. Only reading them can tell for sure.
    """
    columns = runs((ink.pixels > STROKE).any(0))
    gaps = columns[1:, 0] - columns[:-1, 1]
    if gaps.max(initial=0) < _LEAST_GAP * ink.glyph or (gaps > 0.85 * gaps.max()).sum() > 1:
        return []
    left, right = np.hsplit(ink.pixels, [columns[gaps.argmax(), 1] + gaps.max() // 2])
    found = []
    for body, margin in ((left, right), (right, left)):
        if (margin := Ink.cropped(margin).pixels).shape[1] <= _WIDEST_NUMBER * ink.glyph:
            notes = [margin[max(top - 1, 0) : bottom + 1] for top, bottom in runs((margin > STROKE).any(1))]
            if all(map(_is_bracketed, notes)):
                found.append((Ink.cropped(body), [Ink.cropped(note) for note in notes]))
    return found


def _is_bracketed(note: np.ndarray) -> bool:
    parts = Parts.of(note > STROKE)
    ends, height = [parts.left.argmin(), parts.right.argmax()], parts.bottom.max() - parts.top.min()
    return len(parts) >= 2 and bool(
        (parts.height[ends] >= np.maximum(0.75 * height, parts.width[ends])).all()
    )

"""Lift ink off its paper: bright on black, at full contrast."""

import cv2
import numpy as np

from glyphwise.ink.parts import runs

STROKE = 72  # After the contrast is stretched, brighter pixels belong to a stroke.
FAINTEST_INK = 12

_LEVELS = np.arange(256)
_FINE_DETAIL = 11  # Pixels
_WIDEST_STROKE = 7  # In pen widths. Anything wider is a highlighter, a bar or a shadow.


def lift(grey: np.ndarray) -> np.ndarray:
    """Return ink as bright on black, whatever the paper's shade, the lighting or the polarity."""
    reach = min(max(min(grey.shape) // 3, 15), 81) | 1
    dark = grey if _ink_is_dark(grey, reach) else 255 - grey
    ink = _below_paper(dark, reach)
    peak = int(ink.max())
    close = max(_WIDEST_STROKE * pen_width(ink > 0.75 * peak), 9) | 1
    if close < reach and cv2.erode(ink, _square(close)).max() > max(0.08 * peak, 2 * grain_level(ink)):
        return _below_paper(dark, close)
    return ink


def stretch(ink: np.ndarray) -> np.ndarray | None:
    """Turn the paper's grain black and full strokes white. Returns None where there is no ink."""
    below = _histogram(ink).cumsum()
    grain = _grain(below)
    # The few darkest pixels may be a speck of dirt, beside which pencil would seem to be paper.
    marked = below[-1] - below[min(max(3 * grain, 2 * FAINTEST_INK), 255)]
    darkest = int(np.searchsorted(below, below[-1] - marked // 25))
    if darkest < FAINTEST_INK:
        return None
    faint = below[darkest // 3]
    full = int(np.searchsorted(below, faint + 0.9 * (below[-1] - faint)))
    floor = min(1.7 * grain, 0.4 * full)
    return cv2.LUT(ink, np.clip((_LEVELS - floor) * 255 / (full - floor), 0, 255).astype(np.uint8))


def grain_level(ink: np.ndarray) -> int:
    """Return the level that bare paper typically has in lifted ink."""
    return 0 if cv2.countNonZero(ink) < 0.6 * ink.size else _grain(_histogram(ink).cumsum())


def grain_of(grey: np.ndarray) -> float:
    """Return the paper's deviation from pixel to pixel, by a median that ignores ink and lighting."""
    below = _histogram(cv2.absdiff(grey, cv2.blur(grey, (3, 3)))).cumsum()
    return 1.5 * int(np.searchsorted(below, below[-1] / 2))


def marks_above_grain(grey: np.ndarray) -> np.ndarray:
    """Return a mask of what stands out from grainy paper."""
    relief = cv2.absdiff(cv2.blur(grey, (3, 3)), cv2.blur(grey, (41, 41)))
    return (relief > max(2.5 * grain_of(grey), FAINTEST_INK)).view(np.uint8)


def is_noise(strokes: np.ndarray) -> bool:
    """Strokes are sparse and run on from pixel to pixel. Noise is scattered, or a dense maze of blobs."""
    inked = np.count_nonzero(strokes)
    share = inked / strokes.size
    # Formulas cover up to 0.36 of their picture. A tight crop of one symbol covers more, but in few parts.
    if (
        share > 0.37
        and sum(cv2.connectedComponents(side.view(np.uint8))[0] for side in (strokes, ~strokes)) > 50
    ):
        return True
    shifts = np.s_[1:, :], np.s_[:, 1:], np.s_[1:, 1:]
    neighbours = (strokes[shift] for shift in shifts)
    joined = (np.count_nonzero(near & strokes[: near.shape[0], : near.shape[1]]) for near in neighbours)
    # Of the pixels that chance would leave alone, formulas join 0.3 or more to a neighbour, and noise none.
    return strokes.size > 400 and all(count / inked - share < 0.15 * (1 - share) for count in joined)


def _ink_is_dark(grey: np.ndarray, reach: int) -> bool:
    """Ink is the rarer and stronger departure from its surroundings, so it signs the third moment.

    Fine detail decides if it can, because from afar a dark panel with light writing looks like a stroke.
    """
    rows = np.s_[:: 1 + grey.size // 2_000_000]
    for side in (_FINE_DETAIL, reach):
        relief = cv2.subtract(grey[rows], cv2.blur(grey, (side, side))[rows], dtype=cv2.CV_32F)
        cubes = cv2.pow(relief, 3)
        skew = cv2.sumElems(cubes)[0]
        if abs(skew) > 0.25 * cv2.norm(cubes, cv2.NORM_L1):
            break
    return skew <= 0


def _below_paper(dark: np.ndarray, reach: int) -> np.ndarray:
    paper = cv2.morphologyEx(dark, cv2.MORPH_CLOSE, _square(reach))
    return cv2.divide(paper - dark, np.maximum(paper, 32), scale=255)


def pen_width(strokes: np.ndarray) -> int:
    """The median length of the runs of ink along rows."""
    inked = np.flatnonzero(strokes.any(1))
    lengths = np.sort(np.diff(runs(strokes[inked[:: 1 + len(inked) // 200]].ravel())).ravel())
    return int(lengths[len(lengths) // 2]) if len(lengths) else 1


def _grain(below: np.ndarray) -> int:
    return int(np.searchsorted(below, below[-1] * 0.4))


def _square(side: int) -> np.ndarray:
    return np.ones((side, side), np.uint8)


def _histogram(picture: np.ndarray) -> np.ndarray:
    return cv2.calcHist([picture], [0], None, [256], [0, 256]).ravel().astype(np.int64)

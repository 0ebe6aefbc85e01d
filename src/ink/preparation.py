"""From a grey picture to bright ink on black, at the size that the model knows."""

import cv2
import numpy as np

from glyphwise.ink.errors import PictureError

GLYPH_HEIGHT = 20
MAX_FITTED_PIXELS = 16_000_000
BLANK = np.zeros((1, 1), np.uint8)

_LEVELS = np.arange(256)
_FAINTEST_INK = 12
_STROKE = 72  # After the contrast is stretched, brighter pixels belong to a stroke.
_SMALLEST_GLYPH = 5


def lift(grey: np.ndarray) -> np.ndarray:
    """Return ink as bright on black, whatever the paper's shade, the lighting or the polarity."""
    reach = min(max(min(grey.shape) // 3, 15), 81) | 1
    # Ink is the rarer and stronger departure from its surroundings, so it decides the third moment's sign.
    around = cv2.blur(grey, (reach, reach))
    skew = (_histogram(cv2.subtract(grey, around)) - _histogram(cv2.subtract(around, grey))) @ _LEVELS**3
    dark = grey if skew <= 0 else 255 - grey
    paper = cv2.morphologyEx(dark, cv2.MORPH_CLOSE, np.ones((reach, reach), np.uint8))
    return cv2.divide(paper - dark, np.maximum(paper, 32), scale=255)


def fit(ink: np.ndarray, glyph_height: float = GLYPH_HEIGHT) -> np.ndarray:
    """Stretch the contrast, crop, and scale a typical glyph to `glyph_height`."""
    below = _histogram(ink).cumsum()
    darkest = int(np.searchsorted(below, below[-1]))
    if darkest < _FAINTEST_INK:
        return BLANK
    faint = below[darkest // 3]
    full = int(np.searchsorted(below, faint + 0.9 * (below[-1] - faint)))
    grain = min(1.7 * int(np.searchsorted(below, below[-1] * 0.4)), 0.4 * full)
    ink = cv2.LUT(ink, np.clip((_LEVELS - grain) * 255 / (full - grain), 0, 255).astype(np.uint8))
    strokes = (ink > _STROKE).view(np.uint8)
    if _is_noise(strokes):
        raise PictureError("the picture holds noise, not a formula")
    crop = _bounds(strokes, margin=1)
    ink, scale = ink[crop], glyph_height / max(_typical_height(strokes[crop]), _SMALLEST_GLYPH)
    height, width = (max(round(side * scale), 1) for side in ink.shape)
    if height * width > MAX_FITTED_PIXELS:
        raise PictureError("the marks are spread too widely to be one formula; crop the picture to it")
    return cv2.resize(ink, (width, height), interpolation=cv2.INTER_AREA if scale < 0.8 else cv2.INTER_LINEAR)


def grain_of(grey: np.ndarray) -> float:
    """Return the paper's deviation from pixel to pixel, by a median that ignores ink and lighting."""
    below = _histogram(cv2.absdiff(grey, cv2.blur(grey, (3, 3)))).cumsum()
    return 1.5 * int(np.searchsorted(below, below[-1] / 2))


def crop_to_marks(grey: np.ndarray) -> np.ndarray | None:
    """Return the part of a picture that stands out from the grain, or None if nothing does."""
    relief = cv2.absdiff(cv2.blur(grey, (3, 3)), cv2.blur(grey, (41, 41)))
    marks = (relief > max(2.5 * grain_of(grey), _FAINTEST_INK)).view(np.uint8)
    return grey[_bounds(marks, margin=8)] if marks.any() else None


def _bounds(mask: np.ndarray, margin: int) -> tuple[slice, slice]:
    left, top, width, height = cv2.boundingRect(mask)
    return np.s_[max(top - margin, 0) : top + height + margin, max(left - margin, 0) : left + width + margin]


def _histogram(picture: np.ndarray) -> np.ndarray:
    return cv2.calcHist([picture], [0], None, [256], [0, 256]).ravel().astype(np.int64)


def _is_noise(strokes: np.ndarray) -> bool:
    """Strokes are sparse and run on from pixel to pixel. Noise is scattered, or a dense maze of blobs."""
    inked = np.count_nonzero(strokes)
    share = inked / strokes.size
    # Formulas cover up to 0.36 of their picture. A tight crop of one symbol covers more, but in few parts.
    if share > 0.37 and sum(cv2.connectedComponents(side)[0] for side in (strokes, 1 - strokes)) > 50:
        return True
    shifts = np.s_[1:, :], np.s_[:, 1:], np.s_[1:, 1:]
    neighbours = (strokes[shift] for shift in shifts)
    joined = (np.count_nonzero(near & strokes[: near.shape[0], : near.shape[1]]) for near in neighbours)
    # Of the pixels that chance would leave alone, formulas join 0.3 or more to a neighbour, and noise none.
    return strokes.size > 400 and all(count / inked - share < 0.15 * (1 - share) for count in joined)


def _typical_height(strokes: np.ndarray) -> int:
    """A weighted median of the parts' heights, in which dots, bars and tall brackets count for little."""
    parts = cv2.connectedComponentsWithStats(strokes)[2][1:]  # Left, top, width, height and area.
    widths, heights, areas = parts[np.argsort(parts[:, 3]), 2:].T
    if ((widths > 4 * heights) & (areas > 0.6 * widths * heights)).all():
        return int(0.8 * widths.max())  # Nothing but bars, as in a lone "=", whose height is only the pen's.
    weight = np.minimum(heights, 1.5 * widths).cumsum()
    return int(heights[np.searchsorted(weight, 0.45 * weight[-1])])

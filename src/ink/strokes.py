"""Pen strokes: take them from JSON's shapes, and draw them."""

import json
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import cv2
import numpy as np

from glyphwise.ink.errors import PictureError

MAX_POINTS = 100_000
MAX_STROKES = 5_000
MAX_STROKE_BYTES = 8 * 2**20

_STROKE_SIZE, _PEN_WIDTH = 48, 3  # Pixels: the longer side of a typical stroke, and the line's thickness.
_MAX_SIDE, _MAX_AREA, _MAX_LENGTH = 16_000, 16_000_000, 500_000  # Pixels; the last is of all lines together.
_MARGIN = 16
_FRACTION_BITS = 4
_SHAPES = '[[x, y], ...], [x, y, x, y, ...], [{"x": x, "y": y}, ...] or {"x": [...], "y": [...]}'


def check_counts(strokes: int, points: int) -> None:
    if strokes > MAX_STROKES:
        raise PictureError(f"there are more strokes than the limit of {MAX_STROKES:,}")
    if points > MAX_POINTS:
        raise PictureError(f"the strokes have more points than the limit of {MAX_POINTS:,}")


def strokes_of_json(data: bytes) -> list[np.ndarray]:
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise PictureError(f"not a picture, nor valid JSON of pen strokes ({error})") from error
    return strokes_of(document)


def strokes_of(document: Any) -> list[np.ndarray]:
    """Return `{"strokes": [...]}`, or the bare list, as one `(points, 2)` array for each stroke."""
    listed: Any = _fields(document).get("strokes") if isinstance(document, Mapping) else document
    if not _is_list(listed):
        raise PictureError('expected pen strokes, as {"strokes": [[[x, y], ...], ...]}')
    if len(listed) > 3 and all(_is_list(item) and len(item) == 2 and np.isscalar(item[0]) for item in listed):
        raise PictureError("this is a list of points; put each stroke's points in a list of their own")
    strokes, points = [], 0
    for number, stroke in enumerate(listed, 1):
        try:
            strokes.append(_points(stroke))
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
            raise PictureError(f"stroke {number} is not numbers in the shape {_SHAPES}") from error
        points += len(strokes[-1])
        check_counts(len(listed), points)
    return strokes


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def _fields(mapping: Mapping[Any, Any]) -> dict[str, Any]:
    return {str(key).lower(): value for key, value in mapping.items()}


def _points(stroke: Any) -> np.ndarray:
    if isinstance(stroke, Mapping):
        columns = _fields(stroke)
        values = [value for point in zip(columns["x"], columns["y"], strict=True) for value in point]
    elif len(stroke) and isinstance(stroke[0], Mapping):
        values = [point[axis] for point in map(_fields, stroke) for axis in "xy"]
    elif len(stroke) and _is_list(stroke[0]):
        if len(stroke[0]) > 4:  # Time and pressure may follow. More is a list of x and a list of y.
            raise ValueError
        values = [point[axis] for point in stroke for axis in (0, 1)]
    else:
        values = list(stroke)
    if not all(issubclass(kind, Real) for kind in set(map(type, values))):
        raise ValueError
    return np.array(values, np.float64).reshape(-1, 2)


def draw_strokes(strokes: Sequence[np.ndarray]) -> np.ndarray:
    """Return black ink on white. The units do not matter, because the strokes' own size sets the scale."""
    strokes = [stroke for stroke in strokes if len(stroke)]
    if not strokes:
        return np.full((1, 1), 255, np.uint8)
    points = np.concatenate(strokes)
    if not (np.abs(points) < 1e15).all():
        raise PictureError("the strokes hold NaN, infinite or enormous coordinates")
    corner, extent = points.min(0), np.ptp(points, axis=0)
    scale = _STROKE_SIZE / _typical_size(strokes, extent.max())
    width, height = np.ceil(extent * scale) + 2 * _MARGIN
    if max(width, height) > _MAX_SIDE or width * height > _MAX_AREA:
        raise PictureError("the strokes are spread too widely to be one formula")
    if scale * sum(np.hypot(*np.diff(stroke, axis=0).T).sum() for stroke in strokes) > _MAX_LENGTH:
        raise PictureError("the strokes are too much ink for one formula")
    page = np.full((int(height), int(width)), 255, np.uint8)
    for stroke in strokes:
        fixed = np.rint(((stroke - corner) * scale + _MARGIN) * 2**_FRACTION_BITS).astype(np.int32)
        # The last point is doubled, so that a stroke of one point leaves a dot.
        cv2.polylines(
            page, [np.vstack([fixed, fixed[-1:]])], False, 0, _PEN_WIDTH, cv2.LINE_AA, _FRACTION_BITS
        )
    return page


def _typical_size(strokes: Sequence[np.ndarray], extent: float) -> float:
    """The median of the strokes' longer sides, leaving out dots."""
    sizes = np.array([np.ptp(stroke, axis=0).max() for stroke in strokes])
    if sizes.max() <= max(extent / 500, 1e-12):  # Nothing but dots, as in an ellipsis.
        return max(extent, 1e-12)
    return float(np.median(sizes[sizes > 0.15 * np.percentile(sizes[sizes > 0], 75)]))

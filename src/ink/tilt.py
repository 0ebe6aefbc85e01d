"""Measure and undo the tilt of a formula, or of the lines on its paper."""

import math

import cv2
import numpy as np

_STEEPEST = math.tan(math.radians(12))
_MOST_POINTS = 3000
_POINTS_PER_COLUMN = 2


def level_slope(ink: np.ndarray) -> tuple[float, float]:
    """Return the slope along which the ink lines up best, and how many times better than along the rows.

    Bars, baselines and the tops of letters all make steps in the ink's profile, sharpest at their own slope.
    """
    stride = 1 + cv2.countNonZero(ink) // min(_MOST_POINTS, _POINTS_PER_COLUMN * ink.shape[1])
    y, x = np.nonzero(ink[:, ::stride] > 0)
    if not len(x):
        return 0.0, 1.0
    x = x * stride
    weights, width = ink[y, x].astype(np.float64), int(x.max() - x.min()) + 1
    across, down = (x - x.mean()).astype(np.float32), (y - y.min()).astype(np.float32)
    spare = int(2 * _STEEPEST * width) + 4
    bins = 2 * (
        int(down.max()) + 2 * spare
    )  # Of half a pixel, and then smoothed, so that no slope is favoured.

    def sharpness(slopes: np.ndarray, smoothing: float) -> np.ndarray:
        rows = (
            (2 * (down + spare + 0.25 - slopes.astype(np.float32)[:, None] * across))
            .astype(np.int32)
            .clip(0, bins - 1)
        )
        rows += bins * np.arange(len(slopes), dtype=np.int32)[:, None]
        profiles = np.bincount(rows.ravel(), np.tile(weights, len(slopes)), bins * len(slopes))
        smooth = cv2.GaussianBlur(profiles.reshape(-1, bins), (2 * int(3 * smoothing) + 1, 1), smoothing)
        return np.square(np.diff(smooth)).sum(1)

    step = _STEEPEST / 12
    slopes = np.arange(-12, 13) * step
    best = slopes[sharpness(slopes, max(0.3 * step * width, 1.5)).argmax()]
    slopes = np.concatenate([[0], best + np.arange(-6, 7) * step / 7])
    found = sharpness(slopes, max(0.05 * step * width, 1.5))
    return float(slopes[found.argmax()]), float(found.max() / max(found[0], 1e-9))


def may_be_tilted(ink: np.ndarray) -> bool:
    """A quick test: the long axis is a degree off level, and no long edge lies exactly along a row."""
    if abs(axis_slope(ink)) < 0.017:
        return False
    profile = ink.sum(1, dtype=np.int32)
    return np.abs(profile[1:] - profile[:-1]).max(initial=0) < 255 * max(30, 0.15 * ink.shape[1])


def axis_slope(ink: np.ndarray) -> float:
    """Return the slope of the straight line that fits the ink best. It is quick, but scripts mislead it."""
    moments = cv2.moments(ink)
    return moments["mu11"] / max(moments["mu20"], 1)


def transformed(ink: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Apply a 2 x 2 map of (x, y), on a canvas that just holds the result."""
    height, width = ink.shape
    corners = matrix @ np.array([[0, width, 0, width], [0, 0, height, height]])
    shift = matrix.sum(1) / 2 - 0.5 - corners.min(1)  # OpenCV puts a pixel's centre at whole coordinates.
    size = np.ceil(np.ptp(corners, axis=1)).astype(int).tolist()
    return cv2.warpAffine(ink, np.column_stack([matrix, shift]), size, flags=cv2.INTER_CUBIC)


def levelled(ink: np.ndarray, slope: float, zoom: float = 1) -> np.ndarray:
    return transformed(ink, np.array([[1, slope], [-slope, 1]]) * zoom / math.hypot(1, slope))

"""Find the sheet of paper in a photo, and paint over the desk around it."""

import cv2
import numpy as np

from glyphwise.ink.parts import Parts, grown

_THUMBNAIL = 160  # Pixels on the longer side.
_SMALLEST = 200  # Pixels on the shorter side of a picture that may show a desk.


def without_desk(grey: np.ndarray) -> np.ndarray:
    """Return the picture with its paper continued to the edges, or `grey` itself if it shows no desk."""
    if min(grey.shape) < max(_SMALLEST, max(grey.shape) // 5):
        return grey
    factor = max(grey.shape) // _THUMBNAIL
    small = cv2.resize(grey, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)
    shades = cv2.medianBlur(small, 5)
    sheet = _bright_area(shades)
    if sheet is None or not _is_sheet(sheet, small, shades):
        return grey
    inside = ~grown(~sheet, 2, 2)
    # Each pixel outside takes the shade of the nearest one inside, so that no edge is left.
    nearest = cv2.distanceTransformWithLabels(
        (~inside).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )[1]
    paper = cv2.blur(_filtered(shades, cv2.MORPH_DILATE, 3)[inside][nearest - 1], (5, 5))
    paper, kept = (cv2.resize(layer, grey.shape[::-1]) for layer in (paper, inside.view(np.uint8)))
    return cv2.copyTo(grey, kept, paper)


def _bright_area(shades: np.ndarray) -> np.ndarray | None:
    """Return the main bright area, if it is convex and stands out clearly."""
    bright = cv2.threshold(shades, 0, 1, cv2.THRESH_OTSU)[1]
    if not 0.1 < bright.mean() < 0.98 or cv2.mean(shades, bright)[0] < 1.35 * cv2.mean(shades, 1 - bright)[0]:
        return None
    parts = Parts.of(_filtered(bright, cv2.MORPH_OPEN, 7))
    if not len(parts):
        return None
    largest = (parts.labels == parts.area.argmax() + 1).view(np.uint8)
    hull = cv2.fillConvexPoly(np.zeros_like(largest), cv2.convexHull(cv2.findNonZero(largest)), [1]).view(
        bool
    )
    return hull if parts.area.max() >= 0.85 * hull.sum() else None


def _is_sheet(area: np.ndarray, small: np.ndarray, shades: np.ndarray) -> bool:
    """Whether the area is sharp-edged, smooth paper with writing that stays well within it."""
    inside, outside, rim = ~grown(~area, 4, 4), ~grown(area, 3, 3), grown(area, 1, 1) & ~area
    white = np.median(shades[area])
    # The strokes of a large symbol enclose bright areas too, but have more paper beyond them.
    if not inside.any() or outside.mean() < 0.03 or (shades[outside] > 0.9 * white).mean() > 0.15:
        return False
    paper = _filtered(shades, cv2.MORPH_CLOSE, 5)
    is_smooth = (_filtered(paper, cv2.MORPH_GRADIENT, 3) > 0.06 * paper)[inside].mean() <= 0.03
    is_sharp = np.median(_filtered(shades, cv2.MORPH_GRADIENT, 5)[rim]) >= 0.25 * white
    darker, lighter = (
        cv2.subtract(*pair) / np.maximum(shades, 40) for pair in ((shades, small), (small, shades))
    )
    writing = darker[inside].max()
    # Under a shadow the writing may go on. A desk is bare, or has a texture that is light as often as dark.
    marks = np.minimum(darker, _filtered(small, cv2.MORPH_BLACKHAT, 5) / np.maximum(shades, 40))
    is_bare = marks[grown(~area, 2, 2)].max() < 0.45 * writing
    is_busy = (lighter[outside] > 0.06).mean() > max(0.05, 0.5 * (darker[outside] > 0.06).mean())
    return bool(is_smooth and is_sharp and writing > 0.08 and (is_bare or is_busy))


def _filtered(picture: np.ndarray, operation: int, side: int) -> np.ndarray:
    return cv2.morphologyEx(picture, operation, np.ones((side, side), np.uint8))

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
    if (sheet := _sheet(small, shades)) is None:
        return grey
    inside = ~grown(~sheet, 2, 2)
    if not inside.any():
        return grey
    # Each pixel outside takes the shade of the nearest one inside, so that no edge is left.
    nearest = cv2.distanceTransformWithLabels(
        (~inside).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )[1]
    paper = cv2.blur(cv2.dilate(shades, np.ones((3, 3), np.uint8))[inside][nearest - 1], (5, 5))
    paper, kept = (cv2.resize(layer, grey.shape[::-1]) for layer in (paper, inside.view(np.uint8)))
    return cv2.copyTo(grey, kept, paper)


def _sheet(small: np.ndarray, shades: np.ndarray) -> np.ndarray | None:
    """Return the one bright, convex, sharp-edged area with writing on it, unless a shadow may make it."""
    bright = cv2.threshold(shades, 0, 1, cv2.THRESH_OTSU)[1]
    if not 0.1 < bright.mean() < 0.98 or cv2.mean(shades, bright)[0] < 1.35 * cv2.mean(shades, 1 - bright)[0]:
        return None
    parts = Parts.of(cv2.morphologyEx(bright, cv2.MORPH_OPEN, np.ones((7, 7), np.uint8)))
    if not len(parts):
        return None
    largest = (parts.labels == parts.area.argmax() + 1).view(np.uint8)
    hull = cv2.convexHull(cv2.findNonZero(largest))
    sheet = cv2.fillConvexPoly(np.zeros_like(largest), hull, [1]).view(bool)
    rim = grown(sheet, 1, 1) & ~sheet
    if parts.area.max() < 0.85 * sheet.sum() or not rim.any():
        return None
    steps = cv2.morphologyEx(shades, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
    relief = cv2.morphologyEx(small, cv2.MORPH_BLACKHAT, np.ones((7, 7), np.uint8)) > 0.08 * shades
    relief |= cv2.morphologyEx(small, cv2.MORPH_TOPHAT, np.ones((7, 7), np.uint8)) > 0.08 * shades + 8
    inside, outside = ~grown(~sheet, 4, 4), ~grown(sheet, 3, 3)
    if np.median(steps[rim]) < 0.25 * np.median(shades[sheet]) or not relief[inside].any():
        return None
    # Paper is smooth but for its writing, unlike a cloudy sky or a clock.
    paper = cv2.morphologyEx(shades, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    if (cv2.morphologyEx(paper, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > 0.06 * paper)[
        inside
    ].mean() > 0.03:
        return None
    # What encloses a bright patch may also be the strokes of a large symbol, with more paper beyond them.
    if outside.mean() < 0.03 or (shades[outside] > 0.9 * np.median(shades[sheet])).mean() > 0.15:
        return None
    # A shadow has one straight edge, with paper beyond it on which the formula may go on.
    has_corner = min(cv2.minAreaRect(cv2.findNonZero(rim.view(np.uint8)))[1]) > 0.15 * min(small.shape)
    beyond = relief[outside].mean()
    return sheet if beyond > 0.3 or beyond == 0 or has_corner else None

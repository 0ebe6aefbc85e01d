"""Find the marks around a formula: a frame, slivers of the neighbouring lines, and specks."""

import cv2
import numpy as np

from glyphwise.ink.lifting import STROKE
from glyphwise.ink.parts import Parts, grown, runs

_MOST_SLIVERS = 300  # More than a line of text has letters.


def inside_frame(parts: Parts) -> np.ndarray | None:
    """Return the pixels within a closed frame that holds most of the other ink, if there is one."""
    largest = int(np.argmax(parts.width * parts.height))
    within = (parts.left > parts.left[largest]) & (parts.right < parts.right[largest])
    within &= (parts.top > parts.top[largest]) & (parts.bottom < parts.bottom[largest])
    if parts.area[within].sum() <= parts.area.sum() - parts.area[within].sum() - parts.area[largest]:
        return None
    frame = (parts.labels == largest + 1).view(np.uint8)
    outlines, nesting = cv2.findContours(frame, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    holes = [outline for outline, parent in zip(outlines, nesting[0, :, 3], strict=True) if parent >= 0]
    if not holes:
        return None
    hole = max(holes, key=cv2.contourArea)
    if cv2.contourArea(hole) < 0.55 * sum(
        map(cv2.contourArea, holes)
    ):  # A cell of a table or of squared paper.
        return None
    # One mark in a round frame is a symbol, such as Θ. A dented hole has symbols that touch the frame.
    is_square = cv2.contourArea(hole) > 0.92 * np.prod(cv2.minAreaRect(hole)[1])
    if not (is_square or within.sum() > 2) or cv2.contourArea(hole) < 0.97 * cv2.contourArea(
        cv2.convexHull(hole)
    ):
        return None
    inside = cv2.drawContours(np.zeros_like(frame), [hole], 0, [1], cv2.FILLED).view(bool)
    held = np.count_nonzero(parts.labels[inside & (frame == 0)])
    return inside & ~grown(frame, 1, 1) if held > 0.7 * parts.area[within].sum() else None


def slivers(parts: Parts) -> np.ndarray:
    """Return which parts are pieces of the lines above and below, cut by the picture's edge."""
    found = np.zeros(len(parts), bool)
    edges = parts.top == 0, parts.bottom == len(parts.labels)
    whole = ~(edges[0] | edges[1])
    if whole.all() or not whole.any():
        return found
    bands, glyph = runs(parts.labels.any(1)).tolist(), parts.glyph_height(whole)
    for (top, bottom), at_edge in zip((bands[0], bands[-1]), edges, strict=True):
        band = (parts.top >= top) & (parts.bottom <= bottom)
        is_apart = len(bands) > 1 and parts.area[at_edge].sum() > 0.6 * parts.area[band].sum()
        if is_apart and bottom - top < min(1.5 * glyph, 0.9 * max(end - start for start, end in bands)):
            held = _held(parts, band, glyph)
            if held.sum() <= 0.5 * band.sum() and (
                band.sum() >= 3 or (not held.any() and bottom - top < 0.5 * glyph)
            ):
                found |= band
            continue
        low = at_edge & (parts.height < 0.6 * glyph)
        middle = np.median((parts.top + parts.bottom)[whole]) / 2
        low &= np.abs((parts.top + parts.bottom) / 2 - middle) > glyph
        if (
            low.sum() >= 2
            and not low.all()
            and (loose := low & ~_held(parts, low, glyph)).sum() > 0.5 * low.sum()
        ):
            found |= loose
    return found if not found.all() else ~found


def _held(parts: Parts, chosen: np.ndarray, glyph: int) -> np.ndarray:
    """Return which chosen parts belong with the others, as a numerator, a limit or an accent would."""
    if chosen.sum() > _MOST_SLIVERS:
        return chosen
    near = ~chosen & (parts.top < parts.bottom[chosen].max() + 2 * glyph)
    near &= parts.bottom > parts.top[chosen].min() - 2 * glyph
    across, down = (
        np.maximum(start[chosen, None] - end[near], start[near] - end[chosen, None])
        for start, end in ((parts.left, parts.right), (parts.top, parts.bottom))
    )
    width, height = parts.width[near], parts.height[near]
    is_bar = (width > 3 * height) & (width > 0.5 * glyph)
    over_bar = is_bar & (across < 0) & (down < 1.3 * glyph)
    over_operator = (np.minimum(width, height) > 1.3 * glyph) & (across < glyph) & (down < 0.9 * glyph)
    held = np.zeros(len(parts), bool)
    held[chosen] = (over_bar | over_operator | (across < 0.5 * glyph) & (down < 0.45 * glyph)).any(1)
    return held


def specks(parts: Parts, kept: np.ndarray, ink: np.ndarray) -> np.ndarray:
    """Return which parts are tiny, faint or at the edge, and have no chain of neighbours to a symbol."""
    strong = kept & parts.touched_by(ink > 2 * STROKE)
    if not strong.any():
        return ~kept
    glyph = parts.glyph_height(
        strong & (parts.area > 0.05 * np.sort(parts.area[strong])[-1 - strong.sum() // 10])
    )
    proper = strong & (np.maximum(parts.width, parts.height) > 0.4 * glyph)
    if (inner := proper & ~parts.at_edge()).sum() >= 3 and parts.area[inner].sum() > 0.5 * parts.area[
        proper
    ].sum():
        rows_away = np.maximum(parts.top - parts.bottom[inner].max(), parts.top[inner].min() - parts.bottom)
        proper &= rows_away < 4 * glyph
    if not proper.any():
        return ~kept
    across = np.maximum(parts.left - parts.right[proper].max(), parts.left[proper].min() - parts.right)
    down = np.maximum(parts.top - parts.bottom[proper].max(), parts.top[proper].min() - parts.bottom)
    if not (apart := kept & ((down > 1.2 * glyph) | (across > 5 * glyph))).any():
        return apart
    groups = Parts.of(grown(parts.mask(kept), round(0.6 * glyph), round(2.5 * glyph)))
    return apart & ~parts.touched_by(groups.mask(groups.touched_by(parts.mask(proper))))

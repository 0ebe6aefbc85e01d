"""Find closed frames: a window, a box around an answer, or a ring drawn by hand."""

import cv2
import numpy as np

from glyphwise.ink.parts import Parts, grown

_MOST_FRAMES = 6


def frames(parts: Parts) -> np.ndarray | None:
    """Return the pixels of the frames, with all that they enclose but their main pane, or None."""
    found = None
    smallest = 1.5 * np.sort(parts.height)[(len(parts) - 1) // 2]
    roomy = np.flatnonzero((parts.height > smallest) & (parts.width > smallest))
    for index in roomy[np.argsort(-parts.width[roomy] * parts.height[roomy])][:_MOST_FRAMES]:
        within = (parts.left > parts.left[index]) & (parts.right < parts.right[index])
        within &= (parts.top > parts.top[index]) & (parts.bottom < parts.bottom[index])
        if within.any() and (border := _border(parts, index, within)) is not None:
            found = border if found is None else found | border
    return found


def _border(parts: Parts, index: int, within: np.ndarray) -> np.ndarray | None:
    frame = (parts.labels == index + 1).view(np.uint8)
    outlines, nesting = cv2.findContours(frame, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    outer, *holes = (outlines[at] for at in np.argsort(nesting[0, :, 3], kind="stable"))
    if not holes:
        return None
    pane = max(holes, key=cv2.contourArea)
    area = cv2.contourArea(pane)
    is_cell = area < 0.55 * sum(map(cv2.contourArea, holes))  # Of a table, or of squared paper.
    is_symbol = within.sum() <= 2 and area < 0.92 * np.prod(cv2.minAreaRect(pane)[1])  # Such as Θ.
    is_touched = area < 0.97 * cv2.contourArea(cv2.convexHull(pane))  # By symbols, which would go with it.
    if is_cell or is_symbol or is_touched:
        return None
    whole, inside = (cv2.fillPoly(np.zeros_like(frame), [line], [1]).view(bool) for line in (outer, pane))
    if parts.area_in(inside)[within].sum() <= 0.7 * parts.area[within].sum():
        return None
    return grown(whole & ~inside | frame.view(bool), 1, 1)

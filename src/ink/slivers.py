"""Find slivers of the neighbouring lines, which a crop has caught."""

import numpy as np

from glyphwise.ink.parts import Parts, runs

_MOST_SLIVERS = 300  # More than a line of text has letters.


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
            is_line = band.sum() >= 3 and _held(parts, band, glyph).sum() <= 0.5 * band.sum()
            is_scrap = bottom - top < 0.5 * glyph and not _held(parts, band, 2 * glyph).any()
            found |= band & (is_line or is_scrap)
            continue
        middle = np.median((parts.top + parts.bottom)[whole]) / 2
        low = (
            at_edge & (parts.height < 0.6 * glyph) & (np.abs((parts.top + parts.bottom) / 2 - middle) > glyph)
        )
        if 2 <= low.sum() < len(parts):
            loose = low & ~_held(parts, low, glyph)
            found |= loose & (loose.sum() > 0.5 * low.sum())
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

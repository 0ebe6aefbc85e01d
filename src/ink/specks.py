"""Tell stray specks from a formula's dots, and bring up its pale terms."""

import numpy as np

from glyphwise.ink.lifting import STROKE
from glyphwise.ink.parts import Parts, grown

_PALEST = 28


def specks(parts: Parts, kept: np.ndarray, ink: np.ndarray) -> np.ndarray:
    """Return which parts are tiny, faint or at the edge, and have no chain of neighbours to a symbol."""
    strong = kept & parts.touched_by(ink > 2 * STROKE)
    if not strong.any():
        return ~kept
    large_area = np.sort(parts.area[strong])[-1 - strong.sum() // 10]
    glyph = parts.glyph_height(strong & (parts.area > 0.05 * large_area))
    symbols = strong & (np.maximum(parts.width, parts.height) > 0.4 * glyph)
    inner = symbols & ~parts.at_edge()
    if 3 <= inner.sum() < symbols.sum() and parts.area[inner].sum() > 0.5 * parts.area[symbols].sum():
        symbols &= _gaps(parts, inner)[1] < 4 * glyph
    if not symbols.any():
        return ~kept
    across, down = _gaps(parts, symbols)
    if not (apart := kept & ((down > 1.2 * glyph) | (across > 5 * glyph))).any():
        return apart
    groups = Parts.of(grown(parts.mask(kept), round(0.6 * glyph), round(2.5 * glyph)))
    group_of = np.zeros(len(parts), int)
    group_of[parts.owners] = groups.labels.take(parts.pixels)
    # An ellipsis may stand well apart, beside the formula or under it.
    dots = apart & strong & ((down < 0) & (across < 12 * glyph) | (across < 0) & (down < 4 * glyph))
    ellipses = np.flatnonzero(np.bincount(group_of[dots]) >= 3)
    return apart & ~np.isin(group_of, [*group_of[symbols], *ellipses])


def with_pale_terms(ink: np.ndarray, parts: Parts) -> np.ndarray:
    """Return ink on flawless paper with its grey or pastel symbols at full strength, or else `ink` itself."""
    marks = ink > _PALEST
    if np.count_nonzero(marks & ~grown(ink > STROKE, 2, 2)) < 12:  # All are the soft edges of strokes.
        return ink
    pale, glyph = Parts.of(marks), parts.glyph_height()
    peaks = np.zeros(len(pale), np.uint8)
    np.maximum.at(peaks, pale.owners, ink.take(pale.pixels))
    is_pale = peaks < 1.7 * STROKE
    if is_pale.all():
        return ink
    chosen = is_pale & (_gaps(pale, ~is_pale)[1] < 0) & (np.maximum(pale.width, pale.height) < 4 * glyph)
    if not (chosen & (np.minimum(pale.width, pale.height) > 0.5 * glyph)).any():
        return ink
    gain = 230 / np.median(peaks[chosen])
    return np.where(grown(pale.mask(chosen), 1, 1), np.minimum(ink * gain, 255).astype(np.uint8), ink)


def _gaps(parts: Parts, core: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return how far each part lies outside the box of the `core` parts, across and down."""
    across = np.maximum(parts.left - parts.right[core].max(), parts.left[core].min() - parts.right)
    return across, np.maximum(parts.top - parts.bottom[core].max(), parts.top[core].min() - parts.bottom)

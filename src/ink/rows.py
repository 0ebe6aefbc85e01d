"""Cut a tall derivation into rows that can be read one by one."""

import numpy as np

from glyphwise.ink.cells import CELL, MAX_CELLS, Cells, cut_tightly
from glyphwise.ink.errors import PictureError
from glyphwise.ink.lifting import STROKE
from glyphwise.ink.parts import Parts, bounds, grown, runs
from glyphwise.ink.preparation import Ink

MAX_ROWS, MAX_TOTAL_CELLS = 60, 8 * MAX_CELLS

_LARGE, _ROWS_AT_ONCE = 300, 5  # With more cells or rows, a picture reads better row by row.
_SHADED = 0.03  # Paper is bare between the strokes, but a scene has shading on more of it than this.


def pieces_of(ink: Ink, glyph_height: float) -> list[tuple[Ink, Cells]]:
    """Return what to read at one go: the whole formula or, if it is a tall derivation, each of its rows.

    Past a limit, writing on paper is an error. A photo of something else just has nothing to read.
    """
    try:
        return _pieces(ink, glyph_height)
    except PictureError:
        between_strokes = ink.pixels[~grown(ink.pixels > STROKE, 2, 2)]
        if np.count_nonzero(between_strokes > 16) < _SHADED * between_strokes.size:
            raise
        return []


def _pieces(ink: Ink, glyph_height: float) -> list[tuple[Ink, Cells]]:
    if ink.pixels.size * (glyph_height / ink.glyph) ** 2 > _LARGE * CELL**2:  # Else it cannot have the cells.
        rows = split_rows(ink)
        if len(rows) > MAX_ROWS:
            raise PictureError(
                f"too many rows for one formula ({len(rows)}, and the limit is {MAX_ROWS}); crop it"
            )
        if len(rows) > 1:
            pieces = [(row, cut_tightly(row.fitted(glyph_height))) for row in rows]
            if (total := sum(len(cells) for _, cells in pieces)) > MAX_TOTAL_CELLS:
                raise PictureError(
                    f"too much ink ({total:,} cells, and the limit is {MAX_TOTAL_CELLS:,}); crop it"
                )
            is_table = _has_columns(ink)
            if total > _LARGE * (1 + is_table) or (len(rows) > _ROWS_AT_ONCE and not is_table):
                return [(row, cells) for row, cells in pieces if cells]
    return [(ink, cells)] if (cells := cut_tightly(ink.fitted(glyph_height))) else []


def split_rows(ink: Ink) -> list[Ink]:
    """Return the lines of a derivation, top first. Rows that a tall bracket joins stay together."""
    strokes = ink.pixels > STROKE
    bands = runs(strokes.any(1))
    if len(bands) == 1:
        return [ink]
    parts, glyph = Parts.of(strokes), ink.glyph
    band_of = np.searchsorted(bands[:, 1], parts.bottom)
    if np.bincount(band_of).max() > MAX_CELLS:  # One row is too much by itself.
        return [ink]
    cuts = [0]
    for upper in range(len(bands) - 1):
        lower, gap = upper + 1, bands[upper + 1, 0] - bands[upper, 1]
        is_thin = np.diff(bands[upper : upper + 2]).min() < 0.5 * glyph  # A bar, an accent or a dot.
        is_joined = gap < 0.15 * glyph or (gap < 1.2 * glyph and (
            (is_thin and gap < 0.5 * glyph)
            or _hangs_from(parts, band_of == upper, band_of == lower, glyph, below=False)
            or _hangs_from(parts, band_of == lower, band_of == upper, glyph, below=True)
        ))  # fmt: skip
        if not is_joined:
            cuts.append(bands[upper, 1] + gap // 2)
    rows = np.split(ink.pixels, cuts[1:])
    return [Ink(row[bounds(row > STROKE, 1)], glyph) for row in rows]


def _hangs_from(parts: Parts, band: np.ndarray, other: np.ndarray, glyph: float, below: bool) -> bool:
    """Whether a band holds numerators, denominators, limits or labels of what faces it in the other."""
    near, far = (-parts.bottom, -parts.top) if below else (parts.top, parts.bottom)
    left, right, width, height = (
        side[other] for side in (parts.left, parts.right, parts.width, parts.height)
    )
    overlaps = np.minimum(right[:, None], right) - np.maximum(left[:, None], left) > 0.3 * np.minimum(
        width[:, None], width
    )
    is_bar = (width > 3 * height) & ~(overlaps & (far[other] <= near[other][:, None])).any(1)
    distance = near[other] - far[band].max()
    middle = (parts.left + parts.right)[band, None] / 2
    # No minus sign is this long, so the bar lacks one side of its fraction.
    if (is_bar & (width > 2.5 * glyph) & (distance < 1.4 * glyph) & (middle > left) & (middle < right)).any():
        return True
    # Limits are smaller than a line of their own, and may be wider than the operator or the word "lim".
    is_small = parts.bottom[band].max() - parts.top[band].min() < 1.5 * glyph
    is_narrow = parts.width[band].sum() < 0.5 * width.sum()
    is_large = np.minimum(width, height) > 1.3 * glyph
    is_operator = is_small & (is_large & (distance < 0.8 * glyph) | is_narrow & (distance < 0.5 * glyph))
    reach = np.where(is_operator, 5 * glyph, 0.3 * glyph)
    covered = ((is_bar | is_operator) & (middle > left - reach) & (middle < right + reach)).any(1)
    return bool(covered.mean() >= 0.9)


def _has_columns(ink: Ink) -> bool:
    columns = runs((ink.pixels > STROKE).any(0))
    return bool((columns[1:, 0] - columns[:-1, 1] > ink.glyph).any())

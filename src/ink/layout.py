"""Cut a formula where it can be read in pieces: into rows, and away from its equation numbers."""

import numpy as np

from glyphwise.ink.cells import CELL, MAX_CELLS, Cells, cut_tightly
from glyphwise.ink.errors import PictureError
from glyphwise.ink.lifting import STROKE
from glyphwise.ink.parts import Parts, bounds, grown, runs
from glyphwise.ink.preparation import Ink

MAX_ROWS, MAX_TOTAL_CELLS = 60, 8 * MAX_CELLS

_LARGE, _ROWS_AT_ONCE = 300, 5  # With more cells or rows, a picture reads better row by row.
_SHADED = 0.03  # Paper is bare between the strokes, but a scene has shading on more of it than this.
_NUMBER_GAP, _NUMBER_WIDTH = 2, 9  # In glyph heights, like every distance here.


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
            if len(rows) > _ROWS_AT_ONCE or total > _LARGE:
                return [(row, cells) for row, cells in pieces if cells]
    return [(ink, cells)] if (cells := cut_tightly(ink.fitted(glyph_height))) else []


def split_margins(ink: Ink) -> list[tuple[Ink, list[Ink]]]:
    """For each side that seems to hold equation numbers, return the ink without them, and each of them.

    They stand well apart and begin and end with a bracket. Only reading them shows whether they are numbers.
    """
    strokes = ink.pixels > STROKE
    columns = runs(strokes.any(0))
    gaps = np.flatnonzero(columns[1:, 0] - columns[:-1, 1] >= _NUMBER_GAP * ink.glyph)
    if not len(gaps):
        return []
    right, left = columns[gaps[-1] + 1, 0] - 1, columns[gaps[0], 1] + 1
    found = []
    for body, margin in ((np.s_[:, :right], np.s_[:, right:]), (np.s_[:, left:], np.s_[:, :left])):
        if strokes[margin].shape[1] <= _NUMBER_WIDTH * ink.glyph:
            notes = [
                ink.pixels[margin][max(top - 1, 0) : bottom + 1]
                for top, bottom in runs(strokes[margin].any(1))
            ]
            if all(map(_is_bracketed, notes)):
                found.append((Ink.cropped(ink.pixels[body]), [Ink.cropped(note) for note in notes]))
    return found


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


def _is_bracketed(note: np.ndarray) -> bool:
    parts = Parts.of(note > STROKE)
    if len(parts) < 2:
        return False
    ends = [parts.left.argmin(), parts.right.argmax()]
    return bool(
        (parts.height[ends] >= np.maximum(0.75 * np.ptp([parts.top, parts.bottom]), parts.width[ends])).all()
    )


def _hangs_from(parts: Parts, band: np.ndarray, other: np.ndarray, glyph: float, below: bool) -> bool:
    """Whether a band is only numerators, denominators, limits or labels of what faces it in the other."""
    near, far = (-parts.bottom, -parts.top) if below else (parts.top, parts.bottom)
    left, right, width, height = (
        values[other] for values in (parts.left, parts.right, parts.width, parts.height)
    )
    overlap = np.minimum(right[:, None], right) - np.maximum(left[:, None], left)
    faces = ~((overlap > 0.3 * np.minimum(width[:, None], width)) & (far[other] <= near[other][:, None])).any(
        1
    )
    is_bar = faces & (width > 3 * height)
    # Limits are smaller than a line of their own, and may be wider than the operator or the word "lim".
    is_small = np.ptp([parts.top[band], parts.bottom[band]]) < 1.5 * glyph
    is_narrow = parts.width[band].sum() < 0.5 * width.sum()
    is_near = near[other] - far[band].max() < 0.8 * glyph
    is_operator = (
        is_small
        & is_near
        & (
            (np.minimum(width, height) > 1.3 * glyph)
            | is_narrow & (near[other] - far[band].max() < 0.5 * glyph)
        )
    )
    reach = np.where(is_operator, 5 * glyph, 0.3 * glyph)
    middle = (parts.left + parts.right)[band, None] / 2
    covered = ((is_bar | is_operator) & (middle > left - reach) & (middle < right + reach)).any(1)
    return bool(covered.mean() >= 0.9)

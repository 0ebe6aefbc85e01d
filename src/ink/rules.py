"""Erase straight lines that are no part of the formula: ruled and squared paper, and window edges."""

from dataclasses import dataclass

import cv2
import numpy as np

from glyphwise.ink.lifting import FAINTEST_INK, grain_level
from glyphwise.ink.parts import Parts, bounds, grown
from glyphwise.ink.tilt import level_slope

_SHORTEST = 24  # Pixels
_SPAN = 0.6  # The share of all the marks' width, or height, that a line must cross.


@dataclass(frozen=True)
class _Lines:
    """The long lines that run across a picture, in a copy whose columns are shifted to make them level."""

    ink: np.ndarray
    shifts: np.ndarray
    parts: Parts
    long: np.ndarray
    room: np.ndarray  # The length that each part would have from edge to edge.
    reach: int

    def shifted(self, picture: np.ndarray) -> np.ndarray:
        return _shift(picture, self.shifts, len(self.ink))

    def restored(self, picture: np.ndarray) -> np.ndarray:
        return _shift(picture, -self.shifts, len(self.ink) - int(self.shifts.max()))


def erase_rules(ink: np.ndarray) -> np.ndarray:
    """Return lifted ink without the paper's lines, or `ink` itself if there are none.

    A fraction bar, a root or an absolute value may cross a tight crop too. What sets a rule apart is that it
    runs on well beyond the other ink, or from edge to edge with nothing to divide.
    """
    peak = int(ink.max())
    low = max(2 * grain_level(ink) + FAINTEST_INK // 2, peak // 9)
    parts = Parts.of(ink > low)
    if not len(parts):
        return ink
    wide, tall = _suspects(parts)
    if not (wide.any() or tall.any()):
        return ink
    across = _find_lines(ink, parts.mask(wide), low) if wide.any() else None
    down = _find_lines(ink.T.copy(), parts.mask(tall).T, low) if tall.any() else None
    covered = np.zeros(ink.shape, bool)
    if across:
        covered |= across.restored(grown(across.parts.mask(across.long), 1, 2))
    if down:
        covered |= down.restored(grown(down.parts.mask(down.long), 1, 2)).T
    if not covered.any():
        return ink
    others = np.where(covered, 0, ink)
    rest = Parts.of(others > max(low, int(others.max()) // 3))
    solid = rest.area > max(0.02 * rest.area.max(initial=0), 5)
    if not solid.any():
        count = sum(int(lines.long.sum()) for lines in (across, down) if lines)
        return np.zeros_like(ink) if count > 3 else ink  # Up to three are a symbol, such as a plus.
    glyph, formula, cleaned = rest.glyph_height(solid), rest.mask(solid), ink
    attached = others > max(low, peak // 4)
    if across and (chosen := _choose(across, formula, attached, glyph, None)).any():
        cleaned = _erase(across, chosen, cleaned, low)
    if down and (chosen := _choose(down, formula.T, attached.T, glyph, cleaned is not ink)).any():
        cleaned = _erase(down, chosen, cleaned.T, low).T.copy()
    return cleaned


def _suspects(parts: Parts) -> tuple[np.ndarray, np.ndarray]:
    """Return the parts that may hold a line across, and those that may hold one down. Most pictures have none."""
    height, width = parts.labels.shape
    wide = parts.width >= max(_SPAN * (parts.right.max() - parts.left.min()), _SHORTEST)
    tall = parts.height >= max(_SPAN * (parts.bottom.max() - parts.top.min()), _SHORTEST)
    if tall.any() and not wide.any() and not tall.all():  # Brackets are as tall, but stay near their content.
        spare = 2 * parts.glyph_height(~tall)
        beyond = (parts.top < parts.top[~tall].min() - spare) | (
            parts.bottom > parts.bottom[~tall].max() + spare
        )
        if not (tall & (beyond | (parts.height == height))).any():
            tall[:] = False
    if wide.any():  # Tilted lines leave by the corners, and are shorter there.
        wide |= (parts.width > 0.1 * width) & (parts.area < 0.3 * parts.width**2) & _at_edge(parts)
    return wide, tall


def _at_edge(parts: Parts) -> np.ndarray:
    height, width = parts.labels.shape
    return (parts.left == 0) | (parts.top == 0) | (parts.right == width) | (parts.bottom == height)


def _shift(picture: np.ndarray, shifts: np.ndarray, height: int) -> np.ndarray:
    """Move each column down by its shift, onto a canvas of `height` rows."""
    moved = np.zeros((height, picture.shape[1]), picture.dtype)
    starts = np.flatnonzero(np.diff(shifts, prepend=shifts[0] - 1)).tolist()
    for start, end in zip(starts, [*starts[1:], None], strict=True):
        shift = int(shifts[start])
        strip = picture[max(-shift, 0) : height - shift, start:end]
        moved[max(shift, 0) :][: len(strip), start:end] = strip
    return moved


def _find_lines(ink: np.ndarray, suspects: np.ndarray, low: int) -> _Lines:
    height, width = ink.shape
    columns = bounds(np.ascontiguousarray(suspects))[1]
    span = columns.stop - columns.start
    slope = level_slope(
        cv2.morphologyEx(ink * suspects, cv2.MORPH_OPEN, np.ones((1, 5), np.uint8)) | suspects
    )[0]
    shifts = np.rint(-slope * np.arange(width)).astype(int)
    shifts -= shifts.min()
    level = _shift(ink, shifts, height + int(shifts.max()))
    reach = int(np.clip(span // 4, _SHORTEST - 4, 100)) | 1
    strength = _opened(cv2.dilate(level, np.ones((3, 1), np.uint8)), reach)
    parts = Parts.of(strength > low)
    inside = _shift(np.ones_like(ink), shifts, len(level))
    room = inside[(parts.top + parts.bottom) // 2].sum(1, dtype=int)
    long = (parts.width >= _SPAN * np.minimum(span, room)) & (parts.area < 0.25 * parts.width**2)
    return _Lines(level, shifts, parts, long, room, reach)


def _opened(ink: np.ndarray, length: int) -> np.ndarray:
    """Keep only what stays inked for `length` pixels along a row."""
    row = np.ones((1, length), np.uint8)
    return cv2.dilate(cv2.erode(ink, row, borderType=cv2.BORDER_CONSTANT, borderValue=[0]), row)


def _choose(
    lines: _Lines, formula: np.ndarray, attached: np.ndarray, glyph: int, squared: bool | None
) -> np.ndarray:
    """Return which lines are rules.

    Args:
        formula: The ink that is in no line.
        attached: Every pixel that is in no line, however faint.
        squared: For upright lines, whether level ones rule the paper. None for level lines.
    """
    parts, width = lines.parts, formula.shape[1]
    rows, columns = bounds(lines.shifted(formula))
    overshoot = np.maximum(columns.start - parts.left, parts.right - columns.stop)
    divides = np.minimum(parts.top - rows.start, rows.stop - parts.bottom) > 0.3 * glyph
    edge_to_edge = lines.long & (parts.width >= np.minimum(lines.room, width) - 3) & (parts.width > 2 * glyph)
    edge_to_edge &= parts.width**2 > 8 * parts.area
    # A bracket's hooks and a root's tick touch the line.
    is_bare = ~np.isin(np.arange(len(parts)) + 1, parts.labels[grown(lines.shifted(attached), 2, 3)])
    if squared is None:
        spare = np.where(divides & ~edge_to_edge, np.maximum(3 * glyph, 0.45 * parts.width), 1.5 * glyph)
        rules = (
            lines.long
            & (overshoot > spare)
            & (parts.width > 4 * glyph)
            & (is_bare | edge_to_edge | (overshoot > 4 * glyph))
        )
        rules |= edge_to_edge & ~divides & is_bare & (overshoot > 0.4 * glyph)
        if (edge_to_edge & (parts.width > 3 * glyph)).sum() >= 2:
            rules |= edge_to_edge
    else:
        apart = np.minimum(parts.top - rows.start, rows.stop - parts.bottom) < -0.6 * glyph
        rules = lines.long & (overshoot > 2.5 * glyph) & is_bare
        rules |= edge_to_edge & is_bare & (overshoot > 0.6 * glyph) & (apart | (overshoot > 1.5 * glyph))
        if squared and edge_to_edge.sum() >= 2:
            rules |= edge_to_edge
    if rules.sum() >= 2:  # The paper is ruled, so its other lines of that reach are rules too.
        rules |= lines.long & (parts.width >= 0.93 * np.minimum(lines.room, np.median(parts.width[rules])))
    return rules


def _erase(lines: _Lines, chosen: np.ndarray, ink: np.ndarray, low: int) -> np.ndarray:
    level = lines.shifted(ink)
    for index in np.flatnonzero(chosen):
        rows = np.s_[max(lines.parts.top[index] - 3, 0) : lines.parts.bottom[index] + 3]
        strip, band = level[rows], grown(lines.parts.labels[rows] == index + 1, 0, lines.reach // 2)
        used = band.any(0)
        usual = float(np.quantile((strip * band).max(0)[used], 0.3))
        # Take off the line's own level, so that a darker stroke along it or across it remains.
        rule = np.minimum(_opened(strip, lines.reach), int(usual)) * band
        if (exact := np.quantile(strip[:, used], 0.2, axis=1)).sum() > 0.8 * np.quantile(
            (strip * band).sum(0)[used], 0.3
        ):
            rule = exact.astype(np.uint8)[:, None] * band
        left = cv2.divide(cv2.subtract(strip, rule), np.maximum(255 - rule, 64), scale=255)
        ripple = float(np.quantile((left * band).max(0)[used], 0.3))
        if ripple > low / 2:
            left[band & (strip < 1.35 * usual + low / 2)] = 0
        thickness = int(np.median(band.sum(0)[used]))
        bridged = cv2.morphologyEx(
            left,
            cv2.MORPH_CLOSE,
            np.ones((thickness + 1 | 1, 1), np.uint8),
            borderType=cv2.BORDER_CONSTANT,
            borderValue=[0],
        )
        if ripple > low / 2 or usual > 190:
            left = np.where(band, np.minimum(bridged, strip), left)
        level[rows] = left
    return lines.restored(level)

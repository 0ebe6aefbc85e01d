"""Erase the lines of ruled or squared paper and of window edges, and keep a formula's own."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from glyphwise.ink.lifting import FAINTEST_INK, grain_level, pen_width
from glyphwise.ink.lines import SHORTEST, SPAN, Lines
from glyphwise.ink.parts import Parts, bounds, grown

_SLENDER = 45  # No stroke of a symbol is this many times as long as thick.


def erase_rules(ink: np.ndarray) -> np.ndarray:
    """Return lifted ink without the paper's lines, or `ink` itself if there are none.

    A fraction bar, a root or an absolute value may cross a tight crop too. What sets a rule apart is that it
    runs on well beyond the other ink, has parallels, or goes from edge to edge with nothing to divide.
    """
    peak = int(ink.max())
    low = max(2 * grain_level(ink) + FAINTEST_INK // 2, peak // 9)
    parts = Parts.of(ink > low)
    if not len(parts):
        return ink
    wide, tall = _suspects(parts)
    across = Lines.find(ink, parts.mask(wide), low) if wide.any() else None
    down = Lines.find(cv2.transpose(ink), _turned(parts.mask(tall)), low) if tall.any() else None
    found = [lines for lines in (across, down) if lines and lines.long.any()]
    if not found:
        return ink
    others = ink * ~across.cover() if across else ink
    others = others * ~_turned(down.cover()) if down else others
    # Where many lines were found, scraps of them were missed too, and must not count as the formula.
    share = 0.6 if sum(lines.long.sum() for lines in found) > 6 else 0.33
    rest = Parts.of(others > max(low, share * others.max()))
    solid = rest.area > max(0.02 * rest.area.max(initial=0), 5)
    if not solid.any():
        # Nothing but lines: an empty sheet, or a symbol such as a plus, whose lines are stouter.
        ruled = sum((lines.edge_to_edge() & (lines.slenderness() > _SLENDER)).sum() for lines in found)
        return np.zeros_like(ink) if ruled >= 3 else ink
    formula, traces, cleaned = rest.mask(solid), others > max(low, peak // 4), ink
    # If the lines are a symbol's own, the rest is serifs and dots, which say little of the size of a glyph.
    glyph = max(rest.glyph_height(solid), 5 * pen_width(formula))
    if across and (rules := _level_rules(_Clues.of(across, ink, formula, traces, glyph))).any():
        cleaned = across.erase(rules, cleaned, low)
    if down:
        clues = _Clues.of(down, cv2.transpose(ink), _turned(formula), _turned(traces), glyph)
        if (rules := _upright_rules(clues, is_ruled=cleaned is not ink)).any():
            cleaned = cv2.transpose(down.erase(rules, cv2.transpose(cleaned), low))
    return cleaned


def _turned(mask: np.ndarray) -> np.ndarray:
    return cv2.transpose(mask.view(np.uint8)).view(bool)


def _suspects(parts: Parts) -> tuple[np.ndarray, np.ndarray]:
    """Return the parts that may hold a line across, and those that may hold one down. Most have none."""
    height, width = parts.labels.shape
    wide = parts.width >= max(SPAN * (parts.right.max() - parts.left.min()), SHORTEST)
    tall = parts.height >= max(SPAN * (parts.bottom.max() - parts.top.min()), SHORTEST)
    if not wide.any() and tall.any() and not tall.all():  # Brackets are as tall, but stay near their content.
        beyond = np.maximum(parts.top[~tall].min() - parts.top, parts.bottom - parts.bottom[~tall].max())
        tall &= (tall & ((beyond > 2 * parts.glyph_height(~tall)) | (parts.height == height))).any()
    elif wide.any():  # Tilted lines leave by the corners, and are shorter there.
        wide |= (parts.width > 0.1 * width) & (parts.area < 0.3 * parts.width**2) & parts.at_edge()
        if not (parts.at_edge() & (wide | tall)).any() and _is_own_bar(parts, wide):
            wide[:] = tall[:] = False
    return wide, tall


def _is_own_bar(parts: Parts, wide: np.ndarray) -> bool:
    """A quick test for the usual fraction bars and roots: they are few, and have other ink all along them."""
    if wide.all() or wide.sum() > 2 or (parts.height > 0.4 * parts.width)[wide].any():
        return False
    return bool(parts.right[~wide].max() - parts.left[~wide].min() > 0.85 * parts.width.max())


@dataclass(frozen=True)
class _Clues:
    """For each line. Distances are in glyph heights."""

    lines: Lines
    length: np.ndarray
    overshoot: np.ndarray  # Beyond the formula, at the farther end.
    depth: np.ndarray  # Into the formula from its nearer side; negative for a line outside it.
    edge_to_edge: np.ndarray
    flanks: np.ndarray  # It comes from the picture's edge, and passes the formula at both ends.
    is_faint: np.ndarray
    is_fine: np.ndarray  # More slender or faint than a symbol's strokes are.
    is_bare: np.ndarray  # Nothing touches it, as a bracket's hooks or a root's tick would.
    is_lonely: np.ndarray  # Most of it is far from the formula.

    @classmethod
    def of(cls, lines: Lines, ink: np.ndarray, formula: np.ndarray, traces: np.ndarray, glyph: int) -> Self:
        """`formula` is the solid ink that is in no line, and `traces` also has the faint."""
        parts, slenderness = lines.parts, lines.slenderness()
        is_faint = lines.levels(ink) < 0.55 * ink[formula].max()
        formula = lines.shear.apply(formula)
        rows, columns = bounds(formula)
        beyond = np.array([columns.start - parts.left, parts.right - columns.stop]) / glyph
        from_edge = (parts.left <= 1) | (parts.right >= formula.shape[1] - 1)
        return cls(
            lines,
            length=parts.width / glyph,
            overshoot=beyond.max(0),
            depth=np.minimum(parts.top - rows.start, rows.stop - parts.bottom) / glyph,
            edge_to_edge=lines.edge_to_edge() & (parts.width > 2 * glyph),
            flanks=(from_edge | lines.edge_to_edge()) & (beyond.min(0) > 0.4),
            is_faint=is_faint,
            is_fine=lines.long & (slenderness > np.where(is_faint, _SLENDER / 4, _SLENDER)),
            is_bare=~parts.touched_by(grown(lines.shear.apply(traces), 2, 3)),
            is_lonely=parts.area_in(grown(formula, 3 * glyph, 3 * glyph)) < 0.4 * parts.area,
        )

    def complete(self, rules: np.ndarray) -> np.ndarray:
        """Add the lines that are rules whichever way they run."""
        lines, widths = self.lines, self.lines.parts.width
        is_border = (
            lines.long & self.is_bare & self.flanks & (self.depth < np.where(self.length > 3, -0.6, -1))
        )
        is_astray = self.is_fine & self.is_lonely & (self.length > 8)
        is_astray &= self.is_bare | self.is_faint | (is_astray.sum() > 2)  # An arrow has one shaft, or two.
        rules = is_border | is_astray | self.is_fine & rules
        if rules.sum() >= 2:  # The paper is ruled, so its other lines of that length are rules too.
            rules |= lines.long & (widths >= 0.93 * np.minimum(lines.room, np.median(widths[rules])))
        return rules


def _level_rules(clues: _Clues) -> np.ndarray:
    edge_to_edge, divides = clues.edge_to_edge & clues.is_fine, clues.depth > 0.3
    # A handwritten fraction bar may be generous, and an arrow's shaft runs on from its head.
    least = np.where(divides & ~edge_to_edge, np.maximum(3, 0.45 * clues.length), 1.5)
    rules = (clues.overshoot > least) & (clues.length > np.where(clues.is_bare | edge_to_edge, 4, 12))
    rules |= edge_to_edge & ~divides & clues.is_bare & (clues.overshoot > 0.4)
    rows = clues.lines.parts.top[
        edge_to_edge & (clues.length > 3) & (clues.is_bare | clues.is_faint | clues.flanks)
    ]
    if len(rows) >= 2 and np.ptp(rows) * clues.length.max() > clues.lines.parts.width.max():  # A glyph apart.
        rules |= edge_to_edge
    return clues.complete(rules)


def _upright_rules(clues: _Clues, is_ruled: bool) -> np.ndarray:
    rules = clues.is_bare & (clues.overshoot > np.where(clues.edge_to_edge, 2.5, 4))
    rules |= clues.edge_to_edge & (is_ruled and clues.edge_to_edge.sum() >= 2)
    return clues.complete(rules)

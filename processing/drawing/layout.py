"""Set canonical tokens by TeX's rules, in type or by hand: rows, scripts, operators and delimiters.

The measures, in em, are those of Computer Modern, and follow appendix G of The TeXbook.
"""

from collections.abc import Sequence

import numpy as np

from glyphwise.latex import vocabulary as words
from glyphwise.latex.delimiters import delimiter_pairs
from glyphwise.latex.draft import SCRIPTS, Draft
from glyphwise.processing.drawing import structures
from glyphwise.processing.drawing.dice import Dice
from glyphwise.processing.drawing.errors import UndrawableError
from glyphwise.processing.drawing.habits import (
    BINARY,
    CLASSES,
    DISPLAY,
    EDGE,
    INNER,
    OPENING,
    OPERATOR,
    ORDINARY,
    PUNCTUATION,
    RELATION,
    SCRIPT,
    SMALLEST,
    Habits,
)
from glyphwise.processing.drawing.marks import AXIS, Box, Canvas, Face

_END = ""
_ENDS_ROW = {"}", "&", "\\\\", _END}
_NO_STOP = -1
_UNARY_AFTER = {EDGE, BINARY, OPERATOR, RELATION, OPENING, PUNCTUATION}
_DELIMITERS = {*words.OPENING, *words.CLOSING, "|", "\\|"}
_TALL = {"\\frac", "\\binom", "\\matrix", *words.SUMS, *words.INTEGRALS}
_LIKE_SYMBOLS = {*words.STYLES, *words.ACCENTS, *words.FUNCTIONS}  # Their scripts ignore their height.
_RULE_THICKNESS = 0.04


def lay_out(tokens: Sequence[str], face: Face, dice: Dice, habits: Habits | None = None) -> np.ndarray:
    """Return the table of marks for tokens that the grammar allows. `habits` are by default random."""
    layout = Layout(tokens, face, dice, habits or Habits.varied(dice, face.is_pen))
    layout.row(layout.habits.start)
    marks = layout.canvas.finish()
    if not len(marks):
        raise UndrawableError("it shows nothing")
    return marks


class Layout:
    """A cursor over the tokens. Each method sets what is at the cursor, and moves past it."""

    def __init__(self, tokens: Sequence[str], face: Face, dice: Dice, habits: Habits) -> None:
        self.tokens, self.at = [*tokens, _END], 0
        self.face, self.dice, self.habits = face, dice, habits
        self.canvas, self.sizes = Canvas(), habits.sizes()
        self._partners: dict[int, int] = {}
        if (habits.growth or "\\matrix" in tokens) and not _DELIMITERS.isdisjoint(tokens):
            draft = Draft(tokens)
            self._partners = dict(pair for group in draft.groups for pair in delimiter_pairs(draft, group))

    def jitter(self) -> float:
        return self.dice.around_zero(self.face.wobble)

    def argument(self, level: int, style: str = "") -> Box:
        box = self.row(level, style)
        self.at += 1
        return box

    def script(self, level: int) -> Box:
        """Set an argument one size down."""
        return self.argument(SCRIPT if level < SCRIPT else SMALLEST)

    def row(self, level: int, style: str = "", stop: int = _NO_STOP) -> Box:
        """Set atoms up to the end of an argument or cell, or to the token at `stop`."""
        row, tokens, size, before = self.canvas.box(), self.tokens, self.sizes[level], EDGE
        while self.at != stop and (token := tokens[self.at]) not in _ENDS_ROW:
            self.at += 1
            kind = CLASSES.get(token, ORDINARY)
            if kind == BINARY and (before in _UNARY_AFTER or tokens[self.at] in ("}", _END)):
                kind = ORDINARY
            row.width += self._space(before, kind, level, style)
            if token == "\\not":
                self.canvas.put(row, self.face.glyph("/", "", level >= SCRIPT), size, row.width + 0.1 * size)
                continue
            atom, italic = None, 0.0
            if token in words.ARITY:
                atom = self._compound(row, token, level)
            elif kind == OPERATOR:
                atom, italic = self._operator(token, level)
            elif token in _DELIMITERS:
                if atom := self._fenced(token, level, stop):
                    kind = INNER
                else:
                    atom = self._lone_delimiter(token, size, row)
            if atom:
                self.canvas.nest(atom, row, row.width)
                width, height, depth = atom.width, atom.height, atom.depth
            elif token in ("\\quad", "~", "{}"):
                width, height, depth = self._gap(token, size), 0.0, 0.0
            else:
                glyph = self.face.glyph(token, style, level >= SCRIPT)
                self.canvas.put(row, glyph, size, row.width)
                width = (glyph.advance + self.habits.tracking) * size
                height, depth = glyph.top * size, -glyph.bottom * size
                italic = 0.0 if style else glyph.italic * size
            row.width += width
            row.height, row.depth, before = max(row.height, height), max(row.depth, depth), kind
            if tokens[self.at] in SCRIPTS:
                follows_base = self.face.is_pen or (atom and token not in _LIKE_SYMBOLS)
                self._scripts(row, level, (height, depth) if follows_base else None, italic)
            else:
                row.width += italic
        return row

    def _space(self, before: int, after: int, level: int, style: str) -> float:
        habits = self.habits
        space = habits.space(before, after, level)
        if habits.is_loose and not style and self.dice.chance(0.15):
            space += self.dice.choice((0.17, 0.17, 0.28, 0.33, 0.6))
        is_spread = habits.spread and level < SCRIPT and RELATION in (before, after)
        return space * self.sizes[level] + (habits.spread if is_spread else 0.0)

    def _gap(self, token: str, size: float) -> float:
        if token == "\\quad":
            return self.dice.choice((1, 1, 2, self.dice.uniform(0.95, 5)))
        return 0.33 * size if token == "~" else 0.0

    def _compound(self, row: Box, token: str, level: int) -> Box:
        if token not in words.STYLES:
            return structures.set_structure(self, token, level)
        start, letters = self.at, self.argument(level, token)
        is_word = token == "\\mathrm" and self.at - start > 2
        if is_word and level < SCRIPT and self.dice.chance(0.6):
            row.width += self.dice.uniform(0.1, 0.5)
            letters.width += self.dice.uniform(0, 0.4)
        return letters

    def script_pair(self, level: int) -> tuple[Box | None, Box | None]:
        """Set the subscript and the superscript, if they come next."""
        found: list[Box | None] = [None, None]
        for side, sign in enumerate(SCRIPTS):
            if self.tokens[self.at] == sign:
                self.at += 1
                found[side] = self.script(level)
        return found[0], found[1]

    def _scripts(self, row: Box, level: int, base: tuple[float, float] | None, italic: float) -> None:
        """Add scripts to the end of a row. They hang from the height and depth in `base`, if given."""
        size, (lower, upper), width = self.sizes[level], self.script_pair(level), 0.0
        up = (0.41 if level == DISPLAY else self.dice.choice((0.36, 0.36, 0.29))) * size * self.habits.up
        down = (0.25 if upper else 0.15) * size * self.habits.down
        if base:
            up, down = max(up, base[0] - 0.26 * size), max(down, base[1] + 0.05 * size)
        up, down = up + 0.8 * self.jitter() * size, down + abs(self.jitter()) * size
        if upper:
            up = max(up, upper.depth + 0.11 * size)
            self.canvas.nest(upper, row, row.width + italic + 0.4 * self.jitter(), up)
            width, row.height = upper.width + italic, max(row.height, up + upper.height)
        if lower:
            clear_of_upper = lower.height + 0.16 * size - up + upper.depth if upper else 0
            down = max(down, lower.height - 0.345 * size, clear_of_upper)
            self.canvas.nest(lower, row, row.width + 0.4 * self.jitter(), -down)
            width, row.depth = max(width, lower.width), max(row.depth, down + lower.depth)
        row.width += width + 0.05 * size

    def pile(self, pile: Box, middle: Box, under: Box | None, over: Box | None, gap: float) -> Box:
        """Centre up to three boxes above each other, in the empty box `pile`."""
        pile.width = max(part.width for part in (middle, under, over) if part)
        pile.height, pile.depth = middle.height, middle.depth
        self.canvas.nest(middle, pile, (pile.width - middle.width) / 2)
        if over:
            self.centre(over, pile, 0, pile.width, pile.height + gap + over.depth)
            pile.height += gap + over.depth + over.height
        if under:
            self.centre(under, pile, 0, pile.width, -pile.depth - gap - under.height)
            pile.depth += gap + under.height + under.depth
        return pile

    def centre(self, inner: Box, outer: Box, left: float, width: float, y: float) -> None:
        self.canvas.nest(inner, outer, left + (width - inner.width) / 2 + self.jitter(), y)

    def thickness(self, size: float) -> float:
        return _RULE_THICKNESS * self.habits.rule * size**0.5

    def line(self, box: Box, left: float, right: float, y: float, size: float) -> None:
        shape, height = self.face.rule(right - left, self.thickness(size))
        self.canvas.mark(
            box, shape, left + self.jitter(), y - height / 2, right + self.jitter(), y + height / 2
        )

    def _operator(self, token: str, level: int) -> tuple[Box, float]:
        """Return a function or a large operator with any limits, and its italic correction."""
        pile, sign = self.canvas.box(), self.canvas.box()
        size, is_pen, is_integral, italic = self.sizes[level], self.face.is_pen, token in words.INTEGRALS, 0.0
        if token in words.FUNCTIONS:
            for glyph in self.face.function(token, level >= SCRIPT):
                self.canvas.put(sign, glyph, size, sign.width)
                sign.width += glyph.advance * size
                sign.height = max(sign.height, glyph.top * size)
                sign.depth = max(sign.depth, -glyph.bottom * size)
        else:
            glyph = self.face.tall(token, (1.9 if is_integral else 1.3) if level == DISPLAY else 1.1 * is_pen)
            self.canvas.put(sign, glyph, size, 0, (AXIS - (glyph.top + glyph.bottom) / 2) * size)
            italic = (glyph.italic or (0.2 * glyph.height if is_integral and not is_pen else 0)) * size
            sign.width = glyph.advance * size - italic
            sign.height, sign.depth = (glyph.height / 2 + AXIS) * size, (glyph.height / 2 - AXIS) * size
        stacking = 0.0
        if is_integral:
            stacking = 0.3 if is_pen else 0.1
        elif token in words.SUMS or token in words.LIMITS:
            stacking = 0.93 if level == DISPLAY else 0.2
        under, over = self.script_pair(level) if self.dice.chance(stacking) else (None, None)
        if under or over:
            sign.width, italic = sign.width + italic, 0.0
        return self.pile(pile, sign, under, over, 0.17 * size), italic

    def delimiter(self, box: Box, token: str, height: float, size: float) -> None:
        """Add a delimiter, centred on the axis, to the end of a box."""
        glyph, axis, x = self.face.tall(token, height / size), AXIS * size, box.width
        half = max(glyph.height * size, height) / 2
        left, right = x + glyph.left * size, x + glyph.right * size
        self.canvas.mark(box, glyph.shape, left, axis - half, right, axis + half)
        box.width += glyph.advance * size
        box.height, box.depth = max(box.height, half + axis), max(box.depth, half - axis)

    def _fenced(self, token: str, level: int, stop: int) -> Box | None:
        """Set a pair of delimiters and what they hold, if they grow. The brace of cases has no partner."""
        partner, following = self._partners.get(self.at - 1), self.tokens[self.at]
        if (token, following) != ("\\{", "\\matrix") and (
            partner is None or following in SCRIPTS or not self._grows(self.tokens[self.at : partner])
        ):
            return None
        box, size = self.canvas.box(), self.sizes[level]
        inner = self.row(level, stop=partner or stop)
        reach = 2 * max(inner.height - AXIS * size, inner.depth + AXIS * size)
        height = max(0.901 * reach, reach - 0.5, 0.9 * size)
        if self.dice.chance(0.15):
            height *= self.dice.uniform(0.8, 1.3)
        box.height, box.depth = inner.height, inner.depth
        self.delimiter(box, token, height, size)
        self.canvas.nest(inner, box, box.width)
        box.width += inner.width
        if self.at == partner:
            self.delimiter(box, self.tokens[self.at], height, size)
            self.at += 1
        return box

    def _grows(self, inside: list[str]) -> bool:
        need = 0.3 * ("^" in inside) if _TALL.isdisjoint(inside) else 1
        return "\\matrix" in inside or self.dice.chance(self.habits.growth * need)

    def _lone_delimiter(self, token: str, size: float, row: Box) -> Box | None:
        """One without a partner, such as the bar of an evaluation, often grows with what came before."""
        at = self.at - 1
        if token == "\\|" or not self.habits.growth or at in self._partners or at in self._partners.values():
            return None
        if not self.dice.chance(0.75 if self.tokens[self.at] == "_" else 0.4 * (row.height > 1)):
            return None
        box, height = self.canvas.box(), max(row.height + row.depth, 1.2 * size)
        self.delimiter(box, token, height * self.dice.uniform(0.9, 1.2), size)
        return box

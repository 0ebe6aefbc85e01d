"""TeX's spacing, and how far one typesetter or writer departs from it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from glyphwise.latex import vocabulary as words
from glyphwise.processing.drawing.dice import Dice

# A formula's sizes.
DISPLAY, TEXT, SCRIPT, SMALLEST = range(4)
# TeX's classes of atom, and the start of a row.
ORDINARY, OPERATOR, BINARY, RELATION, OPENING, CLOSING, PUNCTUATION, INNER, EDGE = range(9)
_MEMBERS: dict[int, Iterable[str]] = {
    OPERATOR: [*words.INTEGRALS, *words.SUMS, *words.FUNCTIONS],
    BINARY: words.BINARY,
    RELATION: [*words.RELATION, "\\not"],
    OPENING: words.OPENING,
    CLOSING: words.CLOSING,
    PUNCTUATION: words.PUNCTUATION,
    INNER: words.DOTS,
}
CLASSES = {token: kind for kind, tokens in _MEMBERS.items() for token in tokens}

# The space between two classes, in eighteenths of an em. Scripts keep only the negative ones.
_SPACES = (
    (0, -3, 4, 5, 0, 0, 0, 3),
    (-3, -3, 0, 5, 0, 0, 0, 3),
    (4, 4, 0, 0, 4, 0, 0, 4),
    (5, 5, 0, 0, 5, 0, 0, 5),
    (0, 0, 0, 0, 0, 0, 0, 0),
    (0, -3, 4, 5, 0, 0, 0, 3),
    (3, 3, 0, 3, 3, 3, 3, 3),
    (3, -3, 4, 5, 3, 0, 3, 3),
    (0, 0, 0, 0, 0, 0, 0, 0),
)
_FREE_PRINT = 0.35  # The share of print that is not spaced as TeX does it.


@dataclass(slots=True)
class Habits:
    """The defaults are TeX's. From `spacing` to `shift`, each field is a factor on TeX's measure."""

    start: int = DISPLAY
    script_size: float = 0.7
    spacing: float = 1.0
    up: float = 1.0  # A superscript's rise.
    down: float = 1.0
    rule: float = 1.0
    air: float = 1.0  # Around bars and under accents.
    shift: float = 1.0  # Of a fraction's parts from its bar.
    tracking: float = 0.0  # Em, after each symbol.
    spread: float = 0.0  # Em, around relations.
    is_loose: bool = False  # Adds spaces here and there.
    growth: float = 1.0  # The chance that brackets grow around something tall.
    shrinks_fractions: bool = True

    @classmethod
    def varied(cls, dice: Dice, is_pen: bool) -> Self:
        habits, between = cls(), dice.uniform
        if is_pen or dice.chance(_FREE_PRINT):
            habits.script_size *= between(0.82, 1.1)
            habits.spacing, habits.up, habits.down = between(0.2, 1.3), between(0.9, 1.35), between(0.9, 1.7)
            habits.rule, habits.air, habits.shift = between(0.9, 1.5), between(0.7, 1.8), between(0.75, 1.05)
            habits.tracking = 0.0 if is_pen else between(-0.016, 0.048)
        else:
            habits.script_size = dice.choice((0.667, 0.7, 0.707, 0.73))
        habits.start = DISPLAY if is_pen or dice.chance(0.7) else TEXT
        habits.spread = between(0.2, 0.6) if dice.chance(0.12) else 0.0
        habits.is_loose = dice.chance(0.25)
        habits.growth = dice.choice((0, 0.7, 0.7, 1, 1, 1))
        habits.shrinks_fractions = dice.chance(0.375 if is_pen else 0.75)
        return habits

    @classmethod
    def cramped(cls, dice: Dice) -> Self:
        """Those of a pupil in a hurry, whose symbols touch and whose scripts are large."""
        habits, between = cls.varied(dice, is_pen=True), dice.uniform
        habits.script_size, habits.spacing = between(0.55, 0.85), between(0.1, 0.7)
        habits.up, habits.down, habits.air = between(0.8, 1.2), between(0.4, 1.2), between(-0.1, 1)
        habits.spread, habits.is_loose = 0.0, dice.chance(0.15)
        return habits

    def sizes(self) -> tuple[float, float, float, float]:
        return 1.0, 1.0, self.script_size, max(0.73 * self.script_size, 0.5)

    def space(self, before: int, after: int, level: int) -> float:
        units = _SPACES[before][after]
        return abs(units) * self.spacing / 18 if units < 0 or level < SCRIPT else 0.0

"""What a layout works with: a face's glyphs, and nested boxes of marks. Lengths are in em, and y is up."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from glyphwise.processing.drawing.kernels import place

AXIS = 0.25  # The height of a fraction's bar.
RULE = -1  # The shape of a solid rectangle.
# The columns of a table of marks. A written radical has a hook, of that width, to the left of its box.
BOX, SHAPE, LEFT, BOTTOM, RIGHT, TOP, HOOK = range(7)
ACROSS, UPWARDS = np.s_[:, LEFT : RIGHT + 1 : 2], np.s_[:, BOTTOM : TOP + 1 : 2]


class Glyph(NamedTuple):
    shape: int
    advance: float
    left: float
    bottom: float
    right: float
    top: float
    italic: float = 0.0

    @property
    def height(self) -> float:
        return self.top - self.bottom


class Face(Protocol):
    """A typeface or a hand. A token that it lacks raises `UndrawableError`."""

    is_pen: bool
    wobble: float  # How far a symbol may stray from its place.

    def glyph(self, token: str, style: str = "", is_small: bool = False) -> Glyph: ...

    def function(self, token: str, is_small: bool) -> list[Glyph]:
        """Return the glyphs of a name such as `\\sin`."""

    def tall(self, token: str, height: float) -> Glyph:
        """Return a delimiter, radical or large operator of at least this height, or else the tallest."""

    def stretchy(self, token: str) -> Glyph:
        """Return an accent or a brace."""

    def rule(self, length: float, thickness: float) -> tuple[int, float]:
        """Return the shape of a level line, and the height that it takes."""


@dataclass(slots=True)
class Box:
    number: int
    width: float = 0.0
    height: float = 0.0
    depth: float = 0.0


class Canvas:
    """Marks are placed within boxes, and boxes within earlier ones, before their own places are known."""

    def __init__(self) -> None:
        self._marks: list[float] = []
        self._places: list[tuple[float, float, float]] = []

    def box(self) -> Box:
        self._places.append((0, 0, 0))
        return Box(len(self._places) - 1)

    def nest(self, inner: Box, outer: Box, x: float, y: float = 0.0) -> None:
        self._places[inner.number] = outer.number, x, y

    def mark(
        self, box: Box, shape: int, left: float, bottom: float, right: float, top: float, hook: float = 0.0
    ) -> None:
        self._marks += box.number, shape, left, bottom, right, top, hook

    def put(self, box: Box, glyph: Glyph, size: float, x: float, y: float = 0.0) -> None:
        shape, _, left, bottom, right, top, _ = glyph
        self.mark(box, shape, x + left * size, y + bottom * size, x + right * size, y + top * size)

    def finish(self) -> np.ndarray:
        """Return the table of marks, in the first box's coordinates."""
        marks = np.array(self._marks, np.float32).reshape(-1, HOOK + 1)
        place(marks, np.array(self._places, np.float32))
        return marks

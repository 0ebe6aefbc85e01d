"""A library of written symbols, and a synthetic hand that writes with one person's."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from glyphwise.latex.vocabulary import FUNCTIONS, SUMS
from glyphwise.processing.drawing.cache import Arrays, starts_of
from glyphwise.processing.drawing.dice import Dice
from glyphwise.processing.drawing.errors import UndrawableError
from glyphwise.processing.drawing.habits import BINARY, CLASSES, RELATION
from glyphwise.processing.drawing.marks import AXIS, SHAPE, Glyph
from glyphwise.processing.drawing.shapes import ALBUMS, ANYONE

_ENOUGH_SAMPLES = 60  # A symbol that was written this often needs no traced shapes.
_LARGER_TWINS = dict(zip("OKUWZ", "0kuwz", strict=True))  # Capitals that the stroke files lack.
_SAME_SHAPE = {"\\cdot": ".", "\\circ": "o"}
_OWN_SAMPLES = 0.85
_FEWEST_HARVESTED = 8  # Of one symbol. Among fewer, a wrong cut would be seen too often.
_LIKE_THE_ALBUMS = 0.5  # The share of hurried hands that write with symbols cut from photos.
_WORD = Glyph(0, 0, 0, -0.1, 1.2, 0.7)


class Sample(NamedTuple):
    shape: int
    aspect: float  # Height over width.


class Handwriting:
    """Everybody's shapes under one numbering, and the real expressions that they came from."""

    def __init__(self, written: Sequence[Arrays], traced: Sequence[Arrays] = ()) -> None:
        def column(name: str) -> np.ndarray:
            return np.concatenate([part[name] for part in (*written, *traced)])

        self.segments, self.starts = column("segments"), starts_of(column("lengths"))
        self.first_traced = sum(len(part["names"]) for part in written)  # Earlier shapes have an order.
        names = column("names").tolist()
        self.tokens: list[str] = [token for token, _ in names]
        self.samples: dict[str, list[Sample]] = {}
        writers: dict[str, dict[str, list[Sample]]] = {}
        for sample in map(Sample._make, enumerate(column("aspects").tolist())):
            token, writer = names[sample.shape]
            if writer:
                writers.setdefault(writer, {}).setdefault(token, []).append(sample)
            if writer or len(self.samples.get(token, ())) < _ENOUGH_SAMPLES:
                self.samples.setdefault(token, []).append(sample)
        harvested = writers.pop(ALBUMS, {})
        self.harvested = {token: own for token, own in harvested.items() if len(own) >= _FEWEST_HARVESTED}
        self.writers = [own for writer, own in writers.items() if writer != ANYONE] or [{}]
        for capital, twin in _LARGER_TWINS.items():
            if twin in self.samples and len(self.samples.get(capital, ())) < _ENOUGH_SAMPLES:
                self.samples[capital] = self.samples.get(capital, []) * 5 + self.samples[twin][:200]
        self.samples |= {
            token: self.samples[twin] for token, twin in _SAME_SHAPE.items() if twin in self.samples
        }

        self.expressions: list[tuple[str, np.ndarray]] = []  # Spaced tokens, and marks.
        for part, first in zip(written, starts_of(len(part["names"]) for part in written), strict=False):
            if "marks" not in part:
                continue
            marks = part["marks"].copy()
            marks[:, SHAPE] += first
            self.expressions += zip(
                part["texts"].tolist(), np.split(marks, part["first_marks"][1:-1]), strict=True
            )


class Hand:
    """A `Face`: one writer's own sample of a symbol where there is one, sized like its printed twin."""

    is_pen = True

    def __init__(
        self, handwriting: Handwriting, printed: Mapping[str, Glyph], dice: Dice, is_hurried: bool = False
    ) -> None:
        self._own, self._everyone = dice.choice(handwriting.writers), handwriting.samples
        self._printed, self._dice = printed, dice
        self.wobble, self._gap = dice.uniform(0.04, 0.22), dice.uniform(0, 0.55) ** 2
        self._widening, self._small_letters = dice.uniform(0.65, 1.3), dice.uniform(1, 1.35)
        if is_hurried:
            self._gap, self._widening = dice.uniform(0.02, 0.2), dice.uniform(0.7, 1.2)
            self._small_letters = dice.uniform(1.05, 1.4)
            if handwriting.harvested and dice.chance(_LIKE_THE_ALBUMS):
                self._own = self._own | handwriting.harvested

    def _sample(self, token: str) -> Sample:
        own = self._own.get(token)
        if not (samples := own if own and self._dice.chance(_OWN_SAMPLES) else self._everyone.get(token)):
            raise UndrawableError(f"nobody wrote {token}")
        return self._dice.choice(samples)

    def glyph(self, token: str, style: str = "", is_small: bool = False) -> Glyph:
        shape, aspect = self._sample(f"{style}{{{token}}}" if style else token)
        dice, twin = self._dice, self._printed.get(token, _WORD)
        middle = (twin.top + twin.bottom) / 2 + dice.around_zero(0.6 * self.wobble)
        size = max(twin.right - twin.left, twin.height) * (1 + dice.around_zero(1.3 * self.wobble))
        if token in FUNCTIONS:
            size = max(0.7, min(0.7 / aspect, 2))
        elif CLASSES.get(token) in (BINARY, RELATION):
            size *= 0.75
        elif 0.3 < twin.top < 0.55:
            size *= self._small_letters
        width, height = (size, size * aspect) if aspect < 1 else (size / aspect, size)
        return _centred(shape, width * self._widening, height, middle, self._next_gap())

    def _next_gap(self) -> float:
        return self._gap * self._dice.uniform(0.2, 1.8) + self._dice.uniform(-0.02, 0.08)

    def function(self, token: str, is_small: bool) -> list[Glyph]:
        is_whole = token in self._everyone and self._dice.chance(0.75)
        return [self.glyph(part) for part in ([token] if is_whole else token[1:])]

    def tall(self, token: str, height: float) -> Glyph:
        shape, aspect = self._sample(token)
        height *= 1 + self._dice.around_zero(self.wobble)
        width = min(height / aspect, (1.3 if token in SUMS else 0.35) * height**0.5)
        return _centred(shape, width, height, AXIS, self._gap)

    def stretchy(self, token: str) -> Glyph:
        shape, aspect = self._sample("\\rightarrow" if token == "\\vec" else token)
        return Glyph(shape, 0, 0, 0, 0.3, min(0.35 * aspect, 0.25))

    def rule(self, length: float, thickness: float) -> tuple[int, float]:
        shape, aspect = self._sample("-")
        return shape, min(aspect * length, 0.2)


def _centred(shape: int, width: float, height: float, middle: float, gap: float) -> Glyph:
    return Glyph(shape, width + gap, gap / 2, middle - height / 2, gap / 2 + width, middle + height / 2)

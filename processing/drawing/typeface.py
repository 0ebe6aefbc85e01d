"""A printed face, ready to be set and stamped."""

from collections.abc import Mapping
from pathlib import Path

import cv2
import numpy as np

from glyphwise.latex import vocabulary
from glyphwise.processing.drawing import fonts, glyphs
from glyphwise.processing.drawing.cache import Arrays, cached, code_of, separated, starts_of
from glyphwise.processing.drawing.errors import UndrawableError
from glyphwise.processing.drawing.kernels import stamp
from glyphwise.processing.drawing.marks import RULE, Glyph
from glyphwise.processing.drawing.sources import TypefaceSource


class Typeface:
    """A `Face`, from what `gather_glyphs` gives."""

    is_pen, wobble = False, 0.0

    def __init__(self, arrays: Arrays) -> None:
        self.pictures = separated(arrays)
        self.plain: dict[str, Glyph] = {}  # By style and token.
        self._small: dict[str, Glyph] = {}
        self._wide: dict[str, Glyph] = {}
        self._tall: dict[str, list[Glyph]] = {}
        tables = {"plain": self.plain, "small": self._small, "wide": self._wide}
        metrics = arrays["metrics"].tolist()
        for (size, key), shape in zip(arrays["names"].tolist(), arrays["shapes"].tolist(), strict=True):
            if size == "tall":
                self._tall.setdefault(key, []).append(Glyph(shape, *metrics[shape]))
            else:
                tables[size][key] = Glyph(shape, *metrics[shape])
        pictures = [*self.pictures, np.full((1, 1), 255, np.uint8)]  # The last is the shape RULE.
        sums = [cv2.integral(picture, sdepth=cv2.CV_32F).ravel() for picture in pictures]
        self._sums, self._starts = np.concatenate(sums), starts_of(map(len, sums[:-1]))
        self._sizes = np.array([picture.shape for picture in pictures])

    def glyph(self, token: str, style: str = "", is_small: bool = False) -> Glyph:
        if not (found := (self._small if is_small else self.plain).get(style + token)):
            raise _lacking(style + token)
        return found

    def function(self, token: str, is_small: bool) -> list[Glyph]:
        return [self.glyph(letter, "\\mathrm", is_small) for letter in token[1:]]

    def tall(self, token: str, height: float) -> Glyph:
        if not (forms := self._tall.get(token)):
            raise _lacking(token)
        return next((form for form in forms if form.height >= height), forms[-1])

    def stretchy(self, token: str) -> Glyph:
        if token not in self._wide:
            raise _lacking(token)
        return self._wide[token]

    def rule(self, length: float, thickness: float) -> tuple[int, float]:
        return RULE, thickness

    def stamp(self, page: np.ndarray, marks: np.ndarray, snap: bool) -> None:
        stamp(page, marks, self._sums, self._starts, self._sizes, snap)


def _lacking(token: str) -> UndrawableError:
    return UndrawableError(f"the typeface has no {token}")


def open_typeface(source: TypefaceSource, files: Mapping[str, Path]) -> Typeface:
    """`files` gives the place of each font that `source` names."""
    code = code_of(fonts.__file__, glyphs.__file__, vocabulary.__file__)
    inputs = [*(files[name] for name in source.files), *code]
    settings = source.model_dump_json(exclude={"share"})
    return Typeface(cached(lambda: glyphs.gather_glyphs(source, files), inputs, settings))

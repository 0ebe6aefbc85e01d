"""All the chance in one picture, which follows from its seed alone."""

import operator
import random
from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np

from glyphwise.processing.drawing.errors import UndrawableError

MAX_PIXELS = 400_000  # Of a formula as it is drawn. Margins and tilt may double that.


def check_size(pixels: float, limit: float = MAX_PIXELS) -> None:
    if pixels > limit:
        raise UndrawableError("its picture is too large")


@cache
def _noise() -> np.ndarray:
    noise = np.random.default_rng(0).standard_normal(3 * MAX_PIXELS, np.float32)
    noise.flags.writeable = False
    return noise


class Dice(random.Random):
    def __init__(self, seed: Sequence[int]) -> None:
        # Python seeds from text by SHA-512, which is the same in every process.
        super().__init__(repr([operator.index(number) for number in seed]))

    @cached_property
    def arrays(self) -> np.random.Generator:
        return np.random.default_rng(self.getrandbits(64))

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def around_zero(self, reach: float) -> float:
        """Return a number within `reach` of zero, and more often near it."""
        return (self.random() - self.random()) * reach if reach else 0.0

    def grain(self, rows: int, columns: int) -> np.ndarray:
        """Return standard normal noise. It is cut from a fixed table, as fresh noise outlasts the drawing."""
        check_size(rows * columns, 2 * MAX_PIXELS)
        start = self.randrange(MAX_PIXELS)
        return _noise()[start : start + rows * columns].reshape(rows, columns)

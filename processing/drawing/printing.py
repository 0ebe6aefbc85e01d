"""Print a formula, as a screen, a printer or a scanner would leave it."""

from collections.abc import Sequence
from itertools import accumulate

import cv2
import numpy as np

from glyphwise.processing.drawing import wear
from glyphwise.processing.drawing.dice import Dice, check_size
from glyphwise.processing.drawing.layout import lay_out
from glyphwise.processing.drawing.marks import ACROSS, BOTTOM, LEFT, RIGHT, TOP, UPWARDS
from glyphwise.processing.drawing.page import Page
from glyphwise.processing.drawing.typeface import Typeface

_EM_PIXELS = ((12, 22), (22, 40))  # Half are from each range.
_MARGIN = 3
_LEAST_SCANNED_EM, _LEAST_BILEVEL_EM = 18, 24
# Shares of the pictures.
_STRETCHED, _SNAPPED, _BLURRED, _CLUTTERED, _SHARPENED = 0.3, 0.3, 0.4, 0.015, 0.15
_SCANNED, _COMPRESSED = 0.17, 0.08


class Press:
    def __init__(self, typefaces: Sequence[Typeface], shares: Sequence[float]) -> None:
        self._typefaces, self._shares = typefaces, list(accumulate(shares))

    def page(self, tokens: list[str], dice: Dice) -> Page:
        typeface = dice.choices(self._typefaces, cum_weights=self._shares)[0]
        em = dice.uniform(*dice.choice(_EM_PIXELS))
        ink = _stamped(lay_out(tokens, typeface, dice), typeface, em, dice)
        if dice.chance(_BLURRED):
            ink = cv2.GaussianBlur(ink, (3, 3), dice.uniform(0.25, 0.1 + em / 38))
        clutter, roll = em * dice.chance(_CLUTTERED), dice.random()
        if roll < _SCANNED and em > _LEAST_SCANNED_EM:
            ink = wear.sheared(ink, dice.gauss(0, 0.012))
            if em > _LEAST_BILEVEL_EM and dice.chance(0.6):
                black = ink * (1 + 0.15 * dice.grain(*ink.shape)) > dice.uniform(45, 110)
                return Page(black * np.uint8(255), tokens, "scanner", clutter)
            return Page(ink, tokens, "camera", clutter)
        if dice.chance(_SHARPENED):  # The ringing of a sharp downscale.
            ink = cv2.addWeighted(ink, 1.6, cv2.blur(ink, (3, 3)), -0.6, 0)
        ink = wear.weighted(ink, dice.uniform(0.55, 1.3), dice.choice((1, 1, dice.uniform(1, 1.5))))
        return Page(ink, tokens, "jpeg" if roll > 1 - _COMPRESSED else "screen", clutter)


def _stamped(marks: np.ndarray, typeface: Typeface, em: float, dice: Dice) -> np.ndarray:
    marks[ACROSS] *= em * (dice.uniform(0.88, 1.15) if dice.chance(_STRETCHED) else 1)
    marks[UPWARDS] *= -em
    marks[ACROSS] -= marks[:, LEFT].min() - _MARGIN - dice.random()
    marks[UPWARDS] -= marks[:, TOP].min() - _MARGIN - dice.random()
    rows, columns = (int(marks[:, side].max()) + _MARGIN + 1 for side in (BOTTOM, RIGHT))
    check_size(rows * columns)
    page = np.zeros((rows, columns), np.uint8)
    typeface.stamp(page, marks, dice.chance(_SNAPPED))
    return page

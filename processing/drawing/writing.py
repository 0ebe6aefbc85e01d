"""Write with a pen: any formula in a synthetic hand, or a real expression with some symbols changed."""

from collections.abc import Mapping

import cv2
import numpy as np

from glyphwise.latex.vocabulary import STYLES
from glyphwise.processing.drawing.corpus import Corpus
from glyphwise.processing.drawing.dice import MAX_PIXELS, Dice, check_size
from glyphwise.processing.drawing.errors import UndrawableError
from glyphwise.processing.drawing.hands import Hand, Handwriting
from glyphwise.processing.drawing.kernels import scribble, trace
from glyphwise.processing.drawing.layout import lay_out
from glyphwise.processing.drawing.marks import ACROSS, BOTTOM, LEFT, RIGHT, SHAPE, TOP, UPWARDS, Glyph
from glyphwise.processing.drawing.page import Page

_LONGEST_SYNTHETIC = 70  # Tokens. People seldom write more.
_UNWRITTEN = {*STYLES, "\\not"}
_SAME_EXTENT = ("0123456789", "acemnorsuvwxz", "bdhkt", "gpqy", "ABCEFGHLMNPRSTVXY")
_TWINS = {symbol: family for family in _SAME_EXTENT for symbol in family}
_SYMBOL_PIXELS = (17, 30)
_SYMBOL_EM, _SYMBOL_UNITS = 0.65, 64  # A typical symbol's size in a layout, and in a file of strokes.
_PHOTOGRAPHED_SYNTHETIC, _PHOTOGRAPHED_REAL = 0.55, 0.25
_MARGIN = 4.0


def synthetic(corpus: Corpus, handwriting: Handwriting, printed: Mapping[str, Glyph], dice: Dice) -> Page:
    """`printed` gives the symbols their proportions."""
    tokens = corpus.formula(dice, _LONGEST_SYNTHETIC)
    if not _UNWRITTEN.isdisjoint(tokens):
        raise UndrawableError("a hand shows no styles, and strikes nothing through")
    marks = lay_out(tokens, Hand(handwriting, printed, dice), dice)
    marks[:, LEFT:] /= _SYMBOL_EM
    return _write(
        tokens, marks, handwriting, dice.uniform(0.02, 0.12), dice.chance(_PHOTOGRAPHED_SYNTHETIC), dice
    )


def rewritten(handwriting: Handwriting, dice: Dice) -> Page:
    """A real expression, some of whose symbols are replaced by other people's, or by other symbols."""
    text, marks = dice.choice(handwriting.expressions)
    tokens, marks, rate = text.split(), marks.copy(), dice.choice((0, 0.3, 0.7))
    written = [handwriting.tokens[int(shape)] for shape in marks[:, SHAPE].tolist()]
    swaps = {}
    for token in dict.fromkeys(tokens):
        # Where the label and the strokes disagree on a symbol, a swap would reach only one of them.
        if token in _TWINS and dice.chance(rate) and tokens.count(token) == written.count(token):
            twin = dice.choice(_TWINS[token])
            swaps[token] = twin if twin in handwriting.samples else token
    for mark, token in zip(marks, written, strict=True):
        if token in swaps or (token in _TWINS and dice.chance(rate / 2)):
            mark[SHAPE], aspect = dice.choice(handwriting.samples[swaps.get(token, token)])
            room = 1.2 * (mark[RIGHT] - mark[LEFT]) + 10
            mark[RIGHT] = mark[LEFT] + min((mark[TOP] - mark[BOTTOM]) / aspect, room)
    shifts = dice.grain(len(marks), 2) * dice.uniform(0, 3)
    marks[ACROSS] += shifts[:, :1]
    marks[UPWARDS] += shifts[:, 1:]
    marks[:, LEFT:] /= _SYMBOL_UNITS
    tokens = [swaps.get(token, token) for token in tokens]
    return _write(tokens, marks, handwriting, dice.uniform(0, 0.1), dice.chance(_PHOTOGRAPHED_REAL), dice)


def _write(
    tokens: list[str], marks: np.ndarray, handwriting: Handwriting, warp: float, on_paper: bool, dice: Dice
) -> Page:
    """Draw marks whose unit is a typical symbol's size."""
    pixels = dice.uniform(*_SYMBOL_PIXELS)
    marks[:, LEFT::2] *= pixels * dice.uniform(0.8, 1.2)  # The hook too.
    marks[UPWARDS] *= -pixels
    check_size(np.ptp(marks[ACROSS]) * np.ptp(marks[UPWARDS]), MAX_PIXELS / 3)
    slant, tilt = dice.gauss(0.03, 0.12), dice.gauss(0, 0.03) * dice.choice((1, 1, 2.2))
    motion = slant, tilt, dice.gauss(0, 0.08) * pixels, dice.uniform(0.2, 1) / pixels
    shades = 255 * (1 - 0.35 * dice.arrays.random(len(marks))) if on_paper else np.full(len(marks), 255.0)
    bends = dice.grain(len(marks), 6) * warp
    lines = trace(marks, handwriting.segments, handwriting.starts, bends, shades, motion)
    radius = pixels * (dice.uniform(0.03, 0.08) if on_paper else dice.uniform(0.015, 0.065))
    ink = scribble(lines, radius, _MARGIN)
    if not on_paper:
        return Page(ink, tokens)
    ink = cv2.GaussianBlur(ink, (5, 5), dice.uniform(0.4, 1.1))
    return Page(ink, tokens, "camera", clutter=1.4 * pixels * dice.chance(0.5))

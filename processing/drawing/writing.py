"""Write with a pen: any formula in a synthetic hand, or a real expression with some symbols changed."""

from collections.abc import Mapping

import cv2
import numpy as np

from glyphwise.processing.drawing import haste, wear
from glyphwise.processing.drawing.corpus import Corpus
from glyphwise.processing.drawing.dice import MAX_PIXELS, Dice, check_size
from glyphwise.processing.drawing.errors import UndrawableError
from glyphwise.processing.drawing.habits import Habits
from glyphwise.processing.drawing.hands import Hand, Handwriting
from glyphwise.processing.drawing.kernels import scribble, trace
from glyphwise.processing.drawing.labels import unstyled
from glyphwise.processing.drawing.layout import lay_out
from glyphwise.processing.drawing.marks import ACROSS, BOTTOM, LEFT, RIGHT, SHAPE, TOP, UPWARDS, Glyph
from glyphwise.processing.drawing.page import Page

_LONGEST_SYNTHETIC = 70  # Tokens. People seldom write more.
_WRITTEN_STYLES = ("\\mathbb", "\\mathcal")
_SAME_EXTENT = ("0123456789", "acemnorsuvwxz", "bdhkt", "gpqy", "ABCEFGHLMNPRSTVXY")
_TWINS = {symbol: family for family in _SAME_EXTENT for symbol in family}
_SYMBOL_PIXELS = (17, 30)
_SYMBOL_EM, _SYMBOL_UNITS = 0.65, 64  # A typical symbol's size in a layout, and in a file of strokes.
_PHOTOGRAPHED_SYNTHETIC, _PHOTOGRAPHED_REAL = 0.25, 0.25
_HURRIED = 0.5  # The share of synthetic hands. These are all photographed.
_EXERCISES = 0.6  # The share of what a hurried hand writes that is not recombined.
_MARGIN = 4.0


def synthetic(corpus: Corpus, handwriting: Handwriting, printed: Mapping[str, Glyph], dice: Dice) -> Page:
    """`printed` gives the symbols their proportions."""
    is_hurried = dice.chance(_HURRIED)
    tokens = corpus.exercise(dice) if is_hurried and dice.chance(_EXERCISES) else corpus.formula(dice)
    if len(tokens) > _LONGEST_SYNTHETIC or "\\not" in tokens:
        raise UndrawableError("a hand writes nothing so long, and strikes nothing through")
    tokens, hand = unstyled(tokens, _WRITTEN_STYLES), Hand(handwriting, printed, dice, is_hurried)
    marks = lay_out(tokens, hand, dice, Habits.cramped(dice) if is_hurried else None)
    marks[:, LEFT:] /= _SYMBOL_EM
    warp, on_paper = dice.uniform(0.02, 0.13), is_hurried or dice.chance(_PHOTOGRAPHED_SYNTHETIC)
    return _write(tokens, marks, handwriting, warp, on_paper, dice)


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
    pixels = dice.uniform(*_SYMBOL_PIXELS) + 3 * on_paper
    marks[:, LEFT::2] *= pixels * dice.uniform(0.8, 1.2)  # The hook too.
    marks[UPWARDS] *= -pixels
    check_size(np.ptp(marks[ACROSS]) * np.ptp(marks[UPWARDS]), MAX_PIXELS / 3)
    slant, tilt = dice.gauss(0.03, 0.12), dice.gauss(0, 0.03) * dice.choice((1, 1, 2.2))
    motion = slant, tilt, dice.gauss(0, 0.08) * pixels, dice.uniform(0.2, 1) / pixels
    shades = 255 * (1 - 0.35 * dice.arrays.random(len(marks))) if on_paper else np.full(len(marks), 255.0)
    bends = dice.grain(len(marks), 6) * warp
    lines = trace(marks, handwriting.segments, handwriting.starts, bends, shades, motion)
    if not on_paper:
        return Page(scribble(lines, pixels * dice.uniform(0.015, 0.065), _MARGIN), tokens)
    shapes = marks[:, SHAPE].astype(int)
    lengths = handwriting.starts[shapes + 1] - handwriting.starts[shapes]
    lines = haste.with_trails(lines, np.repeat(shapes < handwriting.first_traced, lengths), pixels, dice)
    lines = haste.with_pressure(lines, pixels, dice)
    if len(marks) > 3 and dice.chance(0.15):
        lines = haste.with_strays(lines, pixels, dice)
    ink = scribble(lines, pixels * dice.uniform(0.028, 0.068), _MARGIN)
    ink = cv2.GaussianBlur(ink, (5, 5), dice.uniform(0.4, 1.1))
    if len(marks) > 3 and dice.chance(0.25):
        ink = wear.cropped_closely(ink, int(_MARGIN + 0.22 * pixels), dice)
    return Page(ink, tokens, "camera", clutter=1.4 * pixels * dice.chance(0.5))

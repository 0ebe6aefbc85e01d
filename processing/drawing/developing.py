"""From a drawn page to the grey picture that a reader would get, and to the ink that it would find there."""

import cv2
import numpy as np

from glyphwise.ink.errors import PictureError
from glyphwise.ink.lifting import STROKE, stretch
from glyphwise.ink.preparation import Ink, find_ink
from glyphwise.ink.tilt import may_be_tilted
from glyphwise.processing.drawing import paper, wear
from glyphwise.processing.drawing.dice import Dice
from glyphwise.processing.drawing.errors import UndrawableError
from glyphwise.processing.drawing.page import Page

# Shares of the pictures, of which each gets one at most. Only writing is shrunk, as print is drawn small.
_MISHAPS = {"turned": 0.044, "scarred": 0.036, "ruled": 0.05, "shrunk": 0.07, "": 0.8}
_LARGEST_RULED = 40_000  # Pixels
_SHRUNK_GLYPH = (9, 15)
# What may be found, as a multiple of what was drawn.
_GLYPH_RANGE, _AREA_RANGE = (0.6, 1.6), (0.6, 3.0)
_MOST_LOST = 0.5  # Of the formula's length, in glyphs.


def develop(page: Page, is_written: bool, dice: Dice) -> tuple[np.ndarray, Ink]:
    """Return the grey picture and its ink. Raises `UndrawableError` if that no longer fits the label."""
    drawn, ink = _clean_ink(page.ink), page.ink
    if page.clutter:
        ink = wear.cluttered(ink, page.clutter, dice)
    mishap = dice.choices(tuple(_MISHAPS), tuple(_MISHAPS.values()))[0]
    is_ruled = mishap == "ruled" and ink.size < _LARGEST_RULED
    if mishap == "turned":
        ink = wear.turned_and_back(ink, dice)
    elif mishap == "scarred":
        ink = wear.scarred(ink, dice)
    elif is_ruled:
        ink = paper.padded(ink, drawn.glyph, dice.arrays, 0.5, 2, shade=0)
    grey = wear.photographed(ink, dice) if page.medium == "camera" else 255 - ink
    if is_ruled:
        lines = paper.lined(grey.shape, drawn.glyph, dice.arrays, squared=dice.chance(0.7))
        grey = cv2.multiply(grey, lines, scale=1 / 255)
    if page.medium == "jpeg" or (page.medium == "camera" and dice.chance(0.4)):
        grey = wear.compressed(grey, dice)
    scale = 1.0
    if mishap == "shrunk" and is_written:
        scale = dice.uniform(*_SHRUNK_GLYPH) / drawn.glyph
        size = [max(round(side * scale), 1) for side in grey.shape[::-1]]
        grey = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
    if page.medium == "screen" and ink is page.ink and scale == 1 and not may_be_tilted(drawn.pixels):
        return grey, drawn
    return grey, _found_ink(grey, drawn, scale)


def _clean_ink(ink: np.ndarray) -> Ink:
    """What `find_ink` gives for ink alone on white, where there is nothing to lift or to tidy."""
    if (stretched := stretch(ink)) is None:
        raise UndrawableError("its picture is blank")
    return Ink.cropped(stretched)


def _found_ink(grey: np.ndarray, drawn: Ink, scale: float) -> Ink:
    try:
        found = find_ink(grey)
    except PictureError as error:
        raise UndrawableError(str(error)) from error
    if found is None or not is_faithful(found, drawn, scale):
        raise UndrawableError("too much of its ink is lost, or added, in reading its picture")
    return found


def is_faithful(found: Ink, drawn: Ink, scale: float = 1.0) -> bool:
    """Whether `found` could be all of `drawn` at `scale`, and not much else."""
    width = found.pixels.shape[1]
    # Tidying only narrows the ink, so any widening is the enlargement that comes with levelling.
    scale *= max(width / (found.untidied or found).pixels.shape[1], 1)
    area = np.count_nonzero(found.pixels > STROKE) / np.count_nonzero(drawn.pixels > STROKE) / scale**2
    return bool(
        _GLYPH_RANGE[0] < found.glyph / scale / drawn.glyph < _GLYPH_RANGE[1]
        and _AREA_RANGE[0] < area < _AREA_RANGE[1]
        and width / scale > drawn.pixels.shape[1] - _MOST_LOST * drawn.glyph
    )

"""From a grey picture to its formula alone: level, bright on black, and with a known size of glyph."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace

import cv2
import numpy as np

from glyphwise.ink.errors import PictureError
from glyphwise.ink.frames import frames
from glyphwise.ink.lifting import STROKE, grain_level, grain_of, is_noise, lift, marks_above_grain, stretch
from glyphwise.ink.parts import SMALLEST_GLYPH, Box, Parts, bounds, grown
from glyphwise.ink.rules import erase_rules
from glyphwise.ink.sheet import without_desk
from glyphwise.ink.slivers import slivers
from glyphwise.ink.specks import specks, with_pale_terms
from glyphwise.ink.tilt import level_slope, levelled, may_be_tilted

GLYPH_HEIGHT = 20
MAX_FITTED_PIXELS = 16_000_000

_SURVEY_PIXELS = 500_000  # A picture of over twice this size is first looked over at this one.
_AMPLE_GLYPH = 24  # Pixels. More add nothing to a reading.
_PAPER_GRAIN = 12  # Noise that deviates less than this many levels is a blank sheet.
_MANY_PARTS = 1000
_CLEAR_TILT = 1.3


@dataclass(frozen=True)
class Ink:
    """A formula's strokes, cropped, and the height in pixels of a typical glyph among them."""

    pixels: np.ndarray
    glyph: float
    untidied: "Ink | None" = None  # The same with all that was erased around it, in case that was a mistake.

    @classmethod
    def cropped(cls, pixels: np.ndarray) -> "Ink":
        pixels = pixels[bounds(pixels > STROKE, margin=1)]
        return cls(pixels, Parts.of(pixels > STROKE).glyph_height())

    def fitted(self, glyph_height: float, widening: float = 1) -> np.ndarray:
        """Return the pixels, scaled so that a typical glyph is `glyph_height` high."""
        scale = glyph_height / self.glyph
        height, width = self.pixels.shape
        height, width = max(round(height * scale), 1), max(round(width * scale * widening), 1)
        if height * width > MAX_FITTED_PIXELS:
            raise PictureError("the marks are spread too widely to be one formula; crop the picture to it")
        way = cv2.INTER_AREA if scale < 0.8 else cv2.INTER_LINEAR
        return cv2.resize(self.pixels, (width, height), interpolation=way)

    def levelled(self, slope: float) -> "Ink":
        zoom = max(min(_AMPLE_GLYPH / self.glyph, math.sqrt(MAX_FITTED_PIXELS / self.pixels.size)), 1)
        return replace(Ink.cropped(levelled(self.pixels, slope, zoom)), untidied=self.untidied or self)


def find_ink(grey: np.ndarray) -> Ink | None:
    """Return the formula in a grey picture, or None if it is blank. Training and reading both start here."""
    try:
        ink = _zoom_in(grey)
    except PictureError:
        # On a wide sheet the grain can outvote faint ink, or pass for ink where there is none.
        if (marks := marks_above_grain(grey)).any():
            ink = _zoom_in(grey[bounds(marks, margin=8)])
        elif grain_of(grey) > _PAPER_GRAIN:
            raise
        else:
            return None
    if ink is not None and ink.pixels.shape[1] > 3 * ink.glyph and may_be_tilted(ink.pixels):
        slope, gain = level_slope(ink.pixels * (ink.pixels > STROKE))
        if gain > _CLEAR_TILT and max(0.02, 0.4 * ink.glyph / ink.pixels.shape[1]) < abs(slope) < 0.2:
            return ink.levelled(slope)
    return ink


def _zoom_in(grey: np.ndarray) -> Ink | None:
    """Work on as few of a large picture's pixels as its glyphs need."""
    factor = math.ceil(math.sqrt(grey.size / _SURVEY_PIXELS))
    if grey.size > 2 * _SURVEY_PIXELS and factor < min(grey.shape) // 8:
        survey = _reduced(grey, factor)
        found = None
        with suppress(PictureError):  # Small print may pass for noise at this size.
            found = _isolate(survey)
        if found and found[0].glyph >= _AMPLE_GLYPH:
            return found[0]
        if found and found[0].glyph > SMALLEST_GLYPH:
            glyph, box, margin = found[0].glyph, found[1], int(3 * found[0].glyph)
        elif (marks := stretch(lift(survey))) is not None:  # Too small to tell a formula from a line.
            glyph, box, margin = 0, bounds(marks > STROKE // 2), 24
        else:
            glyph, box, margin = 0, np.s_[0 : len(survey), 0 : survey.shape[1]], 1
        rows, columns = (
            np.s_[max(side.start - margin, 0) * factor : (side.stop + margin) * factor] for side in box
        )
        grey = _reduced(grey[rows, columns], int(glyph * factor / _AMPLE_GLYPH))
    found = _isolate(grey)
    return found[0] if found else None


def _reduced(grey: np.ndarray, factor: int) -> np.ndarray:
    if factor <= 1:
        return grey
    height, width = (side // factor for side in grey.shape)
    return cv2.resize(
        grey[: height * factor, : width * factor], (width, height), interpolation=cv2.INTER_AREA
    )


def _isolate(grey: np.ndarray) -> tuple[Ink, Box] | None:
    """Return the formula without what surrounds it, and where it lies."""
    lifted = lift(without_desk(grey))
    if (ink := stretch(lifted)) is None:
        return None
    if is_noise(ink > STROKE):
        # Closely squared paper is as dense a maze as noise is.
        lifted = erase_rules(lifted)
        if (ink := stretch(lifted)) is None or is_noise(ink > STROKE):
            raise PictureError("the picture holds noise, not a formula")
    parts = Parts.of(ink > STROKE)
    if len(parts) > _MANY_PARTS and grain_of(grey) <= _PAPER_GRAIN and not marks_above_grain(grey).any():
        return None  # Under uneven light, grain clumps together and no longer looks like noise.
    whole, borders = (ink, parts), frames(parts)
    cleaned = erase_rules(lifted if borders is None else lifted * ~borders)
    if cleaned is not lifted:
        ink = stretch(cleaned)
    elif not grain_level(lifted):
        ink = with_pale_terms(ink, parts)
    if ink is None:
        return None
    if ink is not whole[0]:
        parts = Parts.of(ink > STROKE)
    kept = ~slivers(parts)
    kept &= ~specks(parts, kept, ink)
    if not kept.all():
        ink = ink * ~(grown(parts.mask(~kept), 2, 2) & ~parts.mask(kept))
    box = bounds(ink > STROKE, margin=1)
    untidied = (
        None if ink is whole[0] else Ink(whole[0][bounds(whole[0] > STROKE, 1)], whole[1].glyph_height())
    )
    return Ink(ink[box], parts.glyph_height(kept), untidied), box

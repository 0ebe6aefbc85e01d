"""Further looks at a formula whose first reading is unsure."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from glyphwise.ink.cells import Cells, cut
from glyphwise.ink.errors import PictureError
from glyphwise.ink.preparation import Ink
from glyphwise.ink.tilt import axis_slope, transformed


@dataclass(frozen=True)
class _Look:
    zoom: float
    shift: tuple[int, int]  # Down and right, against the grid of cells.
    widening: float = 1
    slant: float = 0
    slope: float = 0
    straightened: bool = False  # Along the ink's long axis.
    thinned: bool = False
    untidied: bool = False


# The most useful come first, because looking stops once the looks agree.
_LOOKS = (
    _Look(1.17, (8, 8), untidied=True),
    _Look(0.85, (4, 12), straightened=True),
    _Look(1.12, (12, 3), widening=0.8, thinned=True),
    _Look(0.92, (3, 7), widening=1.25),
    _Look(1.42, (6, 6), thinned=True),
    _Look(1, (11, 0), slant=-0.15, untidied=True),
    _Look(1.04, (0, 10), slope=0.05),
    _Look(0.96, (7, 13), slope=-0.05, thinned=True),
    _Look(1.05, (5, 2), slant=0.18, straightened=True),
    _Look(0.68, (10, 5)),
    _Look(1.7, (2, 9)),
)
_THIN = np.rint(np.arange(256) ** 2 / 255).astype(np.uint8)


def further_looks(ink: Ink, glyph_height: float, most_cells: int) -> Iterator[Cells]:
    """Yield the formula at other scales, slants and tilts, leaving out the looks with over `most_cells`."""
    for look in _LOOKS:
        source = (look.untidied and ink.untidied) or ink
        try:
            cells = cut(
                _apply(look, source.fitted(glyph_height * look.zoom, look.widening), glyph_height), look.shift
            )
        except PictureError:  # Enlarged past a limit.
            continue
        if 0 < len(cells) <= most_cells:
            yield cells


def _apply(look: _Look, pixels: np.ndarray, glyph_height: float) -> np.ndarray:
    slope = look.slope
    if look.straightened and pixels.shape[1] > 4 * glyph_height:
        slope = float(np.clip(axis_slope(pixels), -0.18, 0.18))
    if slope or look.slant:
        pixels = transformed(pixels, np.array([[1, slope + look.slant], [-slope, 1]]))
    return cv2.LUT(pixels, _THIN) if look.thinned else pixels

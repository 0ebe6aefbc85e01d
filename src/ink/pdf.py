"""Draw a part of a PDF's page."""

import math
import os
import threading
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import IO, Any

import numpy as np

from glyphwise.ink.errors import PictureError

_DOTS_PER_INCH = 300
_MAX_AREA, _MAX_SIDE = 16_000_000, 16_000  # Pixels. A larger region is drawn more coarsely.
_OVERHANG = 1.0  # Points. Viewers round a page's size.
_PDFIUM = threading.Lock()  # PDFium is not thread-safe, even across documents.


@dataclass(frozen=True)
class PdfRegion:
    """A part of a PDF, which can be read like a picture.

    Args:
        source: The PDF's path, its bytes or an open file.
        page: Counted from 1. A PDF of one page needs none.
        box: Left, top, right and bottom, in points (1/72 inch) from the top left corner of the page as a
            viewer shows it. The default is the whole page.
    """

    source: str | os.PathLike[str] | bytes | IO[bytes] = field(repr=False)
    page: int | None = None
    box: Sequence[float] | None = None

    def __post_init__(self) -> None:
        if self.page is not None and not (isinstance(self.page, Integral) and self.page >= 1):
            raise PictureError(f"`page` is {self.page!r}; pass a whole number of at least 1")
        if self.box is not None:
            check_box(self.box)


def check_box(box: Any) -> None:
    is_four = hasattr(box, "__len__") and len(box) == 4
    if not (is_four and all(isinstance(edge, Real) and math.isfinite(edge) for edge in box)):
        raise PictureError("the box must be four numbers: left, top, right and bottom")
    if box[0] >= box[2] or box[1] >= box[3]:
        raise PictureError(
            "the box is empty; give left, top, right and bottom, from the page's top left corner"
        )


def draw_pdf(file: IO[bytes], page: int | None = None, box: Sequence[float] | None = None) -> np.ndarray:
    """Return a region, as `PdfRegion` defines it, as `(height, width, 3)` bytes."""
    import pypdfium2

    with _PDFIUM:
        try:
            with closing(pypdfium2.PdfDocument(file)) as document:
                return _draw(document[_index(page, len(document))], box)
        except pypdfium2.PdfiumError as error:
            if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
                raise PictureError("the PDF is encrypted; save a copy without its password") from error
            raise PictureError("the PDF is damaged or cut short") from error


def _index(page: int | None, count: int) -> int:
    if page is None and count > 1:
        raise PictureError(f"the PDF has {count:,} pages; choose one with --page, or PdfRegion in Python")
    if page is not None and page > count:
        raise PictureError(f"there is no page {page}; the PDF has {count:,}")
    return int(page or 1) - 1


def _draw(page: Any, box: Sequence[float] | None) -> np.ndarray:
    width, height = page.get_size()  # Of the crop box, once the page is rotated.
    left, top, right, bottom = (0, 0, width, height) if box is None else map(float, box)
    if min(left, top, width - right, height - bottom) < -_OVERHANG or left >= width or top >= height:
        raise PictureError(f"the box goes off the page, which is {width:.0f} x {height:.0f} points")
    sides = right - left, bottom - top
    scale = min(_DOTS_PER_INCH / 72, math.sqrt(_MAX_AREA / math.prod(sides)), _MAX_SIDE / max(sides))
    if min(sides) * scale < 3:
        raise PictureError("the box is too small to hold a formula; its unit is the point, 1/72 inch")
    crop = [max(margin, 0) for margin in (left, height - bottom, width - right, top)]
    for paper in (255, 0):  # A formula made for a dark slide is white, on no background.
        with closing(
            page.render(scale, crop=crop, fill_color=(paper, paper, paper, 255), rev_byteorder=True)
        ) as bitmap:
            pixels = np.array(bitmap.to_numpy()[..., :3])
        if pixels.min() != pixels.max():
            break
    return pixels

"""Open whatever a caller hands over as one upright picture, grey or in colour."""

import io
import json
import os
import stat
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, UnidentifiedImageError

from glyphwise.ink.errors import PictureError
from glyphwise.ink.grey import shrink_while_decoding, to_bytes, upright
from glyphwise.ink.inkml import strokes_of_inkml
from glyphwise.ink.pdf import PdfRegion, draw_pdf
from glyphwise.ink.strokes import MAX_STROKE_BYTES, draw_strokes, strokes_of, strokes_of_json

Picture: TypeAlias = (
    str | os.PathLike[str] | bytes | IO[bytes] | Image.Image | ArrayLike | Mapping[str, Any] | PdfRegion
)

MAX_PIXELS = 80_000_000
# Only raster formats: Pillow would hand PostScript to an outside program.
FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "AVIF", "PPM")
SUFFIXES = frozenset(
    {
        ".png",
        ".jpg",
        ".jpeg",
        ".jfif",
        ".bmp",
        ".gif",
        ".tif",
        ".tiff",
        ".webp",
        ".avif",
        ".pbm",
        ".pgm",
        ".ppm",
    }
)
_PDF_MARK = b"%PDF-"


def describe(picture: Picture) -> str:
    """Return a name for `picture` in an error message."""
    if isinstance(picture, PdfRegion):
        return describe(picture.source) + (f", page {picture.page}" if picture.page else "")
    if isinstance(picture, str | os.PathLike):
        name = os.fspath(picture)
        return name if len(name) <= 300 else name[:300] + "..."
    return str(getattr(picture, "filename", "") or f"the {type(picture).__name__} input")


def load_grey(picture: Picture) -> np.ndarray:
    """Return a path, a file or its bytes, an image, an array, strokes or a PDF's region as grey bytes."""
    return _load(picture, "L")


def load_colour(picture: Picture) -> np.ndarray:
    """Return whatever `load_grey` takes as RGB bytes, `(height, width, 3)`."""
    return _load(picture, "RGB")


def _load(picture: Picture, mode: str) -> np.ndarray:
    try:
        with ExitStack() as opened:
            image = _image(picture, opened, mode)
            _check_size(*image.size)
            return upright(image, mode)
    except PictureError:
        raise
    except Image.DecompressionBombError as error:
        raise PictureError(f"the picture is over the limit of {MAX_PIXELS:,} pixels") from error
    except Exception as error:  # Pillow's decoders report damage with many types of exception.
        cause = getattr(error, "strerror", None) or f"the picture is damaged or cut short ({error})"
        raise PictureError(cause[0].lower() + cause[1:]) from error


def _image(picture: Any, opened: ExitStack, mode: str) -> Image.Image:
    if isinstance(picture, Image.Image):
        return picture
    if isinstance(picture, Mapping):
        return Image.fromarray(draw_strokes(strokes_of(picture)))
    if isinstance(picture, PdfRegion):
        file = _file(picture.source, opened)
        if file is None or _PDF_MARK not in _head(file):
            raise PictureError("not a PDF, so it has no page or box")
        return Image.fromarray(draw_pdf(file, picture.page, picture.box))
    file = _file(picture, opened)
    return _from_array(picture) if file is None else _open(file, mode)


def _file(source: Any, opened: ExitStack) -> IO[bytes] | None:
    """Return a path, bytes or a file as a file that can be read more than once, and anything else as None."""
    if isinstance(source, str | os.PathLike):
        source = opened.enter_context(_open_file(source))
    elif isinstance(source, bytes | bytearray | memoryview):
        return io.BytesIO(source)
    elif isinstance(source, io.TextIOBase):
        raise PictureError('the file is open as text; open it with "rb"')
    elif not hasattr(source, "read"):
        return None
    try:
        source.seek(0)
    except (AttributeError, OSError):
        return io.BytesIO(source.read())
    return source


def _head(file: IO[bytes]) -> bytes:
    file.seek(0)
    head = file.read(1024)
    file.seek(0)
    return head


def _open_file(path: str | os.PathLike[str]) -> IO[bytes]:
    if os.fspath(path).startswith(("http://", "https://", "data:")):
        raise PictureError("this is a URL; save the picture and pass its path")
    if stat.S_ISDIR(Path(path).stat().st_mode):
        raise PictureError("this is a folder, not a picture")
    return Path(path).open("rb")


def _open(file: IO[bytes], mode: str) -> Image.Image:
    try:
        image = Image.open(file, formats=FORMATS)
    except UnidentifiedImageError:
        return Image.fromarray(_draw(file))
    _check_size(*image.size)
    shrink_while_decoding(image, mode)
    return image


def _draw(file: IO[bytes]) -> np.ndarray:
    """Draw a file that holds no pixels. Its content tells its kind, since bytes and pipes have no name."""
    if not (head := _head(file)):
        raise PictureError("the file is empty")
    if _PDF_MARK in head:
        return draw_pdf(file)
    first = head.decode(json.detect_encoding(head), "ignore").lstrip()[:1]
    if first not in ("<", "{", "["):
        raise PictureError(f"not a picture in a supported format ({', '.join(FORMATS)}, PDF, InkML, JSON)")
    if len(data := file.read(MAX_STROKE_BYTES + 1)) > MAX_STROKE_BYTES:
        raise PictureError(
            f"not a picture, and over the limit of {MAX_STROKE_BYTES >> 20} MiB for pen strokes"
        )
    return draw_strokes(strokes_of_inkml(data) if first == "<" else strokes_of_json(data))


def _check_size(width: int, height: int) -> None:
    if not width * height:
        raise PictureError("the picture has no pixels")
    if width * height > MAX_PIXELS:
        raise PictureError(f"{width:,} x {height:,} pixels is over the limit of {MAX_PIXELS:,}; crop it")


def _from_array(picture: ArrayLike) -> Image.Image:
    array = np.asarray(picture) if hasattr(picture, "__array__") else None
    if array is None or array.dtype.kind not in "buif":
        raise PictureError("expected a path, a file's bytes, a PIL image or an array of numbers")
    if array.ndim == 3 and array.shape[2] > 4 >= array.shape[0]:
        array = np.moveaxis(array, 0, 2)
    if array.ndim != 2 and not (array.ndim == 3 and 1 <= array.shape[2] <= 4):
        raise PictureError(f"shape {array.shape} is not (height, width), with or without 1 to 4 channels")
    _check_size(array.shape[1], array.shape[0])
    return Image.fromarray(to_bytes(array[..., 0] if array.shape[2:] == (1,) else array))

"""Open whatever a caller hands over as one grey, upright picture."""

import io
import os
import stat
from contextlib import ExitStack
from pathlib import Path
from typing import IO, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, UnidentifiedImageError

from glyphwise.ink.errors import PictureError
from glyphwise.ink.grey import shrink_while_decoding, to_bytes, upright_grey

Picture: TypeAlias = str | os.PathLike[str] | bytes | IO[bytes] | Image.Image | ArrayLike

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


def describe(picture: Picture) -> str:
    """Return a name for `picture` in an error message."""
    if isinstance(picture, str | os.PathLike):
        name = os.fspath(picture)
        return name if len(name) <= 300 else name[:300] + "..."
    return str(getattr(picture, "filename", "") or f"the {type(picture).__name__} input")


def load_grey(picture: Picture) -> np.ndarray:
    """Return a path, a file or its bytes, a PIL image or an array as `(height, width)` bytes."""
    try:
        with ExitStack() as opened:
            if isinstance(picture, str | os.PathLike):
                picture = _open(opened.enter_context(_open_file(picture)))
            elif isinstance(picture, bytes | bytearray | memoryview):
                picture = _open(io.BytesIO(picture))
            elif hasattr(picture, "read"):
                picture = _open(cast(IO[bytes], picture))
            elif not isinstance(picture, Image.Image):
                picture = _from_array(picture)
            _check_size(*picture.size)
            return upright_grey(picture)
    except PictureError:
        raise
    except Image.DecompressionBombError as error:
        raise PictureError(f"the picture is over the limit of {MAX_PIXELS:,} pixels") from error
    except Exception as error:  # Pillow's decoders report damage with many types of exception.
        cause = getattr(error, "strerror", None) or f"the picture is damaged or cut short ({error})"
        raise PictureError(cause[0].lower() + cause[1:]) from error


def _open_file(path: str | os.PathLike[str]) -> IO[bytes]:
    if os.fspath(path).startswith(("http://", "https://", "data:")):
        raise PictureError("this is a URL; save the picture and pass its path")
    if stat.S_ISDIR(Path(path).stat().st_mode):
        raise PictureError("this is a folder, not a picture")
    return Path(path).open("rb")


def _open(file: IO[bytes]) -> Image.Image:
    try:
        image = Image.open(file, formats=FORMATS)
    except UnidentifiedImageError as error:
        if file.seekable() and not file.seek(0, os.SEEK_END):
            raise PictureError("the file is empty") from error
        raise PictureError(f"not a picture in a supported format ({', '.join(FORMATS)})") from error
    _check_size(*image.size)
    shrink_while_decoding(image)
    return image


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

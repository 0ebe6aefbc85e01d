"""Open whatever a caller hands over as one grey, upright picture."""

import io
import math
import os
import stat
from contextlib import ExitStack
from pathlib import Path
from typing import IO, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

Picture: TypeAlias = str | os.PathLike[str] | bytes | IO[bytes] | Image.Image | ArrayLike

MAX_PIXELS = 80_000_000
WORKING_PIXELS = 16_000_000  # Larger pictures are reduced by a whole factor, to bound time and memory.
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


class PictureError(ValueError):
    """A picture that cannot be read. The message gives the cause."""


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
            return _upright_grey(picture)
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
    if (factor := _reduction(image)) > 1:  # A JPEG can be decoded at the smaller size.
        image.draft("L", (image.width // factor, image.height // factor))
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
    return Image.fromarray(_to_bytes(array[..., 0] if array.shape[2:] == (1,) else array))


def _to_bytes(array: np.ndarray) -> np.ndarray:
    """Scale to 0-255. Only the values tell whether white is 1, 255 or more."""
    low, high = min(float(array.min()), 0.0), float(array.max())
    if not np.isfinite(high - low):
        raise PictureError("the picture holds NaN or infinite values")
    # Resampling and normalising push a picture of 0 to 1 somewhat past 1.
    white = max(high, 1.0 if high < 4 else 255.0)
    if array.dtype == np.uint8 and white == 255:
        return array
    return np.rint((array.astype(np.float32) - low) * (255 / (white - low))).astype(np.uint8)


def _to_grey(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # Pillow's conversion clips these to 255.
        return Image.fromarray(_to_bytes(np.asarray(image)))
    if image.mode == "LAB":
        return image.getchannel("L")
    if not image.has_transparency_data:
        return _without_colour(image)
    image = image if image.mode == "RGBA" else image.convert("RGBA")
    grey, alpha = _without_colour(image), image.getchannel("A")
    if alpha.getextrema() == (255, 255):  # As in most screenshots.
        return grey
    return Image.composite(grey, Image.new("L", image.size, _paper_shade(grey, alpha)), alpha)


def _without_colour(image: Image.Image) -> Image.Image:
    """Return the brightness or, where ink and paper are equally bright, the channel that tells them apart."""

    def contrast(channel: Image.Image) -> int:
        return int(np.ptp(channel.getextrema()))

    grey = image.convert("L")
    if image.mode == "L" or contrast(grey) >= 32:
        return grey
    best = max(image.convert("RGB").split(), key=contrast)
    return best if contrast(best) >= 64 else grey


def _upright_grey(image: Image.Image) -> np.ndarray:
    _check_size(*image.size)
    image.load()  # `getexif` would swallow the error of a damaged PNG.
    grey = _to_grey(image)
    if (factor := _reduction(grey)) > 1:
        grey = grey.reduce(factor)
    # Turning the grey copy is cheaper than turning the original. It gets the orientation and no other tag.
    grey.info = {}
    grey.getexif()[ExifTags.Base.Orientation] = image.getexif().get(ExifTags.Base.Orientation, 1)
    ImageOps.exif_transpose(grey, in_place=True)
    return np.asarray(grey)


def _reduction(image: Image.Image) -> int:
    return math.ceil(math.sqrt(image.width * image.height / WORKING_PIXELS))


def _paper_shade(grey: Image.Image, alpha: Image.Image) -> int:
    """Choose what lies behind the transparent parts, so that the ink shows and no edge appears."""
    peak = np.asarray(alpha).max()
    solid = alpha.point(lambda value: 255 * (2 * value > peak))
    if not (box := solid.getbbox()):
        return 255
    counts = np.array(grey.histogram(solid))
    shades, median = np.flatnonzero(counts), int(np.searchsorted(counts.cumsum(), counts.sum() / 2))
    is_sheet = counts.sum() > 0.6 * (box[2] - box[0]) * (box[3] - box[1]) and np.ptp(shades) > 32
    if is_sheet:  # The picture brings its own paper, with transparent corners or a shadow around it.
        return median
    return 255 if median < 160 else 0

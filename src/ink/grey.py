"""From an image of any mode to upright bytes: one grey channel, or RGB."""

import math
from functools import reduce

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps

from glyphwise.ink.errors import PictureError

WORKING_PIXELS = 16_000_000  # Larger pictures are reduced by a whole factor, to bound time and memory.
_COLOUR_PIXELS = (
    9_000_000  # Over the size of a 4K screen, a picture is a photo and only its brightness is used.
)


def shrink_while_decoding(image: Image.Image, mode: str) -> None:
    """Ask a JPEG that is not loaded yet for no more pixels than will be used."""
    if image.width * image.height > _COLOUR_PIXELS:
        factor = _reduction(image)
        image.draft(mode, (image.width // factor, image.height // factor))


def to_bytes(array: np.ndarray) -> np.ndarray:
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
        return Image.fromarray(to_bytes(np.asarray(image)))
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
    """Return the brightness, with colours moved away from the paper's shade so that yellow ink shows too."""

    def contrast(channel: Image.Image) -> int:
        return int(np.ptp(channel.getextrema()))

    grey = image if image.mode == "L" else image.convert("L")
    if image.mode in ("L", "1") or image.width * image.height > _COLOUR_PIXELS:
        return grey
    channels, light = image.convert("RGB").split(), np.asarray(grey)
    farthest = reduce(
        np.minimum if np.median(light[::4, ::4]) > 100 else np.maximum, map(np.asarray, channels)
    )
    grey = Image.fromarray(cv2.addWeighted(light, 0.65, farthest, 0.35, 0))
    if contrast(grey) >= 32:
        return grey
    best = max(channels, key=contrast)  # Ink and paper may differ in nothing but hue.
    return best if contrast(best) >= 64 else grey


def _to_colour(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        return _to_grey(image).convert("RGB")
    if not image.has_transparency_data:
        return image.convert("RGB")
    image = image.convert("RGBA")
    alpha = image.getchannel("A")
    paper = Image.new("RGB", image.size, (_paper_shade(_without_colour(image), alpha),) * 3)
    return Image.composite(image.convert("RGB"), paper, alpha)


def upright(image: Image.Image, mode: str) -> np.ndarray:
    """Return the pixels in the mode `L` or `RGB`, on opaque paper and turned as the EXIF data says."""
    image.load()  # `getexif` would swallow the error of a damaged PNG.
    flat = _to_grey(image) if mode == "L" else _to_colour(image)
    if (factor := _reduction(flat)) > 1:
        flat = flat.reduce(factor)
    if (orientation := image.getexif().get(ExifTags.Base.Orientation, 1)) != 1:
        # Turning a small copy is cheaper than turning the original. It gets no tag but the orientation.
        flat = flat.copy()
        flat.info = {}
        flat.getexif()[ExifTags.Base.Orientation] = orientation
        ImageOps.exif_transpose(flat, in_place=True)
    return np.asarray(flat)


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

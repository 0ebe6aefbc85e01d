"""Random changes to training pictures."""

import math
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import cv2
import numpy as np
from numpy.random import Generator

from glyphwise.ink.lifting import lift, pen_width

__all__ = ["Augmentations"]

_ZOOM = 0.1
_GRID_CELLS, _GRID_LIMIT = 8, 0.5
_DEGREES = 3
_PROPORTIONS, _SLANT = 1.2, 0.2
_PEN = 0.2  # Pen widths, on each side of a stroke.
_SHARPEN = np.array([[0, -1, 0], [-1, 5, -1], [0, -1, 0]], np.float32)


@dataclass(frozen=True)
class Augmentations:
    """The probability of each change. Those that are drawn apply in the order of the fields.

    Args:
        pen: Strokes up to 40% thinner or thicker. Hairlines are never thinned.
        closing: Fills gaps of up to two pixels in the ink.
        median_blur: Over 3 by 3 pixels.
        sharpening: Subtracts 20 to 50% of the Laplacian.
        clahe: Equalises contrast in 8 by 8 tiles.
        binarisation: An adaptive Gaussian threshold, with block 101 and constant 3.
        flips: Mirrors left to right, top to bottom or both.
        stretch: Changes proportions by up to 20% and slants by up to 11°. The picture shrinks to fit, and
            paper fills the rest.
        rotation: By up to 3°. The picture shrinks to fit.
        zoom: By up to 10%, about the centre.
        grid_distortion: Each of 8 columns and 8 rows shows up to 50% more or less of the picture.
        border: What fills the space that the last three leave: black, or the picture's own paper.

    Example:
        >>> change = Augmentations(zoom=0.3, grid_distortion=0.3).draw(seed=21)
        >>> change(np.zeros((128, 256, 3), np.uint8)).shape
        (128, 256, 3)
    """

    pen: float = 0.0
    closing: float = 0.0
    median_blur: float = 0.0
    sharpening: float = 0.0
    clahe: float = 0.0
    binarisation: float = 0.0
    flips: float = 0.0
    stretch: float = 0.0
    rotation: float = 0.0
    zoom: float = 0.0
    grid_distortion: float = 0.0
    border: Literal["black", "paper"] = "black"

    def __post_init__(self) -> None:
        for name in _changes(self.border):
            value = getattr(self, name)
            if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1:
                raise ValueError(f"the augmentation `{name}` is {value!r}; give a probability from 0 to 1")
        if self.border not in ("black", "paper"):
            raise ValueError(f"the augmentations' `border` is {self.border!r}; choose black or paper")

    def draw(self, seed: int | Sequence[int]) -> Callable[[np.ndarray], np.ndarray]:
        """Return one fixed change for uint8 pictures, `(height, width)` or `(height, width, 3)`.

        It keeps their shape. Distances are shares of the height and width, so pictures of any size move
        alike. The angles of `stretch` and `rotation` are true ones, whatever the proportions.
        """
        return partial(self._apply, seed)

    def _apply(self, seed: int | Sequence[int], picture: np.ndarray) -> np.ndarray:
        for name, change in _changes(self.border).items():
            if probability := getattr(self, name):
                # A stream for each name, so that switching one change on does not alter the others.
                stream = np.random.SeedSequence(seed, spawn_key=[zlib.crc32(name.encode())])
                random = np.random.default_rng(stream)
                if random.random() < probability:
                    picture = change(picture, random)
        return picture


def _changes(border: str) -> dict[str, Callable[[np.ndarray, Generator], np.ndarray]]:
    return {
        "pen": _pen,
        "closing": _closing,
        "median_blur": lambda picture, _: cv2.medianBlur(picture, 3),
        "sharpening": _sharpening,
        "clahe": _clahe,
        "binarisation": _binarisation,
        "flips": lambda picture, random: cv2.flip(picture, int(random.integers(-1, 2))),
        "stretch": _stretch,
        "rotation": partial(_rotation, border=border),
        "zoom": partial(_zoom, border=border),
        "grid_distortion": partial(_grid_distortion, border=border),
    }


def _pen(picture: np.ndarray, random: Generator) -> np.ndarray:
    strokes, is_dark = _find_strokes(picture)
    pixels = random.uniform(-_PEN, _PEN) * pen_width(strokes)
    reach = int(abs(pixels)) + 1
    tip = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * reach + 1, 2 * reach + 1))
    bright = ~picture if is_dark else picture
    if pixels > 0:
        changed: np.ndarray = cv2.dilate(bright, tip)
    else:
        # The top hat is what erosion would remove without a trace, so that is put back.
        changed = cv2.add(cv2.erode(bright, tip), cv2.morphologyEx(bright, cv2.MORPH_TOPHAT, tip))
    return _blend(picture, ~changed if is_dark else changed, abs(pixels) / reach)


def _closing(picture: np.ndarray, _: Generator) -> np.ndarray:
    # Closing the paper instead of the ink would erase thin strokes.
    is_dark = _find_strokes(picture)[1]
    return cv2.morphologyEx(
        picture, cv2.MORPH_OPEN if is_dark else cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8)
    )


def _sharpening(picture: np.ndarray, random: Generator) -> np.ndarray:
    return _blend(picture, cv2.filter2D(picture, -1, _SHARPEN), random.uniform(0.2, 0.5))


def _clahe(picture: np.ndarray, _: Generator) -> np.ndarray:
    equalise = cv2.createCLAHE(clipLimit=2, tileGridSize=(8, 8)).apply
    if picture.ndim == 2:
        return equalise(picture)
    light, *colours = cv2.split(cv2.cvtColor(picture, cv2.COLOR_RGB2YCrCb))
    return cv2.cvtColor(cv2.merge([equalise(light), *colours]), cv2.COLOR_YCrCb2RGB)


def _binarisation(picture: np.ndarray, _: Generator) -> np.ndarray:
    grey = _grey(picture)
    binary = cv2.adaptiveThreshold(grey, 255, cv2.ADAPTIVE_THRESH_GAUSSIAN_C, cv2.THRESH_BINARY, 101, 3)
    return binary if picture.ndim == 2 else cv2.cvtColor(binary, cv2.COLOR_GRAY2RGB)


def _stretch(picture: np.ndarray, random: Generator) -> np.ndarray:
    linear = np.array([[_PROPORTIONS ** random.uniform(-1, 1), random.uniform(-_SLANT, _SLANT)], [0, 1]])
    return _warp(picture, _fitted(linear, picture), "paper")


def _rotation(picture: np.ndarray, random: Generator, border: str) -> np.ndarray:
    angle = math.radians(random.uniform(-_DEGREES, _DEGREES))
    linear = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
    return _warp(picture, _fitted(linear, picture), border)


def _zoom(picture: np.ndarray, random: Generator, border: str) -> np.ndarray:
    return _warp(picture, np.eye(2) * (1 + random.uniform(-_ZOOM, _ZOOM)), border)


def _grid_distortion(picture: np.ndarray, random: Generator, border: str) -> np.ndarray:
    def sources(size: int) -> np.ndarray:
        """Return the row or column that each row or column shows."""
        edges = np.cumsum([0, *(1 + random.uniform(-_GRID_LIMIT, _GRID_LIMIT, _GRID_CELLS))]) / _GRID_CELLS
        shares = np.interp((np.arange(size) + 0.5) / size, np.linspace(0, 1, _GRID_CELLS + 1), edges)
        return (shares * size).astype(int)

    height, width = picture.shape[:2]
    rows, columns = sources(height), sources(width)
    changed = picture.take(rows, 0, mode="clip").take(columns, 1, mode="clip")
    changed[rows >= height] = changed[:, columns >= width] = _fill(picture, border)
    return changed


def _fitted(linear: np.ndarray, picture: np.ndarray) -> np.ndarray:
    """Scale a map about the centre so that the picture's corners stay inside it."""
    size = np.array(picture.shape[1::-1])
    return linear / (np.abs(linear) @ size / size).max()


def _warp(picture: np.ndarray, linear: np.ndarray, border: str) -> np.ndarray:
    height, width = picture.shape[:2]
    centre = np.array([width - 1, height - 1]) / 2
    matrix = np.column_stack([linear, centre - linear @ centre])
    return cv2.warpAffine(picture, matrix, (width, height), borderValue=_fill(picture, border))


def _fill(picture: np.ndarray, border: str) -> list[float]:
    """Return a level for each channel. Most of a picture is paper, so that is its median."""
    return [0] if border == "black" else np.median(np.atleast_3d(picture)[::2, ::2], (0, 1)).tolist()


def _find_strokes(picture: np.ndarray) -> tuple[np.ndarray, bool]:
    """Return a mask of the strokes, and whether they are darker than the paper."""
    grey = _grey(picture)
    ink = lift(grey)
    strokes = ink > ink.max() // 2
    return strokes, cv2.mean(grey, strokes.view(np.uint8))[0] < cv2.mean(grey)[0]


def _grey(picture: np.ndarray) -> np.ndarray:
    return picture if picture.ndim == 2 else cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)


def _blend(before: np.ndarray, after: np.ndarray, share: float) -> np.ndarray:
    return cv2.addWeighted(before, 1 - share, after, share, 0)

"""The connected parts of a mask, and the size of glyph that they suggest."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import ArrayLike

Box = tuple[slice, slice]

SMALLEST_GLYPH = 5


@dataclass(frozen=True)
class Parts:
    """From `left` on, each field has an entry for every part. `right` and `bottom` lie just outside it."""

    labels: np.ndarray  # For every pixel: 0, or its part's index + 1.
    pixels: np.ndarray  # The flat index of each pixel of the mask,
    owners: np.ndarray  # and the index of its part.
    left: np.ndarray
    top: np.ndarray
    right: np.ndarray
    bottom: np.ndarray
    width: np.ndarray
    height: np.ndarray
    area: np.ndarray

    @classmethod
    def of(cls, mask: np.ndarray) -> Self:
        # OpenCV's own statistics visit every pixel, which takes several times as long as these few do.
        count, labels = cv2.connectedComponents(mask.view(np.uint8))
        pixels = np.flatnonzero(mask.view(bool))
        owners = labels.take(pixels).astype(np.intp) - 1
        rows = pixels // mask.shape[1]
        columns = pixels - rows * mask.shape[1]
        (left, top), (right, bottom) = np.full((2, count - 1), mask.size), np.zeros((2, count - 1), int)
        for low, high, places in ((left, right, columns), (top, bottom, rows)):
            np.minimum.at(low, owners, places)
            np.maximum.at(high, owners, places + 1)
        return cls(
            labels, pixels, owners, left, top, right, bottom, right - left, bottom - top, np.bincount(owners)
        )

    def __len__(self) -> int:
        return len(self.area)

    def mask(self, chosen: np.ndarray) -> np.ndarray:
        """Return the pixels of the parts for which `chosen` is true."""
        mask = np.zeros(self.labels.shape, bool)
        mask.put(self.pixels[chosen[self.owners]], True)
        return mask

    def area_in(self, mask: np.ndarray) -> np.ndarray:
        return np.bincount(self.owners[mask.take(self.pixels)], minlength=len(self))

    def touched_by(self, mask: np.ndarray) -> np.ndarray:
        return self.area_in(mask) > 0

    def at_edge(self) -> np.ndarray:
        height, width = self.labels.shape
        return (self.left == 0) | (self.top == 0) | (self.right == width) | (self.bottom == height)

    def glyph_height(self, chosen: np.ndarray | slice = np.s_[:]) -> int:
        """A weighted median of the heights, in which dots, bars and tall brackets count for little."""
        order = np.argsort(self.height[chosen])
        widths, heights, areas = (values[chosen][order] for values in (self.width, self.height, self.area))
        if ((widths > 4 * heights) & (areas > 0.6 * widths * heights)).all():
            typical = (
                0.8 * widths.max()
            )  # Nothing but bars, as in a lone "=", whose height is only the pen's.
        else:
            weight = np.minimum(heights, 1.5 * widths).cumsum()
            typical = heights[np.searchsorted(weight, 0.45 * weight[-1])]
        return max(int(typical), SMALLEST_GLYPH)


def bounds(mask: np.ndarray, margin: int = 0) -> Box:
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    return np.s_[max(top - margin, 0) : top + height + margin, max(left - margin, 0) : left + width + margin]


def grown(mask: np.ndarray, down: int, across: int) -> np.ndarray:
    """Return `mask` with every pixel spread by so many rows and columns, both ways."""
    down, across = min(down, mask.shape[0]), min(across, mask.shape[1])
    return cv2.dilate(mask.view(np.uint8), np.ones((2 * down + 1, 2 * across + 1), np.uint8)).view(bool)


def runs(flags: ArrayLike) -> np.ndarray:
    """Return the start and end of each run of true values, `(runs, 2)`."""
    padded = np.concatenate(([False], flags, [False]))
    return np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2)

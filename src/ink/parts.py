"""The connected parts of a mask, and the size of glyph that they suggest."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

Box = tuple[slice, slice]

SMALLEST_GLYPH = 5


@dataclass(frozen=True)
class Parts:
    """Each field but `labels` has an entry for every part. `right` and `bottom` lie just outside it."""

    labels: np.ndarray  # For every pixel: 0, or its part's index + 1.
    left: np.ndarray
    top: np.ndarray
    right: np.ndarray
    bottom: np.ndarray
    width: np.ndarray
    height: np.ndarray
    area: np.ndarray

    @classmethod
    def of(cls, mask: np.ndarray) -> Self:
        _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
        left, top, width, height, area = stats[1:].T
        return cls(labels, left, top, left + width, top + height, width, height, area)

    def __len__(self) -> int:
        return len(self.area)

    def mask(self, chosen: np.ndarray) -> np.ndarray:
        """Return the pixels of the parts for which `chosen` is true."""
        return np.concatenate([[False], chosen]).take(self.labels)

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
    return cv2.dilate(mask.view(np.uint8), np.ones((2 * down + 1, 2 * across + 1), np.uint8)).view(bool)


def runs(flags: np.ndarray) -> np.ndarray:
    """Return the start and end of each run of true values, `(runs, 2)`."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)

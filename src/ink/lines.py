"""Find the long, straight lines across a picture, and erase chosen ones without cutting the strokes."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from glyphwise.ink.parts import Parts, bounds, grown
from glyphwise.ink.tilt import level_slope

SHORTEST = 24  # Pixels
SPAN = 0.6  # The share of all the marks' width that a line must cross.


@dataclass(frozen=True)
class Shear:
    """Moves each column down by whole pixels, which levels a sloping line and can be undone without blur."""

    shifts: np.ndarray
    height: int

    def apply(self, picture: np.ndarray) -> np.ndarray:
        moved = np.zeros((self.height + self.shifts.max(), len(self.shifts)), picture.dtype)
        for rows, columns in self._strips():
            moved[rows, columns] = picture[:, columns]
        return moved

    def undo(self, moved: np.ndarray) -> np.ndarray:
        return np.hstack([moved[strip] for strip in self._strips()])

    def row_lengths(self, rows: np.ndarray) -> np.ndarray:
        """Return how much of each moved row lies within the picture."""
        shifts = np.sort(self.shifts)
        return np.searchsorted(shifts, rows, "right") - np.searchsorted(shifts, rows - self.height, "right")

    def _strips(self) -> list[tuple[slice, slice]]:
        starts = [0, *(np.flatnonzero(np.diff(self.shifts)) + 1).tolist()]
        ends, tops = [*starts[1:], None], self.shifts[starts].tolist()
        return [
            np.s_[top : top + self.height, start:end]
            for top, start, end in zip(tops, starts, ends, strict=True)
        ]


@dataclass(frozen=True)
class Lines:
    """`parts` are what stays inked for `reach` pixels along a row of the sheared picture."""

    shear: Shear
    parts: Parts
    reach: int
    room: np.ndarray  # The length that each part would have from edge to edge.
    long: np.ndarray

    @classmethod
    def find(cls, ink: np.ndarray, suspects: np.ndarray, low: int) -> Self:
        """Look along the main slope of the `suspects` mask, for lines that are brighter than `low`."""
        columns = bounds(suspects)[1]
        span = columns.stop - columns.start
        slope = level_slope(_opened(ink * suspects, 5) | suspects)[0]
        shifts = np.rint(-slope * np.arange(ink.shape[1])).astype(int)
        shear, reach = (
            Shear(shifts - shifts.min(), len(ink)),
            min(max(span // 4, SHORTEST - 4), max(span // 20, 50)) | 1,
        )
        parts = Parts.of(_opened(grown(shear.apply(ink) > low, 1, 0).view(np.uint8), reach))
        room = shear.row_lengths((parts.top + parts.bottom) // 2)
        long = (parts.width >= SPAN * np.minimum(span, room)) & (parts.area < 0.25 * parts.width**2)
        return cls(shear, parts, reach, room, long)

    def edge_to_edge(self) -> np.ndarray:
        return self.long & (self.parts.width >= self.room - 3)

    def slenderness(self) -> np.ndarray:
        """Length over thickness, less the two rows by which lines were grown to bridge their wobble."""
        return self.parts.width / np.maximum(self.parts.area / self.parts.width - 2, 1)

    def levels(self, ink: np.ndarray) -> np.ndarray:
        """Return each line's mean brightness along its middle."""
        middles = cv2.dilate(self.shear.apply(ink), np.ones((5, 1), np.uint8)).take(self.parts.pixels)
        return np.bincount(self.parts.owners, middles) / self.parts.area

    def cover(self) -> np.ndarray:
        """Return the pixels of the picture that lie on or beside a long line."""
        return self.shear.undo(grown(self.parts.mask(self.long), 1, 2))

    def erase(self, chosen: np.ndarray, ink: np.ndarray, low: int) -> np.ndarray:
        level = self.shear.apply(ink)
        for index in np.flatnonzero(chosen):
            rows = np.s_[max(self.parts.top[index] - 3, 0) : self.parts.bottom[index] + 3]
            band = grown(self.parts.labels[rows] == index + 1, 0, self.reach // 2)
            level[rows] = self._without_line(level[rows], band, low)
        return self.shear.undo(level)

    def _without_line(self, strip: np.ndarray, band: np.ndarray, low: int) -> np.ndarray:
        """Take off the line's own level, so that a darker stroke along it or across it remains."""
        used = band.any(0)
        on_line = (strip * band)[:, used]
        usual, profile = _lower(on_line.max(0), 0.3), _lower(on_line, 0.2)
        if profile.sum() > 0.8 * _lower(on_line.sum(0), 0.3):  # It is the same all along, as on a screen.
            line = profile[:, None] * band
        else:
            line = np.minimum(_opened(strip, self.reach), usual) * band
        left = cv2.divide(cv2.subtract(strip, line), np.maximum(255 - line, 64), scale=255)
        if ripples := _lower((left * band).max(0)[used], 0.3) > low / 2:
            left[band & (strip < int(1.35 * usual + low / 2))] = 0
        if (
            ripples or usual > 190
        ):  # Crossing strokes were cut too, so join what lies above to what lies below.
            column = np.ones((_lower(band.sum(0)[used], 0.5) + 1 | 1, 1), np.uint8)
            joined = cv2.morphologyEx(left, cv2.MORPH_CLOSE, column, borderValue=[0])
            left = np.where(band, np.minimum(joined, strip), left)
        return left


def _lower(values: np.ndarray, share: float) -> np.ndarray:
    """The quantile along the last axis. A low one tells of the line, and not of the strokes that cross it."""
    rank = int(share * values.shape[-1])
    return np.partition(values, rank)[..., rank]


def _opened(ink: np.ndarray, length: int) -> np.ndarray:
    """Keep only what stays inked for `length` pixels along a row."""
    return cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((1, length), np.uint8), borderValue=[0])

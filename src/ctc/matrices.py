"""Turn a model's output into checked probabilities, one line at a time."""

import math
from typing import Any

import numba
import numpy as np

from glyphwise.ctc.alphabet import Columns
from glyphwise.ctc.arguments import as_array, as_choice, as_integer

VALUES = ("probabilities", "log_probabilities", "logits")
_TOLERANCE = 0.05  # Of a frame's sum. Half precision and rounded tables stay within it.


class Batch:
    """The lines of `mat`, without their padding."""

    def __init__(self, mat: Any, columns: Columns, values: str, lengths: Any, batch_first: bool) -> None:
        self._values, array = as_choice("values", values, VALUES), as_array("mat", mat)
        if array.ndim != 3:
            axes = "lines, frames" if batch_first else "frames, lines"
            raise ValueError(f"`mat` has shape {array.shape}; pass 3 dimensions: ({axes}, characters + 1)")
        self._lines = array if batch_first else array.swapaxes(0, 1)
        count, frames, width = self._lines.shape
        if width not in columns.widths:
            raise ValueError(
                f"`mat` has {width} columns, but the {len(columns.chars)} `chars` and the blank "
                f"need {columns.widths[-1]}"
            )
        self._blanks = [column for column in columns.blanks if column < width]
        self._order = None if self._blanks == [width - 1] else [*columns.chars, self._blanks[0]]
        self.lengths = [frames] * count if lengths is None else _check_lengths(lengths, count, frames)

    def __len__(self) -> int:
        return len(self._lines)

    def probabilities(self, line: int) -> np.ndarray:
        """Return (frames, characters + 1) in float64, with the blank last."""
        given = self._lines[line, : self.lengths[line]]
        # Always a copy: a read-only or strided array would make Numba compile the search again.
        frames = np.array(given, np.float64, order="C")
        if self._values == "logits" and len(frames) and frames.min() >= 0 and _sum_to_one(frames):
            raise ValueError(f"`mat`, line {line}, frame 0: these are probabilities; set `values` to say so")
        frame = _to_probabilities(frames, self._values != "probabilities", self._values == "logits")
        if frame < len(frames):
            raise ValueError(f"`mat`, line {line}, frame {frame}: {_fault(given[frame], self._values)}")
        if self._order is None:
            return frames
        frames[:, self._blanks[0]] = frames[:, self._blanks].sum(axis=1)
        return frames.take(self._order, axis=1)


def _sum_to_one(frames: np.ndarray) -> bool:
    return bool((abs(frames.sum(1) - 1) <= _TOLERANCE).all())


def best_path(probabilities: np.ndarray) -> list[int]:
    """Return the labels that the likeliest column of each frame spells."""
    path = probabilities.argmax(axis=1)
    return path[(np.diff(path, prepend=-1) != 0) & (path != probabilities.shape[1] - 1)].tolist()


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _to_probabilities(frames: np.ndarray, are_logs: bool, are_logits: bool) -> int:
    """Convert in place, and return the number of frames before the first bad one."""
    for frame in range(len(frames)):
        row, top, total, is_negative = frames[frame], 0.0, 0.0, False
        if are_logits:
            top = row[0]
            for column in range(len(row)):
                top = row[column] if row[column] > top else top
        for column in range(len(row)):
            if are_logs:
                row[column] = math.exp(row[column] - top)
            total += row[column]
            is_negative |= row[column] < 0
        if are_logits:
            for column in range(len(row)):
                row[column] /= total
            total /= total
        if is_negative or not abs(total - 1) <= _TOLERANCE:  # NaN fails every comparison.
            return frame
    return len(frames)


def _check_lengths(lengths: Any, count: int, frames: int) -> list[int]:
    array = as_array("lengths", lengths)
    if array.shape != (count,):
        raise ValueError(f"`lengths` has shape {array.shape}; pass one for each of the {count} lines")
    return [as_integer(f"lengths[{line}]", length, 0, frames) for line, length in enumerate(array.tolist())]


def _fault(frame: np.ndarray, values: str) -> str:
    frame = frame.astype(np.float64)
    if np.isnan(frame).any():
        return "it holds NaN"
    if np.isinf(frame.max()):
        return "it holds an infinite value"
    if not frame.any():
        return "it is all zeros; if that is padding, pass `lengths` to `decode`"
    with np.errstate(over="ignore"):
        if frame.min() >= 0 and abs(frame.sum() - 1) <= _TOLERANCE:
            guess = "probabilities"
        else:
            guess = "log_probabilities" if abs(np.exp(frame).sum() - 1) <= _TOLERANCE else "logits"
        found = f"values from {frame.min():.3g} to {frame.max():.3g} that sum to {frame.sum():.3g}"
    return f"{found} are not {values}; if they are {guess}, set `values` to {guess!r} in `decode`"

"""Pack InkReader's pictures into rows, so that a batch has few shapes and little padding.

Attention costs the square of a row's length, and most formulas need a quarter of a row. So a batch is laid
out as a few trays, and the rows of each are split as finely as its largest formula allows.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from glyphwise.ink.cells import PATCH, Cells

ROW_CELLS, ROW_TOKENS = 512, 256

_ROW = np.array([ROW_CELLS, ROW_TOKENS])
_TRAYS = 4
_SPLITS = (4, 2, 1)
_FILL = 0.95  # Fuller rows would leave more samples with no place.


@dataclass(frozen=True)
class Sample:
    cells: Cells
    ids: list[int]  # From the start token to the end token.

    @property
    def sizes(self) -> tuple[int, int]:
        return len(self.cells), len(self.ids) - 1

    @property
    def load(self) -> float:
        """The share of a row that it takes, on the fuller of the row's two sides."""
        return max(len(self.cells) / ROW_CELLS, (len(self.ids) - 1) / ROW_TOKENS)


def pack(samples: Iterable[Sample], rows: int) -> dict[str, np.ndarray]:
    """Take about as many samples as `rows` hold, and put each, largest first, where it leaves most room.

    The few that then fit nowhere are dropped. Formulas are numbered from 1, and padding is formula 0.
    `splits` says, for each tray, into how many equal parts its rows fall.
    """
    waiting = sorted(_enough(samples, rows), key=lambda sample: -sample.load)
    patches = np.zeros((rows * ROW_CELLS, PATCH, PATCH), np.uint8)
    positions, cell_formulas = np.zeros((len(patches), 2), np.int64), np.zeros(len(patches), np.int64)
    previous, token_formulas = np.zeros((2, rows * ROW_TOKENS), np.int64)
    labels, splits, number = np.full(len(previous), -100), [], 0
    for tray in np.split(np.arange(rows), math.gcd(rows, _TRAYS)):
        splits.append(next(split for split in _SPLITS if not waiting or waiting[0].load * split <= 1))
        room = _ROW // splits[-1]
        starts = tray[0] * _ROW + np.arange(len(tray) * splits[-1])[:, None] * room
        used, offered, waiting = np.zeros_like(starts), waiting, []
        for sample in offered:
            fullness = ((used + sample.sizes) / room).max(1)
            if fullness[part := fullness.argmin()] > 1:
                waiting.append(sample)
                continue
            first = starts[part] + used[part]
            cells, tokens = map(slice, first, first + sample.sizes)
            patches[cells], positions[cells] = sample.cells.patches, sample.cells.positions
            previous[tokens], labels[tokens] = sample.ids[:-1], sample.ids[1:]
            cell_formulas[cells] = token_formulas[tokens] = number = number + 1
            used[part] += sample.sizes
    flat: dict[str, np.ndarray] = {
        "pixel_values": patches,
        "cell_positions": positions,
        "attention_mask": cell_formulas,
        "decoder_input_ids": previous,
        "token_formulas": token_formulas,
        "labels": labels,
    }
    batch = {name: array.reshape(rows, -1, *array.shape[1:]) for name, array in flat.items()}
    return batch | {"splits": np.array(splits)}


def _enough(samples: Iterable[Sample], rows: int) -> Iterator[Sample]:
    total = np.zeros(2, int)
    for sample in samples:
        yield sample
        total += sample.sizes
        if (total / _ROW).max() >= _FILL * rows:
            return


def trays_of(batch: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield the model's inputs for each tray of a packed batch, as views of its arrays or tensors."""
    splits = batch["splits"].tolist()
    rows = len(batch["labels"]) // len(splits)
    for tray, split in enumerate(splits):
        yield {
            name: values[tray * rows : (tray + 1) * rows].reshape(rows * split, -1, *values.shape[2:])
            for name, values in batch.items()
            if name != "splits"
        }

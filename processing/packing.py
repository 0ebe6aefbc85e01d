"""Pack several of InkReader's pictures into each row, so that a batch has one shape and little padding."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from glyphwise.ink.cells import PATCH, Cells

ROW_CELLS, ROW_TOKENS = 512, 256


@dataclass(frozen=True)
class Sample:
    cells: Cells
    ids: list[int]  # From the start token to the end token.

    @property
    def sizes(self) -> tuple[int, int]:
        return len(self.cells), len(self.ids) - 1

    @property
    def load(self) -> float:
        """The share of a row that it takes, as the mean of the row's two sides."""
        return (len(self.cells) / ROW_CELLS + (len(self.ids) - 1) / ROW_TOKENS) / 2


def pack(samples: Iterable[Sample], rows: int) -> dict[str, np.ndarray]:
    """Take about as many samples as `rows` hold, and put each, largest first, where it leaves most room.

    The few that then fit nowhere are dropped. Formulas are numbered from 1, and padding is formula 0.
    """
    taken, total = [], np.zeros(2, int)
    for sample in samples:
        taken.append(sample)
        total += sample.sizes
        if (total / (ROW_CELLS, ROW_TOKENS)).max() >= rows:
            break
    patches = np.zeros((rows, ROW_CELLS, PATCH, PATCH), np.uint8)
    positions, cell_formulas = np.zeros((rows, ROW_CELLS, 2), np.int64), np.zeros((rows, ROW_CELLS), np.int64)
    previous, token_formulas = np.zeros((2, rows, ROW_TOKENS), np.int64)
    labels, used = np.full((rows, ROW_TOKENS), -100), np.zeros((rows, 2), int)
    for number, sample in enumerate(sorted(taken, key=lambda sample: -sample.load), 1):
        ends = used + sample.sizes
        fullness = (ends / (ROW_CELLS, ROW_TOKENS)).max(1)
        if fullness[row := fullness.argmin()] <= 1:
            cells, tokens = ((row, slice(*span)) for span in zip(used[row], ends[row], strict=True))
            patches[cells], positions[cells] = sample.cells.patches, sample.cells.positions
            previous[tokens], labels[tokens] = sample.ids[:-1], sample.ids[1:]
            cell_formulas[cells] = token_formulas[tokens] = number
            used[row] = ends[row]
    return {
        "pixel_values": patches,
        "cell_positions": positions,
        "attention_mask": cell_formulas,
        "decoder_input_ids": previous,
        "token_formulas": token_formulas,
        "labels": labels,
    }

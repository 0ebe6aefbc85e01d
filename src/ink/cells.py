"""Cut fitted ink into the cells that InkReader encodes, leaving the blank ones out."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from glyphwise.ink.errors import PictureError
from glyphwise.ink.preparation import GLYPH_HEIGHT, find_ink

CELL, HALO = 16, 4  # Pixels: a cell's side, and the context around it.
PATCH = CELL + 2 * HALO
MAX_CELLS = 2048

_INSET = 2
_INKED = 64


@dataclass(frozen=True)
class Cells:
    """A picture's inked cells, column by column. A blank picture has none."""

    patches: np.ndarray  # (cells, PATCH, PATCH), bytes
    positions: np.ndarray  # (cells, 2): row and column

    def __len__(self) -> int:
        return len(self.patches)


def inked_cells(grey: np.ndarray, glyph_height: float = GLYPH_HEIGHT) -> Cells:
    """Prepare a grey picture as one piece, which is how the processor hands it to the model."""
    ink = find_ink(grey)
    return cut(ink.fitted(glyph_height) if ink else np.zeros((1, 1), np.uint8))


def cut_tightly(ink: np.ndarray) -> Cells:
    """Like `cut`, with the grid at the height where the ink touches fewest cells, for speed."""
    height, width = ink.shape
    page = np.zeros(
        ((height + _INSET) // CELL * CELL + 3 * CELL, -(-(width + _INSET) // CELL) * CELL), np.uint8
    )
    page[CELL + _INSET :, _INSET:][:height, :width] = ink > _INKED
    strips = page.view(np.uint64)  # A cell's row is two of these.
    inked = ((strips[:, ::2] | strips[:, 1::2]) > 0).view(np.uint8)
    cells_from = cv2.dilate(inked, np.ones((CELL, 1), np.uint8), anchor=(0, 0)).sum(1)
    return cut(ink, (-int(cells_from.reshape(-1, CELL).sum(0).argmin()) % CELL, 0))


def cut(ink: np.ndarray, shift: tuple[int, int] = (0, 0)) -> Cells:
    """Lay a grid over bright ink on black, and return the cells that it touches. `shift` moves the ink."""
    height, width = ink.shape
    down, across = (_INSET + step for step in shift)
    rows, columns = -(-(height + down) // CELL), -(-(width + across) // CELL)
    page = np.zeros((rows * CELL + 2 * HALO, columns * CELL + 2 * HALO), np.uint8)
    page[HALO + down :, HALO + across :][:height, :width] = ink
    peaks = page[HALO:-HALO, HALO:-HALO].reshape(rows, CELL, -1).max(1).reshape(rows, columns, CELL).max(2)
    column, row = np.nonzero(peaks.T > _INKED)
    if len(row) > MAX_CELLS:
        raise PictureError(
            f"too much ink for one formula ({len(row):,} cells, and the limit is {MAX_CELLS:,}); crop it"
        )
    patches = sliding_window_view(page, (PATCH, PATCH))[::CELL, ::CELL][row, column]
    return Cells(patches, np.stack([row, column], 1).astype(np.int64))

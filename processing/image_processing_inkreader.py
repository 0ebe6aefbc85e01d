"""Batches of inked cells."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from transformers import BaseImageProcessor, BatchFeature

from glyphwise.ink.cells import PATCH, Cells, inked_cells
from glyphwise.ink.pictures import Picture, load_grey
from glyphwise.ink.preparation import GLYPH_HEIGHT
from glyphwise.processing.image_processing_formula import Augment, prepare_each

__all__ = ["InkReaderImageProcessor"]


class InkReaderImageProcessor(BaseImageProcessor):
    """Scales a picture by the size of its symbols and keeps the cells that hold ink.

    Args:
        glyph_height: The height, in pixels, to which a typical symbol is scaled.
    """

    model_input_names = ["pixel_values", "cell_positions", "attention_mask"]  # noqa: RUF012

    def __init__(self, glyph_height: float = GLYPH_HEIGHT, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.glyph_height = glyph_height

    def _prepare(self, picture: Picture, augment: Augment) -> Cells:
        return inked_cells(augment(load_grey(picture)), self.glyph_height)

    def preprocess(
        self, images: Any, return_tensors: str | None = None, augment: Sequence[Augment] | None = None
    ) -> BatchFeature:
        """Return the model's inputs for a picture or a list of them, padded to the one with most ink.

        `augment` changes each grey picture before its ink is found.
        """
        batch = prepare_each(self._prepare, images, augment)
        shape = len(batch), max([1, *map(len, batch)])
        patches, positions = np.zeros((*shape, PATCH, PATCH), np.uint8), np.zeros((*shape, 2), np.int64)
        mask = np.zeros(shape, np.int64)
        for row, cells in enumerate(batch):
            used = row, slice(len(cells))
            patches[used], positions[used], mask[used] = cells.patches, cells.positions, 1
        inputs = dict(zip(self.model_input_names, (patches, positions, mask), strict=True))
        return BatchFeature(inputs, tensor_type=return_tensors)

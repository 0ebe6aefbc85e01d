"""Batches of inked cells."""

from typing import Any

import numpy as np
from transformers import BaseImageProcessor, BatchFeature

from glyphwise.ink.cells import PATCH, inked_cells
from glyphwise.ink.errors import PictureError
from glyphwise.ink.pictures import describe, load_grey
from glyphwise.ink.preparation import GLYPH_HEIGHT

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

    def preprocess(self, images: Any, return_tensors: str | None = None) -> BatchFeature:
        """Return the model's inputs for a picture or a list of them, padded to the one with most ink."""
        batch = []
        for index, image in enumerate(images if isinstance(images, list | tuple) else [images]):
            try:
                batch.append(inked_cells(load_grey(image), self.glyph_height))
            except PictureError as error:
                raise PictureError(f"{describe(image)} (item {index}): {error}") from error
        shape = len(batch), max([1, *map(len, batch)])
        patches, positions = np.zeros((*shape, PATCH, PATCH), np.uint8), np.zeros((*shape, 2), np.int64)
        mask = np.zeros(shape, np.int64)
        for row, cells in enumerate(batch):
            used = row, slice(len(cells))
            patches[used], positions[used], mask[used] = cells.patches, cells.positions, 1
        inputs = dict(zip(self.model_input_names, (patches, positions, mask), strict=True))
        return BatchFeature(inputs, tensor_type=return_tensors)

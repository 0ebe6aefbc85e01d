"""What the image processors share: a batch of pictures, each with its own augmentation."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from glyphwise.ink.errors import PictureError
from glyphwise.ink.pictures import Picture, describe

Augment = Callable[[np.ndarray], np.ndarray]  # Bytes, (height, width) or (height, width, 3), to the same.
Prepared = TypeVar("Prepared")


def prepare_each(
    prepare: Callable[[Picture, Augment], Prepared], images: Any, augment: Sequence[Augment] | None
) -> list[Prepared]:
    """Prepare a picture or a list of them. The error of a bad one names it."""
    pictures = images if isinstance(images, list | tuple) else [images]
    changes: Sequence[Augment] = [np.asarray] * len(pictures) if augment is None else augment
    if len(changes) != len(pictures):
        raise ValueError(f"got {len(pictures)} `images` but {len(changes)} of `augment`")
    batch = []
    for index, (picture, change) in enumerate(zip(pictures, changes, strict=True)):
        try:
            batch.append(prepare(picture, change))
        except PictureError as error:
            raise PictureError(f"{describe(picture)} (item {index}): {error}") from error
    return batch

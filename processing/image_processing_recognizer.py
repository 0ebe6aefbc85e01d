"""Batches of pictures at one size."""

from collections.abc import Mapping, Sequence
from typing import Any

import cv2
import numpy as np
from transformers import BaseImageProcessor, BatchFeature

from glyphwise.ink.pictures import Picture, load_colour, load_grey
from glyphwise.processing.image_processing_formula import Augment, prepare_each

__all__ = ["RecognizerImageProcessor"]

MAX_SIDE = 4096
_WHITE = 255, 255, 255
# ImageNet's means and deviations, by the number of channels. Grey has their averages.
_MEANS = {3: (0.485, 0.456, 0.406), 1: (0.449,)}
_DEVIATIONS = {3: (0.229, 0.224, 0.225), 1: (0.226,)}


class RecognizerImageProcessor(BaseImageProcessor):
    """Crops a picture, turns one that is over twice as high as wide, resizes it and normalises it.

    Args:
        size: The `height` and `width` of the result, whatever the picture's proportions. Default: 128 x 256.
        num_channels: 3 for colour or 1 for grey.
        do_crop: Cut to the box of the pixels that are not pure white.
        do_pad_square: Centre the picture on a white square before resizing.
    """

    model_input_names = ["pixel_values"]  # noqa: RUF012

    def __init__(
        self,
        size: Mapping[str, int] | None = None,
        num_channels: int = 3,
        do_crop: bool = True,
        do_pad_square: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.size = {"height": 128, "width": 256} if size is None else size
        self.num_channels, self.do_crop, self.do_pad_square = num_channels, do_crop, do_pad_square
        self._check_settings()

    def _check_settings(self) -> None:
        sides = [self.size.get(key) for key in ("height", "width")] if isinstance(self.size, Mapping) else [0]
        if not all(isinstance(side, int) and 1 <= side <= MAX_SIDE for side in sides):
            raise ValueError(f"`size` is {self.size}; give a `height` and a `width` from 1 to {MAX_SIDE}")
        if self.num_channels not in _MEANS:
            raise ValueError(f"`num_channels` is {self.num_channels}; use 3 for colour or 1 for grey")

    def preprocess(
        self, images: Any, return_tensors: str | None = None, augment: Sequence[Augment] | None = None
    ) -> BatchFeature:
        """Return `pixel_values` for a picture or a list of them. `augment` changes each after resizing."""
        self._check_settings()  # `from_pretrained` and callers set attributes after `__init__`.
        pictures = np.array(prepare_each(self._prepare, images, augment), np.uint8)
        pictures = pictures.reshape(-1, self.size["height"], self.size["width"], self.num_channels)
        pixels = pictures.transpose(0, 3, 1, 2).astype(np.float32, order="C")
        pixels -= 255 * np.array(_MEANS[self.num_channels], np.float32)[:, None, None]
        pixels /= 255 * np.array(_DEVIATIONS[self.num_channels], np.float32)[:, None, None]
        return BatchFeature({"pixel_values": pixels}, tensor_type=return_tensors)

    def _prepare(self, picture: Picture, augment: Augment) -> np.ndarray:
        pixels = load_colour(picture) if self.num_channels == 3 else load_grey(picture)
        if self.do_crop:
            white = np.array(_WHITE[: self.num_channels])
            left, top, width, height = cv2.boundingRect(cv2.bitwise_not(cv2.inRange(pixels, white, white)))
            if width:  # A blank picture stays whole.
                pixels = pixels[top : top + height, left : left + width]
        if pixels.shape[0] > 2 * pixels.shape[1]:
            pixels = cv2.rotate(pixels, cv2.ROTATE_90_COUNTERCLOCKWISE)
        return augment(self._resize(pixels))

    def _resize(self, pixels: np.ndarray) -> np.ndarray:
        size = np.array([self.size["height"], self.size["width"]])
        # The padding comes after resizing, because the square around a long formula can be huge.
        share = np.array(pixels.shape[:2]) / max(pixels.shape[:2]) if self.do_pad_square else 1
        inner = np.maximum(np.rint(size * share).astype(int), 1)
        (top, left), (bottom, right) = (size - inner) // 2, (size - inner + 1) // 2
        pixels = cv2.resize(pixels, inner[::-1].tolist(), interpolation=cv2.INTER_LINEAR)
        return cv2.copyMakeBorder(pixels, top, bottom, left, right, cv2.BORDER_CONSTANT, value=_WHITE)

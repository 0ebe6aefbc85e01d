"""What the processors share: pictures to an encoder's inputs, and LaTeX to labels."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from transformers import BaseImageProcessor, BatchFeature, ProcessorMixin

from glyphwise.processing.image_processing_formula import Augment
from glyphwise.processing.tokenization_formula import FormulaTokenizer


class FormulaProcessor(ProcessorMixin):
    """Prepares a batch for `generate`, or with `text` for the loss."""

    def __init__(self, image_processor: BaseImageProcessor, tokenizer: FormulaTokenizer) -> None:
        super().__init__(image_processor, tokenizer)

    def __call__(
        self,
        images: Any = None,
        text: str | list[str] | None = None,
        return_tensors: str | None = None,
        padding: Literal[True, "longest"] = True,
        augment: Sequence[Augment] | None = None,
    ) -> BatchFeature:
        """Return the encoder's inputs for `images`, and `text` as `labels` that are padded with -100.

        `augment` holds a function for each picture, from its bytes to bytes of the same shape.
        """
        if images is None and text is None:
            raise ValueError("pass `images`, `text` or both")
        if padding not in (True, "longest"):
            raise ValueError(f"`padding` is {padding!r}, but a batch is always padded to its longest item")
        inputs = {} if images is None else dict(self.image_processor(images, augment=augment))
        if text is not None:
            formulas = [text] if isinstance(text, str) else list(text)
            if inputs and len(formulas) != len(inputs["pixel_values"]):
                raise ValueError(f"got {len(inputs['pixel_values'])} `images` but {len(formulas)} of `text`")
            encoded = self.tokenizer(formulas, padding=True, return_tensors="np")
            inputs["labels"] = np.where(encoded["attention_mask"], encoded["input_ids"], -100)
        return BatchFeature(inputs, tensor_type=return_tensors)

    @property
    def model_input_names(self) -> list[str]:
        return [*self.image_processor.model_input_names, "labels"]

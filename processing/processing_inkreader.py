"""InkReader's processor: pictures to cells, and LaTeX to labels."""

from typing import Any, Literal

import numpy as np
from transformers import BatchFeature, ProcessorMixin

from glyphwise.processing.image_processing_inkreader import InkReaderImageProcessor
from glyphwise.processing.tokenization_latex import LatexTokenizer

__all__ = ["InkReaderProcessor"]


class InkReaderProcessor(ProcessorMixin):
    """Prepares a batch for `generate`, or with `text` for the loss."""

    def __init__(self, image_processor: InkReaderImageProcessor, tokenizer: LatexTokenizer) -> None:
        super().__init__(image_processor, tokenizer)

    def __call__(
        self,
        images: Any = None,
        text: str | list[str] | None = None,
        return_tensors: str | None = None,
        padding: Literal[True, "longest"] = True,
    ) -> BatchFeature:
        """Return the cells of `images`, and `text` as `labels` that are padded with -100."""
        if images is None and text is None:
            raise ValueError("pass `images`, `text` or both")
        if padding not in (True, "longest"):
            raise ValueError(f"`padding` is {padding!r}, but a batch is always padded to its longest item")
        inputs = {} if images is None else dict(self.image_processor(images))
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

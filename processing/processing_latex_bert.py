"""LaTeX BERT's processor: formulas to ids, and their truth to the edits that lead there."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein
from transformers import BatchFeature, ProcessorMixin

from glyphwise.processing.tokenization_latex_bert import LatexBertTokenizer

__all__ = ["LatexBertProcessor"]

Ids = Sequence[int]


class LatexBertProcessor(ProcessorMixin):
    """Prepares a batch for the model, or with `truth` for its editing loss."""

    tokenizer: Any

    def __init__(self, tokenizer: LatexBertTokenizer) -> None:
        super().__init__(tokenizer)

    def __call__(  # type: ignore[override]
        self, text: str | list[str], truth: str | list[str] | None = None, return_tensors: str | None = None
    ) -> BatchFeature:
        texts = [text] if isinstance(text, str) else text
        if truth is None:
            return BatchFeature(dict(self.tokenizer(texts, padding=True)), tensor_type=return_tensors)
        truths = [truth] if isinstance(truth, str) else truth
        if len(texts) != len(truths):
            raise ValueError(f"got {len(texts)} of `text` but {len(truths)} of `truth`")
        shown, wanted = (self.tokenizer(formulas)["input_ids"] for formulas in (texts, truths))
        return BatchFeature(self.tag(list(zip(shown, wanted, strict=True))), tensor_type=return_tensors)

    def tag(self, pairs: Sequence[tuple[Ids, Ids]], width: int | None = None) -> dict[str, np.ndarray]:
        """Pad pairs of shown and true ids into a batch, with the fewest edits from one to the other.

        Of several tokens that one gap lacks, the first is wanted. A later pass can add the next.
        """
        none, mask = self.tokenizer.pad_token_id, self.tokenizer.mask_token_id
        input_ids = np.full((len(pairs), width or max(len(shown) for shown, _ in pairs)), none)
        labels, insertions = np.full_like(input_ids, -100), input_ids.copy()
        for row, (shown, truth) in enumerate(pairs):
            input_ids[row, : len(shown)] = shown
            if mask in shown and len(shown) == len(truth):  # An alignment could slide past the masks.
                labels[row, : len(shown)] = truth
                continue
            labels[row, : len(shown)] = shown
            for edit in reversed(list(Levenshtein.editops(shown, truth))):
                if edit.tag == "insert":
                    insertions[row, edit.src_pos - 1] = truth[edit.dest_pos]
                else:
                    labels[row, edit.src_pos] = truth[edit.dest_pos] if edit.tag == "replace" else none
        attention_mask = (input_ids != none).astype(np.int64)
        return {
            "input_ids": input_ids,
            "attention_mask": attention_mask,
            "labels": labels,
            "insertions": insertions,
        }

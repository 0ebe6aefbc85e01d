"""LaTeX BERT's configuration."""

from typing import Any

from huggingface_hub.dataclasses import strict
from transformers import PreTrainedConfig

from glyphwise.correcting.tokens import VOCABULARY
from glyphwise.reading.architecture import FORMAT_VERSION, check_format, check_width

__all__ = ["LatexBertConfig"]


@strict
class LatexBertConfig(PreTrainedConfig):
    """The sizes of a LaTeX BERT.

    Args:
        embedding_size: The width of one token, before it is joined with its neighbours.
        gates: The fields of `Gates` that were tuned for these weights.
        format_version: The layout of the saved folder.
    """

    model_type = "latex-bert"

    vocab_size: int = len(VOCABULARY)
    embedding_size: int = 64
    hidden_size: int = 128
    intermediate_size: int = 384
    num_hidden_layers: int = 4
    pad_token_id: int = 0
    gates: dict[str, Any] | None = None
    format_version: int = FORMAT_VERSION

    def validate_architecture(self) -> None:
        check_format(self.format_version)
        check_width(self.hidden_size)

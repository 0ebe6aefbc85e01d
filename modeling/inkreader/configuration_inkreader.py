"""InkReader's configuration."""

from typing import Any

from huggingface_hub.dataclasses import strict
from transformers import PreTrainedConfig

from glyphwise.reading.architecture import FORMAT_VERSION, check_format, check_width

__all__ = ["SIZES", "InkReaderConfig"]

# Overrides of the defaults, for 3.4M and 18.1M parameters.
SIZES: dict[str, dict[str, Any]] = {
    "small": {},
    "base": {"hidden_size": 384, "stem_size": 64, "encoder_layers": 6, "decoder_layers": 3, "num_drafts": 5},
}


@strict
class InkReaderConfig(PreTrainedConfig):
    """The sizes of an InkReader. The defaults are the `small` size.

    Args:
        stem_size: Channels of the first convolution over a cell's pixels.
        num_drafts: Extra heads, which guess the tokens after the next one so that a pass can yield several.
        draft_loss_weight: The weight of each draft head's loss, beside 1 for the next token's.
        calibration: The `slope` and `bias` that make the pipeline's `score` honest for these weights.
        format_version: The layout of the saved folder.
    """

    model_type = "inkreader"
    attribute_map = {"num_hidden_layers": "decoder_layers"}  # noqa: RUF012
    keys_to_ignore_at_inference = ["cache", "encoder_last_hidden_state"]  # noqa: RUF012

    vocab_size: int = 320
    hidden_size: int = 192
    stem_size: int = 48
    encoder_layers: int = 4
    decoder_layers: int = 2
    num_drafts: int = 4
    draft_loss_weight: float | int = 0.08
    pad_token_id: int = 0
    bos_token_id: int = 1
    decoder_start_token_id: int = 1
    eos_token_id: int = 2
    is_encoder_decoder: bool = True
    calibration: dict[str, float | int] | None = None
    format_version: int = FORMAT_VERSION

    def validate_architecture(self) -> None:
        check_format(self.format_version)
        check_width(self.hidden_size)

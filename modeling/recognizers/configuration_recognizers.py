"""The recognizers' configurations. A variant is a set of values, kept in `hub_configs/`."""

from collections.abc import Sequence
from typing import Any

from huggingface_hub.dataclasses import strict
from transformers import PreTrainedConfig

from glyphwise.reading.architecture import FORMAT_VERSION, check_format

__all__ = ["AsterConfig", "CnnAttentionConfig", "RecognizerConfig", "SatrnConfig", "SwinTrnConfig"]


def _check_heads(config: PreTrainedConfig, part: str) -> None:
    width, heads = getattr(config, f"{part}_hidden_size"), getattr(config, f"{part}_attention_heads")
    if heads < 1 or width < 4 or width % heads or width % 2:
        raise ValueError(
            f"`{part}_hidden_size` is {width}; use an even multiple of `{part}_attention_heads` ({heads}), "
            "from 4 up"
        )


@strict
class RecognizerConfig(PreTrainedConfig):
    """What all recognizers have in common.

    Args:
        num_channels: 3 for colour or 1 for grey, as in the image processor.
        dropout: The rate everywhere. At 0, nothing in the model is random.
        backbone: A timm architecture, for the models that have one.
        backbone_args: Further arguments of `timm.create_model`.
        pretrained_backbone: The timm checkpoint that `load_pretrained_backbone` fetches.
        calibration: The `slope` and `bias` that make the pipeline's `score` honest for these weights.
        decoding_rules: The tables of the `DecodingManager`.
        format_version: The layout of the saved folder.
    """

    attribute_map = {"num_hidden_layers": "decoder_layers"}  # noqa: RUF012
    keys_to_ignore_at_inference = ["cache", "encoder_last_hidden_state"]  # noqa: RUF012

    vocab_size: int = 244
    num_channels: int = 3
    dropout: float | int = 0.1
    backbone: str | None = None
    backbone_args: dict[str, Any] | None = None
    pretrained_backbone: str | None = None
    decoder_hidden_size: int = 384
    decoder_layers: int = 2
    bos_token_id: int = 0
    decoder_start_token_id: int = 0
    eos_token_id: int = 1
    pad_token_id: int = 2
    is_encoder_decoder: bool = True
    calibration: dict[str, float | int] | None = None
    decoding_rules: dict[str, Any] | None = None
    format_version: int = FORMAT_VERSION

    def validate_recognizer(self) -> None:
        check_format(self.format_version)
        if self.num_channels not in (1, 3):
            raise ValueError(f"`num_channels` is {self.num_channels}; use 3 for colour or 1 for grey")
        if self.decoder_layers < 1:
            raise ValueError(f"`decoder_layers` is {self.decoder_layers}; use at least 1")
        if self.pretrained_backbone and not self.backbone:
            raise ValueError(f"`pretrained_backbone` is {self.pretrained_backbone}, but `backbone` is unset")


@strict
class TransformerDecoderConfig(RecognizerConfig):
    """A recognizer with the transformer decoder."""

    decoder_ffn_dim: int = 512
    decoder_attention_heads: int = 8

    def validate_decoder(self) -> None:
        _check_heads(self, "decoder")


@strict
class SatrnConfig(TransformerDecoderConfig):
    """The sizes of a SATRN. The defaults are LiteSATRN's.

    Args:
        stem_channels: The widths of the convolutions, each of which halves the picture. An EfficientNet
            `backbone` takes their place.
    """

    model_type = "satrn"

    stem_channels: Sequence[int] = (128, 256, 256, 256)
    encoder_hidden_size: int = 256
    encoder_ffn_dim: int = 256
    encoder_layers: int = 1
    encoder_attention_heads: int = 4
    decoder_hidden_size: int = 128
    decoder_attention_heads: int = 4

    def validate_encoder(self) -> None:
        _check_heads(self, "encoder")
        if not self.backbone and list(self.stem_channels[-1:]) != [self.encoder_hidden_size]:
            raise ValueError(
                f"`stem_channels` is {list(self.stem_channels)}; "
                f"end it with `encoder_hidden_size` ({self.encoder_hidden_size})"
            )


@strict
class SwinTrnConfig(TransformerDecoderConfig):
    """The sizes of a SwinTRN.

    Args:
        image_size: The side of the square input, which the learned positions fix.
        drop_path_rate: The stochastic depth of the last block. It is off when `dropout` is 0.
    """

    model_type = "swin_trn"

    backbone: str = "swin_base_patch4_window12_384"
    image_size: int = 384
    drop_path_rate: float | int = 0.5
    decoder_hidden_size: int = 512
    decoder_layers: int = 4


@strict
class AsterConfig(RecognizerConfig):
    """The sizes of an EfficientASTER. `encoder_layers` counts the bidirectional LSTM's layers."""

    model_type = "aster"

    backbone: str = "tf_efficientnetv2_s"
    encoder_hidden_size: int = 384
    encoder_layers: int = 2


@strict
class CnnAttentionConfig(RecognizerConfig):
    """The sizes of the baseline. Each of `stem_channels` is a convolution that halves the picture."""

    model_type = "cnn_attention"

    stem_channels: Sequence[int] = (64, 128, 256, 384)

    def validate_encoder(self) -> None:
        if not self.stem_channels or self.stem_channels[-1] % 4 or self.stem_channels[-1] < 8:
            raise ValueError(
                f"`stem_channels` is {list(self.stem_channels)}; end it with a multiple of 4, from 8 up"
            )

"""SwinTRN: a Swin encoder (Liu et al., 2021) under SATRN's decoder, as the 2021 contest winner paired them.

The code is Apache-2.0.
"""

from torch import Tensor

from glyphwise.modeling.recognizers.backbones import SwinBackbone
from glyphwise.modeling.recognizers.base import RecognizerEncoder, RecognizerPreTrainedModel
from glyphwise.modeling.recognizers.configuration_recognizers import SwinTrnConfig
from glyphwise.modeling.recognizers.transformer_decoder import TransformerDecoder

__all__ = ["SwinTrnForConditionalGeneration"]


class SwinTrnEncoder(RecognizerEncoder):
    def __init__(self, config: SwinTrnConfig) -> None:
        super().__init__(config)
        self.backbone = SwinBackbone(config)
        self.width = self.backbone.width

    def encode(self, pixel_values: Tensor) -> Tensor:
        return self.backbone(pixel_values).flatten(1, 2)


class SwinTrnForConditionalGeneration(RecognizerPreTrainedModel):
    """SwinTRN. It takes square pictures of the config's `image_size`."""

    config: SwinTrnConfig
    encoder_class = SwinTrnEncoder
    decoder_class = TransformerDecoder

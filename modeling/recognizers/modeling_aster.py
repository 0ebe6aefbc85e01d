"""ASTER (Shi et al., 2018) without its rectification network, and its decoder over a plain CNN.

EfficientASTER is the variant of the 2021 contest winner. The code is Apache-2.0.
"""

import torch
from torch import Tensor, nn

from glyphwise.modeling.recognizers.backbones import EfficientNetBackbone, convolution, plain_stem
from glyphwise.modeling.recognizers.base import RecognizerEncoder, RecognizerPreTrainedModel
from glyphwise.modeling.recognizers.configuration_recognizers import AsterConfig, CnnAttentionConfig
from glyphwise.modeling.recognizers.lstm_decoder import LstmDecoder
from glyphwise.modeling.recognizers.positions import axis_code

__all__ = ["AsterForConditionalGeneration", "CnnAttentionForConditionalGeneration"]

_ROWS = 8  # What the backbone makes of 256 pixels, and what the two poolings and the 2 x 2 kernel bring to 1.


class AsterEncoder(RecognizerEncoder):
    def __init__(self, config: AsterConfig) -> None:
        super().__init__(config)
        self.width = width = config.encoder_hidden_size
        self.backbone = EfficientNetBackbone(config)
        self.to_columns = nn.Sequential(
            nn.AdaptiveAvgPool2d((_ROWS, None)),  # A departure, so that other heights work too.
            nn.MaxPool2d(2, (2, 1), (0, 1)),
            convolution(self.backbone.width, width, 3, nn.ReLU(), bias=True),
            nn.MaxPool2d(2, (2, 1), (0, 1)),
            convolution(width, width, 2, nn.ReLU(), bias=True, padding=0),
        )
        dropout = config.dropout if config.encoder_layers > 1 else 0.0  # It acts only between layers.
        self.lstm = nn.LSTM(
            width, width, config.encoder_layers, batch_first=True, dropout=dropout, bidirectional=True
        )
        self.project = nn.Linear(2 * width, width)

    def encode(self, pixel_values: Tensor) -> Tensor:
        columns = self.to_columns(self.backbone(pixel_values))[:, :, 0].mT  # (batch, columns, width)
        return self.project(self.lstm(columns)[0])


class CnnEncoder(RecognizerEncoder):
    def __init__(self, config: CnnAttentionConfig) -> None:
        super().__init__(config)
        self.width = config.stem_channels[-1]
        self.stem = plain_stem(config.num_channels, config.stem_channels)

    def encode(self, pixel_values: Tensor) -> Tensor:
        grid = self.stem(pixel_values).permute(0, 2, 3, 1)  # (batch, rows, columns, width)
        # The decoder attends by content alone, and without a code could not tell two equal symbols apart.
        rows, columns = (axis_code(size, self.width // 2, grid.device).to(grid) for size in grid.shape[1:3])
        return (grid + torch.cat(torch.broadcast_tensors(rows[:, None], columns), -1)).flatten(1, 2)


class AsterForConditionalGeneration(RecognizerPreTrainedModel):
    """EfficientASTER, which reads a picture as one row of columns."""

    config: AsterConfig
    encoder_class = AsterEncoder
    decoder_class = LstmDecoder


class CnnAttentionForConditionalGeneration(RecognizerPreTrainedModel):
    """The baseline: ASTER's decoder attends to every cell of a small CNN's grid."""

    config: CnnAttentionConfig
    encoder_class = CnnEncoder
    decoder_class = LstmDecoder

"""SATRN (Lee et al., 2019, arXiv 1910.04396): self-attention over a 2D grid, with convolutions between.

EfficientSATRN and LiteSATRN are the variants of the 2021 contest winner. The code is Apache-2.0.
"""

from torch import Tensor, nn

from glyphwise.modeling.recognizers.attention import Attention
from glyphwise.modeling.recognizers.backbones import EfficientNetBackbone, convolution, plain_stem
from glyphwise.modeling.recognizers.base import RecognizerEncoder, RecognizerPreTrainedModel
from glyphwise.modeling.recognizers.configuration_recognizers import SatrnConfig
from glyphwise.modeling.recognizers.positions import axis_code
from glyphwise.modeling.recognizers.transformer_decoder import TransformerDecoder

__all__ = ["SatrnForConditionalGeneration"]


class AdaptivePositions(nn.Module):
    """Adds a row code and a column code to `(batch, rows, columns, width)`, each scaled by the picture."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.gate = nn.Sequential(
            nn.Linear(width, width // 2),
            nn.ReLU(),
            nn.Dropout(dropout),
            nn.Linear(width // 2, 2 * width),
            nn.Sigmoid(),
        )

    def forward(self, grid: Tensor) -> Tensor:
        rows, columns = (axis_code(size, grid.shape[3], grid.device).to(grid) for size in grid.shape[1:3])
        row_scale, column_scale = self.gate(grid.mean((1, 2), keepdim=True)).chunk(2, -1)
        return grid + row_scale * rows[:, None] + column_scale * columns


class SatrnEncoderLayer(nn.Module):
    def __init__(self, config: SatrnConfig) -> None:
        super().__init__()
        width, inner = config.encoder_hidden_size, config.encoder_ffn_dim
        self.norm = nn.LayerNorm(width)  # One module, before the attention and after it.
        self.attention = Attention(width, width, config.encoder_attention_heads, config.dropout)
        self.dropout = nn.Dropout(config.dropout)
        self.convolutions = nn.Sequential(
            convolution(width, inner, 1, nn.ReLU()),
            convolution(inner, inner, 3, nn.ReLU(), groups=inner, bias=True),
            convolution(inner, width, 1, nn.ReLU()),
        )

    def forward(self, grid: Tensor) -> Tensor:
        x = grid.flatten(1, 2)  # (batch, rows * columns, width)
        normed = self.norm(x)
        y = self.norm(x + self.dropout(self.attention(normed, self.attention.remember(normed))))
        return grid + self.convolutions(y.view_as(grid).permute(0, 3, 1, 2)).permute(0, 2, 3, 1)


class SatrnEncoder(RecognizerEncoder):
    def __init__(self, config: SatrnConfig) -> None:
        super().__init__(config)
        self.width = config.encoder_hidden_size
        if config.backbone:
            backbone = EfficientNetBackbone(config)
            self.stem = nn.Sequential(backbone, convolution(backbone.width, self.width, 1, nn.SiLU()))
        else:
            self.stem = plain_stem(config.num_channels, config.stem_channels)
        self.positions = AdaptivePositions(self.width, config.dropout)
        self.layers = nn.Sequential(*(SatrnEncoderLayer(config) for _ in range(config.encoder_layers)))

    def encode(self, pixel_values: Tensor) -> Tensor:
        grid = self.stem(pixel_values).permute(0, 2, 3, 1)  # (batch, rows, columns, width)
        return self.layers(self.positions(grid)).flatten(1, 2)


class SatrnForConditionalGeneration(RecognizerPreTrainedModel):
    """EfficientSATRN, LiteSATRN or SATRN small, as the config says. It takes pictures of any size."""

    config: SatrnConfig
    encoder_class = SatrnEncoder
    decoder_class = TransformerDecoder

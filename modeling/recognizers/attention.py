"""The multi-head attention of the SATRN encoders and the transformer decoder."""

from torch import Tensor, nn
from torch.nn import functional as F

from glyphwise.modeling.layers import KeysValues


class Attention(nn.Module):
    """Attends from `width` features to `source_width` features, with dropout on weights and output."""

    def __init__(self, width: int, source_width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(source_width, width)
        self.value = nn.Linear(source_width, width)
        self.out = nn.Linear(width, width)
        self.dropout = nn.Dropout(dropout)

    def _split_heads(self, x: Tensor) -> Tensor:
        return x.unflatten(-1, (self.heads, -1)).transpose(1, 2)  # (batch, heads, length, head width)

    def remember(self, source: Tensor) -> KeysValues:
        return self._split_heads(self.key(source)), self._split_heads(self.value(source))

    def forward(self, x: Tensor, memory: KeysValues, allowed: Tensor | None = None) -> Tensor:
        mixed = F.scaled_dot_product_attention(
            self._split_heads(self.query(x)), *memory, allowed, self.dropout.p if self.training else 0.0
        )
        return self.dropout(self.out(mixed.transpose(1, 2).flatten(2)))

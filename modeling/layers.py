"""Attention, rotary positions and the feed-forward block, shared by encoders and decoders."""

import math
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from glyphwise.reading.architecture import HEAD_SIZE

# Queries and keys are normalised, so this sets how sharp attention can be: twice the usual 1 / sqrt(64).
_ATTENTION_SCALE = 0.25

KeysValues = tuple[Tensor, Tensor]  # Each (batch, heads, length, HEAD_SIZE).
Rotation = tuple[Tensor, Tensor]  # Cosines and signed sines, each (batch, 1, length, HEAD_SIZE).


class ZeroLinear(nn.Linear):
    """A projection that starts at zero, so that a new block passes its input on unchanged."""


def norm(x: Tensor) -> Tensor:
    return F.rms_norm(x, x.shape[-1:], eps=1e-6)


def angles(positions: Tensor, count: int, slowest: float) -> Tensor:
    """Turn `(..., axes)` into `(..., axes * count)`: each coordinate at rates from 1.5 to 1.5 / slowest."""
    rates = 1.5 * torch.exp(torch.arange(count, device=positions.device) * -(math.log(slowest) / (count - 1)))
    return (positions[..., None] * rates).flatten(-2)


def rotation(positions: Tensor, slowest: float) -> Rotation:
    """Return rotary factors for `(batch, length, axes)` positions. The axes share a head's features."""
    angle = angles(positions, HEAD_SIZE // 2 // positions.shape[-1], slowest)[:, None]
    cos, sin = angle.cos(), angle.sin()
    return torch.cat([cos, cos], -1), torch.cat([-sin, sin], -1)


def _split_heads(x: Tensor) -> Tensor:
    return x.unflatten(-1, (-1, HEAD_SIZE)).transpose(1, 2)  # (batch, heads, length, HEAD_SIZE)


def _attend(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None) -> Tensor:
    if queries.requires_grad and queries.is_cpu and queries.dtype == torch.bfloat16 and bias is not None:
        # On an x86 CPU, torch's fused kernel takes three times as long to train on rows of 128.
        weights = ((queries * _ATTENTION_SCALE) @ keys.mT + bias).softmax(-1, torch.float32)
        mixed = weights.to(values.dtype) @ values
    else:
        mixed = F.scaled_dot_product_attention(queries, keys, values, bias, scale=_ATTENTION_SCALE)
    return mixed.transpose(1, 2).flatten(2)


def attention_bias(allowed: Tensor, dtype: torch.dtype) -> Tensor:
    """Turn a mask into an addend of the scores. It is finite, so a row with nothing allowed gives no NaN."""
    return torch.where(allowed, 0.0, -1e4).to(dtype)


class SelfAttention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.qkv = nn.Linear(width, 3 * width, bias=False)
        self.out = ZeroLinear(width, width, bias=False)

    def forward(
        self,
        x: Tensor,
        rotary: Rotation,
        bias: Tensor | None,
        with_past: Callable[[Tensor, Tensor], KeysValues] | None = None,
    ) -> Tensor:
        """`with_past` stores the new keys and values, and returns them behind the earlier ones."""
        heads = _split_heads(self.qkv(norm(x)))
        count = heads.shape[1] // 3
        both, values = heads.split([2 * count, count], 1)
        both = norm(both)
        both = both * rotary[0] + torch.cat(both.chunk(2, -1)[::-1], -1) * rotary[1]
        queries, keys = both.to(values.dtype).chunk(2, 1)
        if with_past:
            keys, values = with_past(keys, values)
        return self.out(_attend(queries, keys, values, bias))


class CrossAttention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.query = nn.Linear(width, width, bias=False)
        self.kv = nn.Linear(width, 2 * width, bias=False)
        self.out = ZeroLinear(width, width, bias=False)

    def remember(self, encoded: Tensor) -> KeysValues:
        """Project the encoder's output, once for a picture."""
        keys, values = _split_heads(self.kv(encoded)).chunk(2, 1)
        return norm(keys).to(values.dtype), values

    def forward(self, x: Tensor, memory: KeysValues, bias: Tensor | None) -> Tensor:
        queries = norm(_split_heads(self.query(norm(x)))).to(memory[1].dtype)
        return self.out(_attend(queries, *memory, bias))


class FeedForward(nn.Module):
    def __init__(self, width: int, inner: int) -> None:
        super().__init__()
        self.up = nn.Linear(width, inner, bias=False)
        self.down = ZeroLinear(inner, width, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        return self.down(F.gelu(self.up(norm(x))))


class EncoderLayer(nn.Module):
    def __init__(self, width: int, inner: int) -> None:
        super().__init__()
        self.attention = SelfAttention(width)
        self.feed_forward = FeedForward(width, inner)

    def forward(self, x: Tensor, rotary: Rotation, bias: Tensor | None) -> Tensor:
        x = x + self.attention(x, rotary, bias)
        return x + self.feed_forward(x)

"""The post-norm transformer decoder of the SATRNs and SwinTRN."""

from collections.abc import Callable, Sequence
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import Cache

from glyphwise.modeling.layers import KeysValues
from glyphwise.modeling.recognizers.attention import Attention
from glyphwise.modeling.recognizers.configuration_recognizers import TransformerDecoderConfig
from glyphwise.modeling.recognizers.positions import sequence_code


class TransformerDecoderLayer(nn.Module):
    def __init__(self, config: TransformerDecoderConfig, source_width: int) -> None:
        super().__init__()
        width, heads = config.decoder_hidden_size, config.decoder_attention_heads
        self.attention = Attention(width, width, heads, config.dropout)
        self.attention_norm = nn.LayerNorm(width)
        self.cross_attention = Attention(width, source_width, heads, config.dropout)
        self.cross_attention_norm = nn.LayerNorm(width)
        self.up = nn.Linear(width, config.decoder_ffn_dim)
        self.down = nn.Linear(config.decoder_ffn_dim, width)
        self.feed_forward_norm = nn.LayerNorm(width)
        self.dropout = nn.Dropout(config.dropout)

    def forward(
        self,
        x: Tensor,
        allowed: Tensor | None,
        memory: KeysValues | None = None,
        with_past: Callable[[Tensor, Tensor], KeysValues] | None = None,
    ) -> Tensor:
        own = self.attention.remember(x)
        x = self.attention_norm(x + self.attention(x, with_past(*own) if with_past else own, allowed))
        if memory is not None:
            x = self.cross_attention_norm(x + self.cross_attention(x, memory))
        inner = self.dropout(F.relu(self.up(x)))
        return self.feed_forward_norm(x + self.dropout(F.relu(self.down(inner))))


class TransformerDecoder(nn.Module):
    def __init__(self, config: TransformerDecoderConfig, source_width: int) -> None:
        super().__init__()
        self.config = config
        self.embed = nn.Embedding(config.vocab_size, config.decoder_hidden_size)
        self.dropout = nn.Dropout(config.dropout)
        self.layers = nn.ModuleList(
            TransformerDecoderLayer(config, source_width) for _ in range(config.decoder_layers)
        )
        self.head = nn.Linear(config.decoder_hidden_size, config.vocab_size)

    def _embed(self, tokens: Tensor, known: int) -> Tensor:
        x, width = self.embed(tokens), self.config.decoder_hidden_size
        return self.dropout(x * width**0.5 + sequence_code(known, x.shape[1], width, x.device).to(x.dtype))

    def remember(self, encoded: Tensor) -> list[KeysValues]:
        """Project the encoder's output for each layer, once for a picture."""
        return [layer.get_submodule("cross_attention").remember(encoded) for layer in self.layers]  # type: ignore[operator]

    def forward(self, tokens: Tensor, memories: Sequence[KeysValues], past: Cache | None = None) -> Tensor:
        """Return the logits after each of `tokens`, which follow those in `past` and are added to it."""
        known = 0 if past is None else past.get_seq_length()
        x, allowed = self._embed(tokens, known), None
        if tokens.shape[1] > 1:  # Padding only follows a formula, so the causal mask hides it too.
            steps = torch.arange(known + tokens.shape[1], device=tokens.device)
            allowed = steps <= steps[known:, None]
        for index, (layer, memory) in enumerate(zip(self.layers, memories, strict=True)):
            x = layer(x, allowed, memory, None if past is None else partial(past.update, layer_idx=index))
        return self.head(x)

    def fill(self, input_ids: Tensor) -> Tensor:
        """Return logits for masked pretraining: each token sees all others but padding, and no picture."""
        x, allowed = self._embed(input_ids, 0), (input_ids != self.config.pad_token_id)[:, None, None]
        for layer in self.layers:
            x = layer(x, allowed)
        return self.head(x)

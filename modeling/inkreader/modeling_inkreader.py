"""InkReader: an encoder over the inked cells only, and a decoder that also drafts the tokens after the next.

Positions are rotary (Su et al., 2021), in two dimensions in the encoder. The draft heads follow blockwise
parallel decoding (Stern et al., 2018). The code is Apache-2.0; a checkpoint's card gives its own terms.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import EncoderDecoderCache, initialization
from transformers.modeling_outputs import BaseModelOutput, Seq2SeqLMOutput
from transformers.utils import can_return_tuple

from glyphwise.modeling.formula_model import IGNORED, FormulaModel
from glyphwise.modeling.inkreader.configuration_inkreader import InkReaderConfig
from glyphwise.modeling.layers import (
    CrossAttention,
    EncoderLayer,
    FeedForward,
    KeysValues,
    Rotation,
    SelfAttention,
    ZeroLinear,
    angles,
    attention_bias,
    norm,
    rotation,
)
from glyphwise.reading.search import MAX_TOKENS

__all__ = ["InkReaderForConditionalGeneration"]


class InkReaderStem(nn.Module):
    """Embeds a cell: two strided convolutions over its 24-pixel patch, plus its position.

    The convolutions (8 by 8 at stride 4, then 3 by 3 at stride 2) are written as matrix products, which
    take int8 weights like every other layer.
    """

    def __init__(self, config: InkReaderConfig) -> None:
        super().__init__()
        self.fine = nn.Linear(8 * 8, config.stem_size)
        self.coarse = nn.Linear(3 * 3 * config.stem_size, 3 * config.stem_size, bias=False)
        self.project = nn.Linear(2 * 2 * 3 * config.stem_size, config.hidden_size, bias=False)
        self.place = nn.Linear(128, config.hidden_size, bias=False)

    def forward(self, patches: Tensor, positions: Tensor) -> Tensor:
        dtype = self.fine.bias.dtype
        windows = patches.unfold(-2, 8, 4).unfold(-2, 8, 4).flatten(-2)  # (batch, cells, 5, 5, 64)
        x = F.gelu(self.fine(windows.to(dtype) / 255))
        x = torch.stack([x[:, :, i : i + 3, j : j + 3].flatten(2) for i in (0, 2) for j in (0, 2)], 2)
        x = self.project(F.gelu(self.coarse(x)).flatten(2))  # (batch, cells, hidden)
        angle = angles(positions, 32, 100)
        return norm(x.to(dtype)) + 0.5 * self.place(torch.cat([angle.cos(), angle.sin()], -1).to(dtype))


class InkReaderDecoderLayer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention = SelfAttention(width)
        self.cross_attention = CrossAttention(width)
        self.feed_forward = FeedForward(width, 3 * width)

    def forward(
        self,
        x: Tensor,
        rotary: Rotation,
        causal_bias: Tensor,
        with_past: Callable[[Tensor, Tensor], KeysValues] | None,
        memory: KeysValues,
        memory_bias: Tensor | None,
    ) -> Tensor:
        x = x + self.attention(x, rotary, causal_bias, with_past)
        x = x + self.cross_attention(x, memory, memory_bias)
        return x + self.feed_forward(x)


def _cell_bias(attention_mask: Tensor | None, formulas: Tensor | None, dtype: torch.dtype) -> Tensor | None:
    """Hide padding, or in packed rows, every cell but those of each query's formula in `formulas`."""
    if attention_mask is None:
        return None
    cells = attention_mask[:, None, None]
    return attention_bias(cells > 0 if formulas is None else cells == formulas[:, None, :, None], dtype)


class InkReaderEncoder(nn.Module):
    main_input_name = "pixel_values"

    def __init__(self, config: InkReaderConfig) -> None:
        super().__init__()
        self.stem = InkReaderStem(config)
        self.layers = nn.ModuleList(
            EncoderLayer(config.hidden_size, 4 * config.hidden_size) for _ in range(config.encoder_layers)
        )

    def forward(
        self,
        pixel_values: Tensor,
        cell_positions: Tensor,
        attention_mask: Tensor | None = None,
        is_packed: bool = False,
        **_: Any,
    ) -> BaseModelOutput:
        x = self.stem(pixel_values, cell_positions)
        rotary = rotation(cell_positions, 100)
        bias = _cell_bias(attention_mask, attention_mask if is_packed else None, x.dtype)
        for layer in self.layers:
            x = layer(x, rotary, bias)
        return BaseModelOutput(last_hidden_state=norm(x))


class InkReaderDecoder(nn.Module):
    def __init__(self, config: InkReaderConfig) -> None:
        super().__init__()
        self.embed = nn.Embedding(config.vocab_size, config.hidden_size)
        self.layers = nn.ModuleList(
            InkReaderDecoderLayer(config.hidden_size) for _ in range(config.decoder_layers)
        )
        self.head = ZeroLinear(config.hidden_size, (1 + config.num_drafts) * config.vocab_size, bias=False)

    def remember(self, encoded: Tensor) -> list[KeysValues]:
        return [layer.get_submodule("cross_attention").remember(encoded) for layer in self.layers]  # type: ignore[operator]

    def forward(
        self,
        tokens: Tensor,
        memories: Sequence[KeysValues],
        attention_mask: Tensor | None = None,
        known: int = 0,
        update_cache: Callable[..., KeysValues] | None = None,
        formulas: Tensor | None = None,
    ) -> Tensor:
        """Return logits `(batch, length, 1 + drafts, vocabulary)`: the next token, the one after, and so on.

        Args:
            known: How many tokens came before `tokens`, and are in the cache.
            update_cache: Takes a layer's new keys and values and its `layer_idx`, and returns all so far.
            formulas: In packed rows, each token's formula. Positions are relative, so they need not restart.
        """
        x = self.embed(tokens)
        every_step = torch.arange(known + tokens.shape[1], device=tokens.device)
        steps = every_step[known:, None]
        rotary, is_seen = rotation(steps[None], 3000), every_step <= steps
        if formulas is not None:
            is_seen = is_seen & (formulas[:, None, None] == formulas[:, None, :, None])
        causal_bias, memory_bias = (
            attention_bias(is_seen, x.dtype),
            _cell_bias(attention_mask, formulas, x.dtype),
        )
        for index, (layer, memory) in enumerate(zip(self.layers, memories, strict=True)):
            with_past = partial(update_cache, layer_idx=index) if update_cache else None
            x = layer(x, rotary, causal_bias, with_past, memory, memory_bias)
        return self.head(norm(x)).unflatten(-1, (-1, self.embed.num_embeddings)).float()


class InkReaderForConditionalGeneration(FormulaModel):
    """Reads the cells that `InkReaderProcessor` cuts from a picture into canonical LaTeX tokens."""

    config: InkReaderConfig

    def __init__(self, config: InkReaderConfig) -> None:
        super().__init__(config)
        self.encoder = InkReaderEncoder(config)
        self.decoder = InkReaderDecoder(config)
        self.generation_config.max_length = 1 + MAX_TOKENS
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, ZeroLinear):
            initialization.zeros_(module.weight)
        elif isinstance(module, nn.Embedding):
            initialization.normal_(module.weight)
        elif module is self.encoder.stem.fine:  # Its input is mostly zeros, so it needs larger weights.
            initialization.normal_(self.encoder.stem.fine.weight, std=0.35)
            initialization.zeros_(self.encoder.stem.fine.bias)
        elif isinstance(module, nn.Linear):
            initialization.normal_(module.weight, std=module.in_features**-0.5)

    @torch.no_grad()
    def _resize_token_embeddings(
        self, new_num_tokens: int | None, pad_to_multiple_of: int | None = None, mean_resizing: bool = True
    ) -> nn.Embedding:
        """Resize the embedding and every head, which share one matrix. A new token starts as the mean one."""
        embed, head = self.decoder.embed, self.decoder.head
        self.decoder.embed = self._get_resized_embeddings(
            embed, new_num_tokens, pad_to_multiple_of, mean_resizing
        )
        heads = head.weight.unflatten(0, (1 + self.config.num_drafts, -1))  # (heads, vocabulary, hidden)
        size = self.decoder.embed.num_embeddings
        added = heads.mean(1, keepdim=True).expand(-1, max(size - heads.shape[1], 0), -1)
        head.weight = nn.Parameter(torch.cat([heads[:, :size], added], 1).flatten(0, 1))
        head.out_features = len(head.weight)
        return self.decoder.embed

    @can_return_tuple
    def forward(
        self,
        pixel_values: Tensor | None = None,
        cell_positions: Tensor | None = None,
        attention_mask: Tensor | None = None,
        decoder_input_ids: Tensor | None = None,
        labels: Tensor | None = None,
        encoder_outputs: BaseModelOutput | None = None,
        cache: EncoderDecoderCache | None = None,
        use_cache: bool | None = None,
        token_formulas: Tensor | None = None,
        **kwargs: Any,
    ) -> Seq2SeqLMOutput:
        """Return the next token's logits, and the loss when `labels` are given.

        Args:
            pixel_values: Each cell's patch, from 0 to 255, `(batch, cells, 24, 24)`.
            cell_positions: Each cell's row and column, `(batch, cells, 2)`.
            attention_mask: 1 for a cell and 0 for padding, `(batch, cells)`.
            labels: Token ids that end with the end token and are padded with -100, `(batch, length)`.
            token_formulas: For rows that hold several formulas, each token's, numbered from 1.
                `attention_mask` then numbers the cells alike.
        """
        tokens, cache = self._decoder_inputs(decoder_input_ids, labels, cache, use_cache, kwargs)
        if encoder_outputs is None:
            if pixel_values is None or cell_positions is None:
                raise ValueError(
                    "pass both `pixel_values` and `cell_positions`, as the processor returns them"
                )
            encoder_outputs = self.encoder(
                pixel_values, cell_positions, attention_mask, token_formulas is not None
            )
        encoded = encoder_outputs[0]
        past = () if cache is None else (cache.get_seq_length(), cache.self_attention_cache.update)
        logits = self.decoder(
            tokens, self._memories(encoded, cache), attention_mask, *past, formulas=token_formulas
        )
        loss = None if labels is None else self._loss(logits, labels, token_formulas)
        logits = logits[:, :, 0]
        if attention_mask is not None:  # A picture with no ink can only end.
            goes_on = torch.arange(logits.shape[-1], device=logits.device) != self.config.eos_token_id
            logits = logits.masked_fill((attention_mask.sum(1) == 0)[:, None, None] & goes_on, -1e4)
        return Seq2SeqLMOutput(loss=loss, logits=logits, cache=cache, encoder_last_hidden_state=encoded)

    def _loss(self, logits: Tensor, labels: Tensor, formulas: Tensor | None) -> Tensor:
        """The cross-entropy of the next token and, weighted down, of each draft, per label token."""
        drafts = self.config.num_drafts
        padded = F.pad(labels, (0, drafts), value=IGNORED)
        targets = padded.unfold(1, 1 + drafts, 1)  # (batch, length, 1 + drafts)
        if formulas is not None:  # No draft runs on into the next formula.
            ahead = F.pad(formulas, (0, drafts)).unfold(1, 1 + drafts, 1)
            targets = targets.masked_fill(ahead != formulas[..., None], IGNORED)
        losses = F.cross_entropy(logits.flatten(0, 2), targets.flatten(), reduction="none").view(
            targets.shape
        )
        total = losses[..., 0].sum() + self.config.draft_loss_weight * losses[..., 1:].sum()
        return total / (labels != IGNORED).sum().clamp(min=1)

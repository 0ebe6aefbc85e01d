"""LaTeX BERT: an encoder that fills in masked tokens, and tags each token with the edit that it needs.

It follows BERT (Devlin et al., 2019) in its pretraining, and GECToR (Omelianchuk et al., 2020) in
correcting by tags. Unlike BERT it has rotary positions, and is told how the brackets around each token nest.
"""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import PreTrainedModel
from transformers import initialization as init
from transformers.utils import ModelOutput

from glyphwise.correcting.opinions import DELETE, KEEP, REPLACE
from glyphwise.correcting.tokens import BARS, BRACKETS, VOCABULARY
from glyphwise.modeling.corrector.configuration_latex_bert import LatexBertConfig
from glyphwise.modeling.formula_model import IGNORED
from glyphwise.modeling.layers import (
    EncoderLayer,
    ZeroLinear,
    attention_bias,
    norm,
    rotation,
)

__all__ = ["LatexBertForCorrection", "LatexBertOutput"]

_WINDOW = 5  # Tokens that the first layer sees at once, which spares attention the nearest context.
_NESTING_SIZE = 7 * len(BRACKETS) + 2 * len(BARS)


@dataclass
class LatexBertOutput(ModelOutput):
    """Logits for each token.

    Args:
        logits: The token that belongs here, if this one is masked or wrong, `(batch, length, vocabulary)`.
        action_logits: Keep, replace or delete it, `(batch, length, 3)`.
        gap_logits: Whether a token is missing after it, `(batch, length)`.
        insertion_logits: Which token that is, `(batch, length, vocabulary)`.
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    action_logits: Tensor | None = None
    gap_logits: Tensor | None = None
    insertion_logits: Tensor | None = None


def nesting(steps: Tensor) -> Tensor:
    """Describe the gap after each token, from the `(batch, kinds, length)` steps in depth that tokens take.

    Counting is what a small transformer learns worst. Each kind of bracket gets: whether a closing one would
    help here, or an opening one; whether a stray one lies before, or after; and the depth, up to 3.
    """
    depths, bars = steps.cumsum(-1).split([len(BRACKETS), len(BARS)], 1)
    before, after = _least_so_far(depths).clamp(max=0), _least_so_far(depths.flip(-1)).flip(-1)
    inside = depths - torch.maximum(before, after)
    signs = [
        after - before,
        before - after,
        -before,
        depths[..., -1:] - after,
        inside,
        inside - 1,
        inside - 2,
    ]
    signs += [bars % 2, bars[..., -1:].expand_as(bars) % 2]
    return torch.cat(signs, 1).clamp(0, 1).mT  # (batch, length, _NESTING_SIZE)


def _least_so_far(values: Tensor) -> Tensor:
    if not torch.compiler.is_exporting():
        return values.cummin(-1).values
    places = torch.arange(values.shape[-1])  # ONNX has no running minimum.
    return (values[..., None, :] + attention_bias(places <= places[:, None], values.dtype).neg()).amin(-1)


class LatexBertEmbeddings(nn.Module):
    steps: Tensor

    def __init__(self, config: LatexBertConfig) -> None:
        super().__init__()
        self.tokens = nn.Embedding(config.vocab_size, config.embedding_size)
        self.nesting = nn.Linear(_NESTING_SIZE, config.embedding_size, bias=False)
        self.window = nn.Linear(_WINDOW * config.embedding_size, config.hidden_size, bias=False)
        self.register_buffer("steps", torch.zeros(config.vocab_size, len(BRACKETS) + len(BARS)))

    def forward(self, input_ids: Tensor, attention_mask: Tensor | None) -> Tensor:
        x = self.tokens(input_ids) + self.nesting(nesting(self.steps[input_ids].mT))
        if attention_mask is not None:
            x = x * attention_mask[..., None]
        length, x = x.shape[1], F.pad(x, (0, 0, _WINDOW // 2, _WINDOW // 2))
        return self.window(torch.cat([x[:, shift : shift + length] for shift in range(_WINDOW)], -1))


class LatexBertForCorrection(PreTrainedModel):
    """One head names masked tokens and replacements alike, so the same weights serve `fill-mask`."""

    config: LatexBertConfig
    accepts_loss_kwargs = False

    def __init__(self, config: LatexBertConfig) -> None:
        super().__init__(config)
        self.embeddings = LatexBertEmbeddings(config)
        self.layers = nn.ModuleList(
            EncoderLayer(config.hidden_size, config.intermediate_size)
            for _ in range(config.num_hidden_layers)
        )
        self.token_head = ZeroLinear(config.hidden_size, config.vocab_size)
        self.insertion_head = ZeroLinear(config.hidden_size, config.vocab_size)
        self.action_head = ZeroLinear(config.hidden_size, 4)  # The three actions, and the gap.
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, ZeroLinear):
            for weight in module.parameters():
                init.zeros_(weight)
        elif isinstance(module, nn.Linear):
            init.normal_(module.weight, std=(2 * module.in_features) ** -0.5)
        elif isinstance(module, nn.Embedding):
            init.normal_(module.weight, std=0.5)
        elif isinstance(module, LatexBertEmbeddings):
            kinds = [*BRACKETS, *(([bar], []) for bar in BARS)]
            steps = [[(token in left) - (token in right) for left, right in kinds] for token in VOCABULARY]
            missing = self.config.vocab_size - len(steps)
            init.copy_(module.steps, F.pad(torch.tensor(steps), (0, 0, 0, missing)))

    def get_input_embeddings(self) -> nn.Module:
        return self.embeddings.tokens

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        labels: Tensor | None = None,
        insertions: Tensor | None = None,
        **_: Any,
    ) -> LatexBertOutput:
        """Return all logits, or with `insertions` only the loss per labelled token.

        Args:
            labels: The token that belongs in each place, or -100. Alone, it gives the masked-modelling loss.
            insertions: The token that is missing after each place. The pad token stands for none, here and
                in `labels`, where it asks for a deletion.
        """
        x = self.encode(input_ids, attention_mask)
        if labels is not None and insertions is not None:
            with torch.autocast(x.device.type, enabled=False):  # Its shapes change with every batch.
                return LatexBertOutput(
                    loss=self._editing_loss(x.to(self.dtype), input_ids, labels, insertions)
                )
        logits, actions = self.token_head(x), self.action_head(x)
        loss = None if labels is None else F.cross_entropy(logits.flatten(0, 1).float(), labels.flatten())
        return LatexBertOutput(loss, logits, actions[..., :3], actions[..., 3], self.insertion_head(x))

    def encode(self, input_ids: Tensor, attention_mask: Tensor | None = None) -> Tensor:
        x = self.embeddings(input_ids, attention_mask)
        places = torch.arange(input_ids.shape[1], device=x.device)[None, :, None]
        rotary: Any = tuple(factor.to(x.dtype) for factor in rotation(places, 1000))
        bias = None if attention_mask is None else attention_bias(attention_mask[:, None, None] > 0, x.dtype)
        for layer in self.layers:
            x = layer(x, rotary, bias)
        return norm(x)

    def _editing_loss(self, x: Tensor, input_ids: Tensor, labels: Tensor, insertions: Tensor) -> Tensor:
        """The vocabulary's logits are computed only where a token is wanted, which is in few places."""
        is_labelled, none = labels != IGNORED, self.config.pad_token_id
        x, input_ids, labels, insertions = (each[is_labelled] for each in (x, input_ids, labels, insertions))
        actions = torch.where(labels == input_ids, KEEP, torch.where(labels == none, DELETE, REPLACE))
        is_replaced, has_gap, logits = actions == REPLACE, insertions != none, self.action_head(x).float()
        losses = [
            F.cross_entropy(logits[:, :3], actions, reduction="sum"),
            F.binary_cross_entropy_with_logits(logits[:, 3], has_gap.float(), reduction="sum"),
            F.cross_entropy(self.token_head(x[is_replaced]).float(), labels[is_replaced], reduction="sum"),
            F.cross_entropy(self.insertion_head(x[has_gap]).float(), insertions[has_gap], reduction="sum"),
        ]
        return torch.stack(losses).sum() / len(labels)

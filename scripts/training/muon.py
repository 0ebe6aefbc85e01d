"""Muon for a model's hidden matrices and AdamW for the rest, as one optimiser."""

from typing import Any

import torch
from torch import nn

# These meet tokens or pixels on one side, where orthogonal updates do not suit.
_AT_THE_ENDS = (
    "decoder.embed",
    "decoder.head",
    "stem.fine",
    "embeddings.tokens",
    "embeddings.nesting",
    "_head",
)


class Muon(torch.optim.Optimizer):
    def __init__(self, model: nn.Module, lr: float, weight_decay: float) -> None:
        hidden: list[nn.Parameter] = []
        rest: list[nn.Parameter] = []
        for name, weight in model.named_parameters():
            if weight.requires_grad:
                is_hidden = weight.ndim == 2 and not any(end in name for end in _AT_THE_ENDS)
                (hidden if is_hidden else rest).append(weight)
        super().__init__([*hidden, *rest], {"lr": lr})
        self._parts = (
            torch.optim.Muon(hidden, weight_decay=weight_decay, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0.01, foreach=True),
        )

    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        # The rate and the state live here, where schedules and checkpoints find them.
        for part in self._parts:
            part.state, part.param_groups[0]["lr"] = self.state, self.param_groups[0]["lr"]
            part.step()

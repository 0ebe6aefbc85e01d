"""Teach the transformer decoder LaTeX from text alone, by hiding tokens, before it sees a picture."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence

from glyphwise.latex.parsing import LatexError
from glyphwise.modeling.formula_model import IGNORED
from glyphwise.processing.data.texts import load_texts
from glyphwise.scripts.training.models import Recognizer
from glyphwise.scripts.training.recipe import Optimizer, Recipe
from glyphwise.scripts.training.trainer import RecipeTrainer


@dataclass(frozen=True)
class Masker:
    """The start token, which is never a label, stands for a hidden one.

    The place before a hidden token must name it, because that is where the output layer names it in reading.
    """

    start: int
    pad: int
    share: float

    def __call__(self, batch: Sequence[tuple[tuple[int, int], list[int]]]) -> dict[str, Tensor]:
        shown, labels = [], []
        for seed, ids in batch:
            tokens, is_hidden = torch.tensor(ids), torch.zeros(len(ids), dtype=torch.bool)
            count = max(round(self.share * len(ids)), 1)
            is_hidden[np.random.default_rng(seed).choice(len(ids), count, replace=False)] = True
            shown.append(F.pad(tokens.masked_fill(is_hidden, self.start), (1, 0), value=self.start))
            labels.append(F.pad(tokens.masked_fill(~is_hidden, IGNORED), (0, 1), value=IGNORED))
        return {
            "input_ids": pad_sequence(shown, True, self.pad),
            "labels": pad_sequence(labels, True, IGNORED),
        }


class _Filling(nn.Module):
    """Processes share gradients only through a module's `forward`."""

    def __init__(self, decoder: Any) -> None:
        super().__init__()
        self.decoder = decoder

    def forward(self, input_ids: Tensor) -> Tensor:
        return self.decoder.fill(input_ids)


class _Pretrainer(RecipeTrainer):
    has_unused_weights = True  # There is no picture to attend to.

    def token_loss(self, model: nn.Module, inputs: dict[str, Any]) -> Tensor:
        return F.cross_entropy(model(inputs["input_ids"]).transpose(1, 2), inputs["labels"])

    def _save_checkpoint(self, model: nn.Module, trial: Any) -> None:
        """The result becomes the run's starting model."""


def pretrain_decoder(student: Recognizer, recipe: Recipe, folder: Path) -> tuple[float, float]:
    """Return the first and the last logged loss."""
    settings, tokenizer = recipe.pretraining, student.processor.tokenizer
    assert settings is not None
    texts = load_texts(settings.text)
    shuffled = (texts[index] for index in np.random.default_rng(recipe.seed).permutation(len(texts)))
    rows = list(
        islice(_encoded(shuffled, tokenizer, recipe.max_sequence), settings.steps * settings.batch_size)
    )
    if not rows:
        raise ValueError(f"{', '.join(map(str, settings.text))}: no formula fits the model's vocabulary")
    plan = Recipe(
        max_steps=settings.steps,
        batch_size=settings.batch_size,
        optimizer=Optimizer(lr=settings.lr),
        **recipe.model_dump(include={"seed", "precision", "logging_steps"}),
    )
    masker = Masker(tokenizer.bos_token_id, tokenizer.pad_token_id, settings.masked_share)
    trainer = _Pretrainer(_Filling(student.model.decoder), plan, folder, rows, data_collator=masker)
    trainer.train()
    losses = [entry["loss"] for entry in trainer.state.log_history if "loss" in entry]
    return losses[0], losses[-1]


def _encoded(texts: Iterator[str], tokenizer: Any, longest: int) -> Iterator[list[int]]:
    for text in texts:
        try:
            ids = tokenizer(text)["input_ids"]
        except LatexError:
            continue
        if 1 < len(ids) <= longest:
            yield ids

"""Batches of spoilt formulas, each of one length, so that almost nothing is padding."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch

from glyphwise.correcting.balance import faults
from glyphwise.correcting.opinions import encode
from glyphwise.correcting.tokens import MASK, MAX_TOKENS, names_of
from glyphwise.labels import bare_label
from glyphwise.latex.vocabulary import CHARACTERS
from glyphwise.modeling.formula_model import IGNORED
from glyphwise.processing.drawing.texts import numbered_lines
from glyphwise.processing.processing_latex_bert import LatexBertProcessor
from glyphwise.scripts.training.corrector.damage import Damage, Ids

ROW_TOKENS = 64  # A recipe's `batch_size` counts rows of so many tokens.

_BRACED_SHARE = 0.7
_GROWTH = 2  # Damage adds at most so many tokens.
# Matrix products in bfloat16 are compiled anew for each shape, so there are few.
_WIDTHS = (
    0,
    12,
    16,
    20,
    24,
    32,
    40,
    48,
    56,
    64,
    80,
    96,
    112,
    128,
    160,
    192,
    256,
    384,
    MAX_TOKENS + 2 + _GROWTH,
)

Pair = tuple[Ids, Ids]  # What is shown, and its truth.


def read_formulas(file: Path, vocabulary: Mapping[str, int]) -> list[Ids]:
    """Return those that TeX would take. Most get braces around each script, as recognizers write them."""
    formulas, random = [], Random(0)
    for _, line in numbered_lines(file):
        names = names_of(bare_label(line))
        if random.random() < _BRACED_SHARE:
            for at in range(len(names) - 1, 0, -1):
                if names[at - 1] in "^_" and names[at] in CHARACTERS:
                    names[at : at + 1] = "{", names[at], "}"
        if 1 < len(names) <= MAX_TOKENS and not faults(names):
            formulas.append(encode(names, vocabulary))
    if not formulas:
        raise ValueError(
            f"{file}: the file holds no formula of 2 to {MAX_TOKENS} tokens whose braces balance"
        )
    return formulas


class Shelf:
    """Pairs in order of length. Each source is drawn from in proportion to the root of its size in tokens."""

    def __init__(self, sources: Sequence[Sequence[Pair]]) -> None:
        pairs = [pair for source in sources for pair in source]
        sizes = [sum(len(shown) for shown, _ in source) for source in sources]
        lengths = np.array([len(shown) for shown, _ in pairs])
        order = lengths.argsort(kind="stable")
        weights = np.repeat([size**-0.5 for size in sizes], list(map(len, sources)))[order]
        self._pairs, self._lengths = [pairs[at] for at in order], lengths[order]
        self._by_formula, self._by_token = weights.cumsum(), (weights * self._lengths).cumsum()

    def draw(self, tokens: int, random: Random) -> tuple[list[Pair], int]:
        """Return pairs that fill about `tokens` places, and a width for them that allows for damage."""
        length = self._lengths[self._by_token.searchsorted(random.random() * self._by_token[-1])]
        rung = int(np.searchsorted(_WIDTHS, length + _GROWTH))
        first, end = self._lengths.searchsorted(np.array(_WIDTHS[rung - 1 : rung + 1]) - _GROWTH, "right")
        low, high = self._by_formula[first - 1] if first else 0, self._by_formula[end - 1]
        marks = [random.uniform(low, high) for _ in range(max(tokens // _WIDTHS[rung], 1))]
        return [self._pairs[at] for at in self._by_formula.searchsorted(marks)], _WIDTHS[rung]


@dataclass(frozen=True)
class Batches:
    """The collators of both stages. Each draws its batch from the seed of its first row.

    Args:
        readings: Real readings beside their truth, which make up `real_share` of the batches for editing.
    """

    processor: LatexBertProcessor
    damage: Damage
    texts: Shelf
    readings: Shelf | None
    real_share: float
    masked_share: float

    def for_masking(self, rows: Sequence[tuple[Any, Any]]) -> dict[str, torch.Tensor]:
        batch = self._batch(self.texts, self._mask, len(rows), Random(str(rows[0][0])))
        is_shown = batch["input_ids"] != self.processor.tokenizer.convert_tokens_to_ids(MASK)
        batch["labels"][is_shown] = IGNORED
        return batch

    def for_editing(self, rows: Sequence[tuple[Any, Any]]) -> dict[str, torch.Tensor]:
        random = Random(f"editing {rows[0][0]}")
        if self.readings and random.random() < self.real_share:
            return self._batch(self.readings, lambda ids, random: None, len(rows), random)
        return self._batch(self.texts, self._spoil, len(rows), random)

    def _batch(
        self, shelf: Shelf, spoil: Callable[[Ids, Random], None], rows: int, random: Random
    ) -> dict[str, torch.Tensor]:
        drawn, width = shelf.draw(rows * ROW_TOKENS, random)
        pairs = [(shown.copy(), truth) for shown, truth in drawn]
        for shown, _ in pairs:
            spoil(shown, random)
        return {name: torch.from_numpy(array) for name, array in self.processor.tag(pairs, width).items()}

    def _mask(self, ids: Ids, random: Random) -> None:
        self.damage.mask(ids, random, self.masked_share)

    def _spoil(self, ids: Ids, random: Random) -> None:
        """Some formulas are masked, so that the model goes on serving `fill-mask`. Some stay whole."""
        choice = random.random()
        if choice < 0.1:
            self.damage.mask(ids, random, 0.12)
        elif choice < 0.83:
            spoil = self.damage.unbalance if choice < 0.6 else self.damage.confuse
            spoil(ids, random)
            if len(ids) > 20 and random.random() < 0.15:
                spoil(ids, random)

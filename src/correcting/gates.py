"""The gates, which decide whether the model's edits are made."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

GATES = ("confidence", "bleu")

_ORDERS = 4


@dataclass(frozen=True)
class Gates:
    """The chosen gate, and the thresholds of both. A confidence must exceed its threshold, so 1 is never.

    Args:
        bleu: A rewrite whose BLEU against the input is at least this is dropped.
        delimiter: For an edit that pairs up a plain delimiter, on the text's evidence alone.
        symbol: For any other edit of a formula that TeX would take, on the text's evidence alone.
        weighed: For either, once the recognizer's token probabilities are weighed in.
    """

    gate: str = "confidence"
    bleu: float = 1.0
    delimiter: float = 0.6
    symbol: float = 1.0
    weighed: float = 0.4

    def __post_init__(self) -> None:
        if self.gate not in GATES:
            raise ValueError(f"`gate` is {self.gate!r}; choose from {', '.join(GATES)}")
        for value in (self.bleu, self.delimiter, self.symbol, self.weighed):
            if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1:
                raise ValueError(f"a gate's `threshold` is {value!r}; pass a number from 0 to 1")

    def choose(self, gate: str | None = None, threshold: float | None = None) -> Self:
        """A `threshold` takes the place of all the tuned ones."""
        chosen = replace(self, gate=self.gate if gate is None else gate)
        if threshold is None:
            return chosen
        return replace(chosen, bleu=threshold, delimiter=threshold, symbol=threshold, weighed=threshold)


def weigh_in(probability: float, certainty: float) -> float:
    """Multiply the odds for an edit by the recognizer's odds against the token that it wrote there."""
    for_it, against = probability * (1 - certainty), (1 - probability) * certainty
    return for_it / (for_it + against) if for_it else 0.0


def bleu(candidate: Sequence[str], reference: Sequence[str]) -> float:
    """Sentence BLEU-4. Orders above the first add one to both counts, as in Lin and Och (2004).

    Example:
        >>> round(bleu("abcd", "abce") ** 4, 4)  # 3/4 * 3/4 * 2/3 * 1/2
        0.1875
    """
    if not candidate:
        return 0.0
    product = 1.0
    for order in range(1, _ORDERS + 1):
        own, wanted = (
            Counter(tuple(tokens[at : at + order]) for at in range(len(tokens) - order + 1))
            for tokens in (candidate, reference)
        )
        product *= ((own & wanted).total() + (order > 1)) / (own.total() + (order > 1))
    return product ** (1 / _ORDERS) * math.exp(min(1 - len(reference) / len(candidate), 0))

"""Share formulas out among folds that resemble each other."""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

HARD_CONSTRUCTS = frozenset({"\\int", "\\lim", "\\frac"})
_PROPORTION_BINS = 10
# How much a formula's hard constructs and its proportions each count, beside one token.
_TRAIT_WEIGHT = 8.0


def stratified_folds(
    tokens: Sequence[Sequence[str]], aspects: Sequence[float], count: int = 5, seed: int = 21
) -> np.ndarray:
    """Return each formula's fold. Sizes differ by one at most.

    Formulas with the rarest tokens choose first, each the fold that has least of what it brings. That is a
    greedy descent on the chi-squared distance between the folds.

    Args:
        tokens: Each formula's tokens.
        aspects: Each picture's width over its height.
    """
    if len(tokens) != len(aspects):
        raise ValueError(f"got {len(tokens)} formulas and {len(aspects)} aspects; pass one for each")
    if count < 1:
        raise ValueError(f"`count` is {count}, but there must be at least one fold")
    folds = np.zeros(len(tokens), dtype=np.int64)
    if not len(tokens):
        return folds
    traits, amounts = _describe(tokens, np.asarray(aspects))
    totals = np.bincount(np.concatenate(traits), np.concatenate(amounts))
    rarest = [totals[own].min() for own in traits]
    held = np.zeros((len(totals), count))  # Each fold's share of each trait.
    sizes, closed = [0] * count, np.zeros(count)
    size, spare = divmod(len(tokens), count)
    for at in np.lexsort((np.random.default_rng(seed).random(len(tokens)), rarest)):
        own, amount = traits[at], amounts[at]
        folds[at] = fold = (amount @ held[own] + closed + np.multiply(sizes, 1e-12)).argmin()
        held[own, fold] += amount / totals[own]
        sizes[fold] += 1
        if sizes[fold] >= size:
            spare -= sizes[fold] > size
            closed[np.greater_equal(sizes, size + bool(spare))] = np.inf
    return folds


def _describe(
    tokens: Sequence[Sequence[str]], aspects: np.ndarray
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Return the ids of each formula's traits, and how much of each it has."""
    bins = np.digitize(aspects, np.quantile(aspects, np.arange(1, _PROPORTION_BINS) / _PROPORTION_BINS))
    ids: dict[Hashable, int] = {}
    traits, amounts = [], []
    for formula, proportion in zip(tokens, bins.tolist(), strict=True):
        counts = Counter(formula)
        own = {**counts, HARD_CONSTRUCTS.intersection(counts): _TRAIT_WEIGHT, proportion: _TRAIT_WEIGHT}
        traits.append(np.array([ids.setdefault(trait, len(ids)) for trait in own], dtype=np.int32))
        amounts.append(np.array(list(own.values()), dtype=np.float32))
    return traits, amounts

import time
from collections import Counter

import numpy as np
import pytest

from glyphwise.processing.data.folds import stratified_folds


@pytest.fixture(scope="module")
def formulas():
    """Tokens by Zipf's law, so that many are rare, and the pictures' proportions."""
    random = np.random.default_rng(0)
    names = [*"xy{}^_", "\\frac", *map(str, range(20)), "\\int", *map(str, range(20, 60)), "\\lim"]
    names += map(str, range(60, 300))
    odds = 1 / np.arange(1, len(names) + 1) ** 1.5
    tokens = [random.choice(names, random.integers(1, 40), p=odds / odds.sum()).tolist() for _ in range(2003)]
    return tokens, random.lognormal(1, 0.6, len(tokens))


def spreads(groups, folds):
    """Return, for each item, its count in the fold that has most less that in the fold that has least."""
    counts = [
        Counter(item for own, at in zip(groups, folds, strict=True) if at == fold for item in own)
        for fold in range(5)
    ]
    return {item: np.ptp([count[item] for count in counts]) for item in sum(counts, Counter())}


def test_every_token_is_shared_out_better_than_by_chance(formulas):
    tokens, aspects = formulas
    folds = stratified_folds(tokens, aspects)
    assert sorted(np.bincount(folds)) == [400, 400, 401, 401, 401]
    ours, chance = spreads(tokens, folds), spreads(tokens, np.random.default_rng(1).permutation(folds))
    assert sum(ours.values()) < sum(chance.values()) / 3
    totals = Counter(token for formula in tokens for token in formula)
    rare = [ours[token] for token, total in totals.items() if total <= 10]
    assert len(rare) > 50 and max(rare) <= 2


def test_hard_constructs_and_proportions_are_balanced(formulas):
    tokens, aspects = formulas
    folds = stratified_folds(tokens, aspects)
    hard = [{"\\int", "\\lim", "\\frac"} & set(formula) for formula in tokens]
    fifths = (aspects.argsort().argsort() * 5 // len(aspects))[:, None]
    # By chance, these spreads would be about 20.
    assert max(spreads(hard, folds).values()) <= 5
    assert max(spreads(fifths, folds).values()) <= 5


def test_the_seed_decides(formulas):
    first, again, other = (stratified_folds(*formulas, seed=seed) for seed in (1, 1, 2))
    assert (first == again).all() and (first != other).mean() > 0.5


@pytest.mark.parametrize(("rows", "count"), [(0, 5), (1, 5), (3, 5), (5, 5), (7, 5), (7, 2), (4, 1)])
@pytest.mark.parametrize("formula", [[], ["x"]])
def test_tiny_sets(rows, count, formula):
    sizes = np.bincount(stratified_folds([formula] * rows, [1.0] * rows, count), minlength=count)
    assert (len(sizes), sizes.sum()) == (count, rows) and np.ptp(sizes) <= 1 and sizes[0] == sizes.max()


def test_time_is_linear(formulas):
    def seconds(times):
        start = time.process_time()
        stratified_folds(formulas[0] * times, np.tile(formulas[1], times))
        return time.process_time() - start

    assert seconds(20) < 40 * seconds(2)  # A quadratic cost would make it 100 times.


def test_bad_input():
    with pytest.raises(ValueError, match="2 formulas and 1 aspects"):
        stratified_folds([["a"], ["b"]], [1.0])
    with pytest.raises(ValueError, match="at least one fold"):
        stratified_folds([["a"]], [1.0], count=0)

"""What a model thinks of a formula: the probability of every edit of one token."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from glyphwise.correcting.tokens import DELIMITING, END, LEFTS, PAD, RIGHTS, START, UNKNOWN
from glyphwise.latex.vocabulary import ARITY, CHARACTERS, FUNCTIONS, GRIDS

KEEP, REPLACE, DELETE = range(3)

# Takes ids `(length,)` and gives `(length, 2, vocabulary)`: for each place, the probability that a token
# replaces it, and that one is missing after it. Replacing by the pad token deletes.
Backend = Callable[[np.ndarray], np.ndarray]

_MOST = 24
_NEGLIGIBLE = 1e-3
# A stray `\left(` is far rarer in readings than in training, and deleting one changes the sense.
_STRAY_SIZED = 0.01
_SYMBOLS = {*CHARACTERS, *FUNCTIONS, *DELIMITING, "'"} - {"\\left", "\\right"}
# A command gives way only to one with as many arguments. Spaces and unknown macros are never edited.
_SHAPES = {**dict.fromkeys(_SYMBOLS, 0), **{name: ARITY[name] for name in ARITY if name not in GRIDS}}


class Suggestion(NamedTuple):
    """Put `name`, which is empty for a deletion, in place of the tokens from `first` up to `end`."""

    probability: float
    first: int
    end: int
    name: str


class Opinion(NamedTuple):
    """`wholeness` is the probability that no edit is needed. The likeliest suggestion comes first."""

    wholeness: float
    suggestions: list[Suggestion]


def encode(names: Sequence[str], vocabulary: Mapping[str, int]) -> list[int]:
    unknown = vocabulary[UNKNOWN]
    return [vocabulary.get(name, unknown) for name in (START, *names, END)]


class Critic:
    def __init__(self, backend: Backend, vocabulary: Mapping[str, int]) -> None:
        self._backend, self._vocabulary = backend, vocabulary
        names = sorted(vocabulary, key=vocabulary.__getitem__)
        self._names = ["" if name == PAD else name for name in names]
        self._is_delimiting = np.array([name in DELIMITING or not name for name in self._names])
        self._is_sized = np.array([name in LEFTS + RIGHTS and name[-1] not in "t." for name in self._names])

    def __call__(self, names: tuple[str, ...], only_delimiting: bool) -> Opinion:
        """With `only_delimiting`, suggest edits of braces and delimiters, however unlikely they are."""
        ids = np.array(encode(names, self._vocabulary), np.int64)
        table = self._backend(ids)[:-1]
        table[np.arange(len(table)), 0, ids[:-1]] = table[0, 0] = 0
        totals = table.sum(2)
        wholeness = float((1 - totals).clip(0).prod(dtype=np.float64))
        table[self._is_sized[ids[:-1]], 0, self._vocabulary[PAD]] *= _STRAY_SIZED
        if only_delimiting:
            table *= self._is_delimiting
            table[~self._is_delimiting[ids[:-1]], 0] = 0
        least = min(_NEGLIGIBLE * table.max(), _NEGLIGIBLE) if only_delimiting else _NEGLIGIBLE
        (likely,) = np.nonzero(table.ravel() > least)
        likely = likely[np.argsort(-table.ravel()[likely], kind="stable")[:_MOST]]
        suggestions = []
        for at, is_insertion, index in zip(*np.unravel_index(likely, table.shape), strict=True):
            first, name = int(at - 1 + is_insertion), self._names[index]
            if _keeps_shape("" if is_insertion else names[first], name):
                suggestions.append(Suggestion(float(table[at, is_insertion, index]), first, int(at), name))
        return Opinion(wholeness, suggestions)


def _keeps_shape(old: str, new: str) -> bool:
    before = 0 if not old or old in DELIMITING else _SHAPES.get(old, -1)
    return old != new and before == (_SHAPES.get(new) if new else 0)

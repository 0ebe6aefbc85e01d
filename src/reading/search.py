"""Search for the likeliest tokens that the grammar allows: the one decoding loop of both back ends."""

import heapq
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np

from glyphwise.ink.cells import Cells
from glyphwise.latex.grammar import Grammar, State
from glyphwise.latex.vocabulary import END, START

MAX_TOKENS = 400

_GUIDE_TOKENS = 32
# Hardly any formula has more tokens than this for its cells of ink, so repeats beyond it are made up.
_TOKENS_PER_CELL, _SPARE_TOKENS = 0.6, 12


class Backend(Protocol):
    """A network, as two calls. Only the back end looks inside its state."""

    uses_one_core: bool  # If so, many pictures are read on a thread each.

    def encode(self, cells: Cells) -> Any:
        """Return the state in which no token is known yet."""

    def step(self, state: Any, known: int, tokens: list[int]) -> tuple[np.ndarray, Any]:
        """Keep the first `known` tokens of `state`, and feed `tokens` after them.

        Returns:
            Log-probabilities `(tokens, 1 + drafts, vocabulary)`, and the new state.
        """


@dataclass(frozen=True)
class Lexicon:
    """A model's tokens by id, with their grammar."""

    tokens: Mapping[int, str]
    grammar: Grammar
    start: int
    end: int

    @classmethod
    def of(cls, vocabulary: Mapping[str, int], width: int) -> Self:
        """`width` is the number of ids that the model scores."""
        tokens = {index: token for token, index in vocabulary.items()}
        return cls(tokens, Grammar(tokens, width), vocabulary[START], vocabulary[END])


@dataclass(frozen=True)
class Hypothesis:
    """Token ids, without the start and end tokens.

    Args:
        steps: The log-probability of each token, and then of the end.
        finished: False if the search was stopped, in a loop or at the length limit.
        forks: For each step, the log-probabilities of all tokens and the grammar's state.
    """

    ids: tuple[int, ...]
    steps: np.ndarray
    finished: bool = True
    forks: Sequence[tuple[np.ndarray, State]] = ()

    @property
    def log_probability(self) -> float:
        return float(self.steps.sum()) if self.finished else -math.inf

    def ceiling(self, path: Sequence[int]) -> float:
        """Return a bound on the probability of another path, end included: that up to where it turns off."""
        shared = next((at for at, own in enumerate(self.ids) if own != path[at]), len(self.ids))
        turn = self.forks[shared][0][path[shared]] if shared < len(self.forks) else 0
        return math.exp(self.steps[:shared].sum() + turn)


class Search:
    """Decodes one picture, which is encoded once for all of its searches."""

    def __init__(self, backend: Backend, lexicon: Lexicon, cells: Cells, limit: int = MAX_TOKENS) -> None:
        self._backend, self._lexicon, self._limit = backend, lexicon, limit
        self._plausible = int(_TOKENS_PER_CELL * len(cells)) + _SPARE_TOKENS
        self._state = backend.encode(cells)

    def greedy(self, guide: Sequence[int] = (), forced: int = 0) -> Hypothesis:
        """Take the likeliest allowed token at every step, after the first `forced` tokens of `guide`.

        Each pass feeds the newest token with drafts of those after it: from `guide`, a similar reading, while
        it agrees, and otherwise from the model. A draft that turns out to be the model's own choice has its
        successor computed already, so drafts save passes and choose nothing.
        """
        grammar, end = self._lexicon.grammar, self._lexicon.end
        places = {(guide[at - 2], guide[at - 1]): at for at in range(len(guide), 1, -1)}
        ids: list[int] = []
        steps: list[float] = []
        forks: list[tuple[np.ndarray, State]] = []
        syntax, fed = grammar.start, [self._lexicon.start, *guide]
        while len(ids) < self._limit:
            fed = fed[: self._limit - len(ids)]
            scores, self._state = self._backend.step(self._state, len(ids), fed)
            for at, choices in enumerate(scores.argmax(-1).tolist()):
                choice = guide[len(ids)] if len(ids) < forced else choices[0]
                if (following := grammar.advance(syntax, choice)) is None:
                    choice = int(np.where(grammar.allowed(syntax), scores[at, 0], -np.inf).argmax())
                    following = grammar.advance(syntax, choice) or syntax
                steps.append(scores.item(at, 0, choice))
                forks.append((scores[at, 0], syntax))
                if choice == end:
                    return Hypothesis(tuple(ids), np.array(steps), forks=forks)
                ids.append(choice)
                syntax = following
                if fed[at + 1 : at + 2] != [choice]:
                    break
            if len(ids) > self._plausible and (kept := _before_repeats(ids)) < len(ids):
                del ids[kept:], steps[kept:]
                break
            place = places.get((ids[-2], choice)) if len(ids) > 1 else None
            fed = [choice, *(guide[place : place + _GUIDE_TOKENS] if place else choices[1:])]
        return Hypothesis(tuple(ids), np.array([*steps, -math.inf]), finished=False)

    def beam(self, best: Hypothesis, width: int) -> list[Hypothesis]:
        """Return up to `width` readings, likeliest first, by branching off `best` and then off its branches.

        This is beam search in best-first order: the likeliest open branch is always the next to be finished,
        so that nearly all of its tokens are drafted by its parent.
        """
        found, branches = [best], self._branches(best, 0, width)
        heapq.heapify(branches)
        for _ in range(2 * (width - 1)):
            if not branches or (len(found) >= width and -branches[0][0] < found[width - 1].log_probability):
                break
            _, guide, forced = heapq.heappop(branches)
            if (branch := self.greedy(guide, forced)).finished:
                found = sorted([*found, branch], key=lambda hypothesis: -hypothesis.log_probability)
                for entry in self._branches(branch, forced, width):
                    heapq.heappush(branches, entry)
        return found[:width]

    def judge(self, ids: Sequence[int]) -> np.ndarray:
        """Return the log-probability of each of a reading's tokens, and then of its end."""
        scores, _ = self._backend.step(self._state, 0, [self._lexicon.start, *ids])
        return scores[np.arange(len(ids) + 1), 0, [*ids, self._lexicon.end]]

    def _branches(
        self, parent: Hypothesis, forced: int, count: int
    ) -> list[tuple[float, tuple[int, ...], int]]:
        """For the best rival tokens: minus the log-probability so far, a guide, and how much it forces."""
        if not parent.finished or forced > len(parent.ids):
            return []
        allowed = np.array([self._lexicon.grammar.allowed(syntax) for _, syntax in parent.forks])
        allowed[np.arange(len(allowed)), [*parent.ids, self._lexicon.end]] = allowed[:forced] = False
        before = parent.steps.cumsum() - parent.steps
        costs = np.where(allowed, -before[:, None] - [scores for scores, _ in parent.forks], np.inf)
        cheapest = np.unravel_index(
            np.argpartition(costs, min(2 * count, costs.size - 1), axis=None)[: 2 * count], costs.shape
        )
        return [
            (costs.item(at, rival), (*parent.ids[:at], rival, *parent.ids[at + 1 :]), at + 1)
            for at, rival in np.transpose(cheapest).tolist()
            if allowed[at, rival]
        ]


def _before_repeats(ids: list[int]) -> int:
    """Return the length of `ids` without the repeats, if it ends in three or more copies of a phrase."""
    for period in range(1, len(ids) // 3 + 1):
        span = max(2 * period, 8)
        if ids[-span:] == ids[-span - period : -period]:
            kept = len(ids) - span
            while kept > period and ids[kept - 1] == ids[kept - 1 - period]:
                kept -= 1
            return kept
    return len(ids)

"""Think harder only when unsure: further looks and beam search propose readings, and the looks vote."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from glyphwise.ink.cells import Cells
from glyphwise.reading.search import Backend, Hypothesis, Lexicon, Search

# A first reading stands if its average token, and its weakest, are at least this likely.
_SURE_AVERAGE, _SURE_WEAKEST = math.log(0.988), math.log(0.5)
_ROUNDS = (3, 6)  # After so many looks, the vote ends if one reading leads by `_CLEAR_LEAD`.
_CLEAR_LEAD = 0.4
_CELLS_IN_ALL = 1200  # Large formulas get fewer looks.
_BEAM_WIDTH = 2

Ids = tuple[int, ...]


@dataclass(frozen=True)
class Candidate:
    """A reading, with the probability that each look gives each of its tokens and its end."""

    ids: Ids
    steps: np.ndarray  # Logarithms, (looks, tokens + 1).
    finished: bool = True

    @property
    def support(self) -> float:
        """The probability of the whole reading, averaged over the looks."""
        return float(np.exp(self.steps.sum(1)).mean())

    def certainties(self) -> tuple[float, ...]:
        """The probability of each token. The last one also bears any doubt that the formula ends there.

        A look counts by its support for the tokens so far, so that the product of all is `support`.
        """
        so_far = np.logaddexp.reduce(self.steps.cumsum(1)) - math.log(len(self.steps))
        ends = np.append(so_far[:-2], so_far[-1] if self.finished else so_far[-2:-1])
        return tuple(np.exp(np.diff(ends, prepend=0)).tolist())[: len(self.ids)]


class Vote:
    """Reads one formula. `winner` is the reading with most support, whether or not others are asked for."""

    def __init__(self, backend: Backend, lexicon: Lexicon, first: Cells, further: Iterator[Cells]) -> None:
        self._backend, self._lexicon = backend, lexicon
        self._searches: list[Search] = []
        self._favourites: list[Hypothesis] = []  # Each look's own reading.
        self._steps: dict[Ids, dict[int, np.ndarray]] = {}  # By reading, and then by look.
        favourite = self._look(first)
        self.winner = Candidate(favourite.ids, favourite.steps[None], favourite.finished)
        if favourite.steps.mean() < _SURE_AVERAGE or favourite.steps.min() < _SURE_WEAKEST:
            self._think(islice(further, max(_CELLS_IN_ALL // len(first), _ROUNDS[0]) - 1))

    def _lead(self) -> float:
        """How much more support the winner has than any other reading is known to have."""
        rivals = (self._known_support(ids) for ids in self._steps if ids != self.winner.ids)
        return self.winner.support - max(rivals, default=0.0)

    def runners_up(self, count: int) -> list[Candidate]:
        """Return about `count` other readings, best first."""
        self._branch(count + 3)  # Some branches never finish, and some are spelt alike.
        rivals = [self._judged(ids) for ids in self._proposals()[: count + 3] if ids != self.winner.ids]
        return sorted(rivals, key=lambda candidate: -candidate.support)

    def _think(self, further: Iterator[Cells]) -> None:
        for cells in further:
            self._look(cells)
            if len(self._searches) in _ROUNDS:
                self._count()
                if self._lead() >= _CLEAR_LEAD:
                    return
        self._branch(_BEAM_WIDTH)
        self._count()

    def _look(self, cells: Cells) -> Hypothesis:
        search = Search(self._backend, self._lexicon, cells)
        favourite = search.greedy(guide=next(iter(self._proposals()), ()))
        self._note(len(self._searches), favourite)
        self._searches.append(search)
        self._favourites.append(favourite)
        return favourite

    def _branch(self, width: int) -> None:
        """Run beam search on the surest look."""
        look = int(np.argmax([favourite.log_probability for favourite in self._favourites]))
        for hypothesis in self._searches[look].beam(self._favourites[look], width):
            self._note(look, hypothesis)

    def _note(self, look: int, hypothesis: Hypothesis) -> None:
        if hypothesis.finished:
            self._steps.setdefault(hypothesis.ids, {}).setdefault(look, hypothesis.steps)

    def _known_support(self, ids: Ids) -> float:
        return sum(math.exp(steps.sum()) for steps in self._steps[ids].values()) / len(self._searches)

    def _proposals(self) -> list[Ids]:
        return sorted(self._steps, key=self._known_support, reverse=True)

    def _judged(self, ids: Ids) -> Candidate:
        known = self._steps[ids]
        for look, search in enumerate(self._searches):
            if look not in known:
                known[look] = search.judge(ids)
        return Candidate(ids, np.array([known[look] for look in range(len(self._searches))]))

    def _count(self) -> None:
        """Find the winner. Looks judge a reading only while it can still overtake the leader."""
        for rank, ids in enumerate(self._proposals()):
            if rank == 0 or self._can_reach(ids, self.winner.support):
                self.winner = self._judged(ids)

    def _can_reach(self, ids: Ids, support: float) -> bool:
        known, path = self._steps[ids], (*ids, self._lexicon.end)
        hopes = {look: own.ceiling(path) for look, own in enumerate(self._favourites) if look not in known}
        while self._known_support(ids) + sum(hopes.values()) / len(self._searches) > support:
            if not hopes:
                return True
            look = max(hopes, key=hopes.__getitem__)
            known[look] = self._searches[look].judge(ids)
            del hopes[look]
        return False

"""Greedy search with drafts: the one decoding loop of both back ends."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from glyphwise.ink.cells import Cells

MAX_TOKENS = 400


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
class Hypothesis:
    """Token ids, without the start and end tokens, and whether the model ended them before the limit."""

    ids: list[int]
    log_probability: float
    finished: bool = True


def greedy_search(
    backend: Backend, cells: Cells, start: int, end: int, limit: int = MAX_TOKENS
) -> Hypothesis:
    """Take the likeliest token at every step, for at most `limit` steps.

    Each pass feeds the newest token with the drafts of those after it. A draft that turns out to be the
    model's own choice has its successor computed already, so drafts save passes and choose nothing.
    """
    state = backend.encode(cells)
    ids: list[int] = []
    fed, log_probability = [start], 0.0
    while len(ids) < limit:
        fed = fed[: limit - len(ids)]
        log_probabilities, state = backend.step(state, len(ids), fed)
        for at, choices in enumerate(log_probabilities.argmax(-1).tolist()):
            log_probability += log_probabilities.item(at, 0, choices[0])
            if choices[0] == end:
                return Hypothesis(ids, log_probability)
            ids.append(choices[0])
            if fed[at + 1 : at + 2] != choices[:1]:
                break
        fed = choices
    return Hypothesis(ids, log_probability, finished=False)

"""What a reading returns."""

from collections.abc import Callable, Sequence
from typing import NotRequired, TypedDict

from glyphwise.correcting.edits import Edit
from glyphwise.latex.writing import Span, write_with_spans
from glyphwise.reading.transcripts import Transcript

MAX_TOP_K = 10
MAX_BEAM_WIDTH = 100
VOTINGS = ("soft", "hard")

_DOUBTFUL = 0.8

Writer = Callable[[Sequence[str]], tuple[str, list[Span]]]  # Gives LaTeX, and each token's place in it.


class Alternative(TypedDict):
    latex: str
    score: float


class Doubt(TypedDict):
    """`latex[start:end]`, which is `token`, is right with probability `score`."""

    token: str
    start: int
    end: int
    score: float


class Reading(TypedDict):
    """`score` is the probability that all of `latex` is right. `truncated` marks one that was stopped."""

    latex: str
    score: float
    truncated: NotRequired[bool]
    equation_numbers: NotRequired[list[str]]
    alternatives: NotRequired[list[Alternative]]
    doubts: NotRequired[list[Doubt]]
    uncorrected: NotRequired[str]
    edits: NotRequired[list[Edit]]


class Failure(TypedDict):
    error: str


def alternatives_to(latex: str, others: Sequence[Transcript], write: Writer) -> list[Alternative]:
    """Write `others`, which come best first, leaving out any that is spelt like an earlier reading."""
    scores = {latex: 0.0}
    for other in others:
        scores.setdefault(write(other.tokens)[0], other.score)
    return [{"latex": other, "score": score} for other, score in scores.items() if other != latex]


def doubts_of(transcript: Transcript, write: Writer = write_with_spans) -> list[Doubt]:
    """Return the doubtful tokens in order. Doubt about one that has no text falls on the token before it."""
    latex, spans = write(transcript.tokens)
    scores: dict[tuple[int, int], float] = {}
    shown = next((span for span in spans if span[0] < span[1]), None)
    for (start, end), certainty in zip(spans, transcript.certainties, strict=True):
        shown = (start, end) if start < end else shown
        if shown and certainty < _DOUBTFUL:
            scores[shown] = scores.get(shown, 1.0) * certainty
    return [
        {"token": latex[start:end], "start": start, "end": end, "score": score}
        for (start, end), score in scores.items()
    ]

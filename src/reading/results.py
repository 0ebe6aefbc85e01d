"""What a reading returns."""

from typing import NotRequired, TypedDict

MAX_TOP_K = 10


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
    """`score` is the probability that the model gives `latex`, or 0 if that was cut at the length limit."""

    latex: str
    score: float
    truncated: NotRequired[bool]
    alternatives: NotRequired[list[Alternative]]
    doubts: NotRequired[list[Doubt]]

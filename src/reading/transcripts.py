"""Readings as canonical tokens: of one formula, of rows joined together, and of things that are not formulas."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from glyphwise.latex.vocabulary import ARITY, STYLES

_EQUATION_NUMBER = re.compile(r"\(((?:[A-Z]+\.?)?\d+(?:[.-]\d+)*[a-z]?)\)")
_UNSEEN = {"}", "~", "\\quad", *STYLES}


@dataclass(frozen=True)
class Transcript:
    """Tokens, the probability of each, and `score`, the probability that all are right."""

    tokens: tuple[str, ...]
    certainties: tuple[float, ...]
    score: float
    finished: bool = True


def join_rows(rows: Sequence[Sequence[Transcript]]) -> list[Transcript]:
    """Join each row's best reading, and then offer the others, one row at a time. Each list is best first."""
    best = [row[0] for row in rows]
    others = [
        _stacked([*best[:at], other, *best[at + 1 :]]) for at, row in enumerate(rows) for other in row[1:]
    ]
    return [_stacked(best), *sorted(others, key=lambda transcript: -transcript.score)]


def _stacked(rows: Sequence[Transcript]) -> Transcript:
    pairs = [("\\aligned", 1.0)]
    for row in rows:
        own = list(zip(row.tokens, row.certainties, strict=True))
        depths = list(accumulate(ARITY.get(token, 0) - (token == "}") for token in row.tokens))
        if (
            row.tokens[:1] == ("\\aligned",) and 0 not in depths[:-1]
        ):  # Lines that were too close to cut apart.
            own, depths = own[1 : -1 if row.finished else None], [depths[-1] - (not row.finished)]
        pairs += [*own, *[("}", 1.0)] * sum(depths[-1:]), ("\\\\", 1.0)]
    tokens, certainties = zip(*pairs[:-1], ("}", 1.0), strict=True)
    return Transcript(
        tokens, certainties, math.prod(row.score for row in rows), all(row.finished for row in rows)
    )


def equation_number(transcript: Transcript) -> str | None:
    """Return "2.1" for a reading of "(2.1)", and None for what is no equation number."""
    text = "".join(token for token in transcript.tokens if token not in _UNSEEN)
    match = _EQUATION_NUMBER.fullmatch(text.replace("\\cdot", ".").replace(",", "."))
    return match[1] if match else None

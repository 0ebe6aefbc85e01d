"""Readings as canonical tokens: rows joined together, and the things that are not formulas."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from string import ascii_letters, digits

from glyphwise.latex.vocabulary import ARITY, CAPITAL_GREEK, GREEK, STYLES

_EQUATION_NUMBER = re.compile(r"\(((?:[A-Z]+\.?)?\d+(?:[.-]\d+)*[a-h]?)\)")
_UNSEEN = {"}", "~", "\\quad", *STYLES}
_IN_PROSE = {*ascii_letters, *digits, *".,;:!?()[]-", *GREEK, *CAPITAL_GREEK, "\\prime", "\\aligned", "\\\\"}
_PROSE_DISCOUNT = 0.05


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


def discount_prose(transcripts: list[Transcript]) -> list[Transcript]:
    """Lower the scores if the best reading is words with next to no mathematics, however clear they are."""
    shown = [token for token in transcripts[0].tokens if token not in _UNSEEN]
    letters = "".join(token for token in shown if len(token) == 1 and token in ascii_letters)
    signs = sum(token not in _IN_PROSE for token in shown)
    # Products such as dxdydz have few vowels, and the corners of a figure are a few capitals.
    is_spoken = sum(letter in "aeiou" for letter in letters.lower()) >= 0.2 * len(letters)
    fewest = 20 * signs + (8 if letters.isupper() else 5)
    if not is_spoken or len(letters) < max(fewest, 0.7 * len(shown)):
        return transcripts
    return [replace(transcript, score=_PROSE_DISCOUNT * transcript.score) for transcript in transcripts]


def equation_number(transcript: Transcript) -> str | None:
    """Return "2.1" for a reading of "(2.1)", and None for what is no equation number."""
    text = "".join(token for token in transcript.tokens if token not in _UNSEEN)
    match = _EQUATION_NUMBER.fullmatch(text.replace("\\cdot", "."))
    return match[1] if match else None

"""Readings as canonical tokens: rows joined together, and the things that are not formulas."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from string import ascii_letters, digits

from glyphwise.latex.vocabulary import ARITY, CAPITAL_GREEK, GREEK, STYLES

_EQUATION_NUMBER = re.compile(r"\(((?:[A-Z]+\.?\d+|[1-9]\d*)(?:[.-]\d+)*[a-h]?)\)")
_UNSEEN = {"}", "~", "\\quad", *STYLES}
_IN_PROSE = {*ascii_letters, *digits, *".,;:!?()[]-", *GREEK, *CAPITAL_GREEK, "\\prime", "\\aligned", "\\\\"}
_BARS = ("|", "\\|")
_PROSE_SHARE, _STRAY_BAR_SHARE = 0.05, 0.3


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


def discounted(transcripts: list[Transcript]) -> list[Transcript]:
    """Lower the scores if the best reading, however clear, is probably not of a formula alone."""
    shown = [token for token in transcripts[0].tokens if token not in _UNSEEN]
    share = _PROSE_SHARE if _is_prose(shown) else _STRAY_BAR_SHARE if _has_stray_bar(shown) else 1
    return transcripts if share == 1 else [replace(one, score=share * one.score) for one in transcripts]


def _has_stray_bar(shown: list[str]) -> bool:
    """A bar at either end with nothing to pair with is mostly a text cursor, or the bar of a quotation."""
    pairable = sum(token in (*_BARS, "\\langle", "\\rangle") for token in shown)
    return len(shown) > 2 and pairable == 1 and (shown[0] in _BARS or shown[-1] in _BARS)


def _is_prose(shown: list[str]) -> bool:
    letters = "".join(token for token in shown if len(token) == 1 and token in ascii_letters)
    signs = sum(token not in _IN_PROSE for token in shown)
    # Products such as dxdydz have few vowels, and the corners of a figure are a few capitals.
    is_spoken = sum(letter in "aeiou" for letter in letters.lower()) >= 0.2 * len(letters)
    fewest = 20 * signs + (8 if letters.isupper() else 5)
    return is_spoken and len(letters) >= max(fewest, 0.7 * len(shown))


def equation_number(transcript: Transcript) -> str | None:
    """Return "2.1" for a reading of "(2.1)", and None for what is no equation number."""
    text = "".join(token for token in transcript.tokens if token not in _UNSEEN)
    match = _EQUATION_NUMBER.fullmatch(text)
    return match[1] if match else None

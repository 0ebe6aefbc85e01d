r"""Pair a draft's delimiters, and give `\left` and `\right` to those around something tall."""

from glyphwise.latex.draft import SCRIPTS, Draft, Group
from glyphwise.latex.vocabulary import CLOSING, GRIDS, INTEGRALS, OPENING, SUMS

_BARS = ("|", "\\|")
_TALL = {"\\frac", "\\binom", *GRIDS, *SUMS, *INTEGRALS}
_RELEVANT = {*OPENING, *CLOSING, *_BARS, "&", "\\\\"}
# Each `\left` takes one of TeX's 255 grouping levels, and arguments need theirs.
_MAX_GROWN_DEPTH = 50


def grow_delimiters(draft: Draft) -> dict[int, int]:
    """Return the index of each opening delimiter that grew, with its partner's."""
    if _TALL.isdisjoint(draft.tokens):
        return {}
    grown: dict[int, int] = {}
    around: list[int] = []
    for left, right in sorted(pair for group in draft.groups for pair in delimiter_pairs(draft, group)):
        while around and around[-1] < left:
            around.pop()
        if len(around) < _MAX_GROWN_DEPTH and not _TALL.isdisjoint(draft.tokens[left:right]):
            draft.words[left] = "\\left" + draft.tokens[left]
            draft.words[right] = "\\right" + draft.tokens[right]
            grown[left] = right
            around.append(right)
    return grown


def delimiter_pairs(draft: Draft, group: Group) -> list[tuple[int, int]]:
    """Return the indices of a group's opening and closing delimiters that share a cell."""
    tokens = draft.tokens
    pairs: list[tuple[int, int]] = []
    waiting: list[int] = []
    for at in group.heads:
        token = tokens[at]
        if token not in _RELEVANT:
            continue
        if token in ("&", "\\\\"):
            waiting.clear()
        elif token in CLOSING:
            while waiting and _stays_alone(draft, waiting[-1], token):
                waiting.pop()
            if waiting:
                pairs.append((waiting.pop(), at))
        elif token in _BARS and waiting and tokens[waiting[-1]] == token:
            pairs.append((waiting.pop(), at))
        elif token in OPENING or draft.token(at + 1) not in SCRIPTS:  # A bar with limits opens nothing.
            waiting.append(at)
    return pairs


def _stays_alone(draft: Draft, at: int, closing: str) -> bool:
    if draft.tokens[at] in _BARS:
        # A lone bar inside brackets means "given" or "such that", but one before an angle opens a ket.
        return closing != "\\rangle"
    is_cases = draft.tokens[at] == "\\{" and draft.token(at + 1) in GRIDS
    return is_cases and closing != "\\}"

"""Edits of a formula's text, which leave every other character as it was."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypedDict

from glyphwise.correcting.opinions import Suggestion
from glyphwise.correcting.tokens import Token

_SPACED_SHARE = 0.8
# Without a space where the first ends, the second would become a part of it.
_RUN_TOGETHER = re.compile(r"\\[a-zA-Z]+\0[a-zA-Z]|\\\\\0[\[*]")


class Edit(TypedDict):
    """`new` takes the place of `old`, which is `latex[start:end]` of the input."""

    start: int
    end: int
    old: str
    new: str
    score: float


def apply(latex: str, edits: Sequence[Edit]) -> str:
    """The edits are in order, and do not overlap."""
    for edit in reversed(edits):
        latex = latex[: edit["start"]] + edit["new"] + latex[edit["end"] :]
    return latex


def growth(edits: Sequence[Edit]) -> int:
    return sum(len(edit["new"]) - len(edit["old"]) for edit in edits)


def spell(latex: str, tokens: Sequence[Token], suggestion: Suggestion) -> Edit:
    """Write a suggestion in the formula's own manner, spaced or compact."""
    score, first, last, new = suggestion
    previous_end = tokens[first - 1].end if first else 0
    if first < last:
        start, end = tokens[first].start, tokens[first].end
    else:
        start = end = previous_end if first else tokens[0].start
        if sum(left.end < right.start for left, right in pairwise(tokens)) > _SPACED_SHARE * (
            len(tokens) - 1
        ):
            new = f" {new}" if first else f"{new} "
    if not new:  # The token's own space goes with it.
        is_after_space = start > previous_end and latex[start - 1] == " "
        if latex[end : end + 1] == " " and (is_after_space or not start):
            end += 1
        elif is_after_space and end == len(latex):
            start -= 1
    before, after = latex[tokens[first - 1].start if first else 0 : start], latex[end : end + 1]
    if _RUN_TOGETHER.search(f"{before}\0{new or after}"):
        new = f" {new}"
    if _RUN_TOGETHER.search(f"{new}\0{after}"):
        new = f"{new} "
    return {"start": start, "end": end, "old": latex[start:end], "new": new, "score": score}


@dataclass(frozen=True)
class Revision:
    """A formula as it is now, and the edits that lead there from the input."""

    latex: str
    edits: tuple[Edit, ...] = ()

    def then(self, edit: Edit) -> "tuple[Revision, Edit] | None":
        """Add an edit of `latex`, and also return it as one of the input. None if it hits an earlier one."""
        shift = count = 0
        for earlier in self.edits:
            start = earlier["start"] + shift
            if start + len(earlier["new"]) > edit["start"]:
                if start < edit["end"]:
                    return None
                break
            shift, count = shift + growth([earlier]), count + 1
        own: Edit = {**edit, "start": edit["start"] - shift, "end": edit["end"] - shift}
        return Revision(apply(self.latex, [edit]), (*self.edits[:count], own, *self.edits[count:])), own

"""Count what is left unpaired in a formula."""

import re
from collections.abc import Sequence

from glyphwise.correcting.tokens import BARS, BRACKETS, LEFTS, RIGHTS

_GROUPS = {"{": "{", **dict.fromkeys(LEFTS, "\\left")}
_GROUP_ENDS = {"}": "{", **dict.fromkeys(RIGHTS, "\\left")}
_PLAIN = {
    token: (kind, step)
    for kind, sides in enumerate(BRACKETS[2:])
    for side, step in zip(sides, (1, -1), strict=True)
    for token in side
}
# A formula's outline has one character a token: these, "a" for a letter or digit, and "x" for the rest.
_OUTLINE = {
    **{name: name for name in "()[]|_."},
    **{"\\langle": "<", "\\rangle": ">", "\\{": "{", "\\}": "}", "{": "B", "}": "E"},
    **{"\\overline": "O", "\\text": "T", "^": "_"},
    **dict.fromkeys(",;:", ","),
    **dict.fromkeys(["\\quad", "\\qquad", "\\\\", "&"], "Q"),
}
_BOUND = r"(?:[axBEO_.]|\([axBEO_.]*\))+"
# The groups hold what needs no partner.
_CUSTOMS = [
    re.compile(pattern)
    for pattern in (
        rf"([][(<{{]){_BOUND}(?:,{_BOUND}){{1,3}}([][)>}}])",  # An interval, or a graded bracket.
        r"(?:^|^[xT]B|Q)a{1,3}\.?(\))",  # The label of an exercise.
        r"OB(\))",  # Long division.
        r"([]|])_",  # An evaluation.
        r"TB([^BE]*)E",  # Text.
    )
]


def faults(names: Sequence[str]) -> int:
    r"""Count the braces, `\left` and `\right` that TeX would refuse, as unpaired, crossed or bare."""
    waiting: list[str] = []
    count = 0
    for name in names:
        if name in _GROUPS:
            waiting.append(_GROUPS[name])
        elif (opening := _GROUP_ENDS.get(name)) in waiting:
            while waiting.pop() != opening:
                count += 1
        elif opening:
            count += 1
    return count + len(waiting) + names.count("\\left") + names.count("\\right")


def loose_delimiters(names: Sequence[str]) -> int:
    """Count the plain delimiters without a partner, less those that custom leaves without one."""
    if not (count := _unpaired(names)):
        return 0
    outline, kept = "".join(_OUTLINE.get(name, "a" if name.isalnum() else "x") for name in names), list(names)
    for custom in _CUSTOMS:
        without = kept.copy()
        for start, end in (span for found in custom.finditer(outline) for span in found.regs[1:]):
            without[start:end] = [""] * (end - start)
        if (fewer := _unpaired(without)) < count:
            count, kept = fewer, without
    return count


def _unpaired(names: Sequence[str]) -> int:
    depths, count = [0] * len(BRACKETS), 0
    for name in names:
        if name in _PLAIN:
            kind, step = _PLAIN[name]
            count += depths[kind] + step < 0
            depths[kind] = max(depths[kind] + step, 0)
    return count + sum(depths) + sum(names.count(bar) % 2 for bar in BARS)

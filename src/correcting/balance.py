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
_INTERVAL = re.compile(r"[][(](?:x|\(x*\))+,(?:x|\(x*\))+[][)]")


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
    """Count the plain delimiters without a partner. An interval's, as in `[0,1)` or `]a,b[`, have one."""
    outline = "".join(name if name in ("(", ")", "[", "]", ",") else "x" for name in names)
    ends = {at for found in _INTERVAL.finditer(outline) for at in (found.start(), found.end() - 1)}
    return min(_unpaired(names), _unpaired([name for at, name in enumerate(names) if at not in ends]))


def _unpaired(names: Sequence[str]) -> int:
    depths, count = [0] * len(BRACKETS), 0
    for name in names:
        if name in _PLAIN:
            kind, step = _PLAIN[name]
            count += depths[kind] + step < 0
            depths[kind] = max(depths[kind] + step, 0)
    return count + sum(depths) + sum(names.count(bar) % 2 for bar in BARS)

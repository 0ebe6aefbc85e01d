"""Faults in a label that the forgiving parser would pass over, and that a model would then learn."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import accumulate

from glyphwise.latex.canonical import canonical_tokens
from glyphwise.latex.layout import layout
from glyphwise.latex.parsing import TOKEN, LatexError
from glyphwise.latex.vocabulary import VOCABULARY

_KNOWN = frozenset(VOCABULARY)
_ESCAPED_TWICE = re.compile(r"\\(\\[a-zA-Z]{2,})")
_COMMAND = re.compile(r"(?<!\\)\\[a-zA-Z]")
_TEXT = re.compile(r"\\(?:text[a-z]*|[mh]box)\s*\{[^{}]*\}")
_NEED_ESCAPING = ("%", "#", "\\")


def check_label(latex: str) -> None:
    """Refuse what is wrong in any tokens."""
    depths = list(accumulate((token == "{") - (token == "}") for token in TOKEN.findall(latex)))
    if depths and (depths[-1] or min(depths) < 0):
        raise LatexError("the braces do not balance")
    if not _COMMAND.search(latex) and not _KNOWN.isdisjoint(_ESCAPED_TWICE.findall(latex)):
        raise LatexError("the backslashes are doubled, as in a string of JSON or Python")


def check_canonical_label(latex: str, tokens: Sequence[str]) -> None:
    """Refuse what canonical `tokens` would not write back as it was meant."""
    if "$" in TOKEN.findall(_TEXT.sub("", latex)):
        raise LatexError("the label has a $ inside; give one formula, with any words in \\text{}")
    # A further symbol is swallowed, unless empty groups come first to be the arguments.
    if canonical_tokens(latex + " @")[-1] != "@" == canonical_tokens(latex + " {}{} @")[-1]:
        raise LatexError("the formula ends before an argument")
    for token in sorted(set(tokens) - _KNOWN):
        if token in _NEED_ESCAPING:
            raise LatexError(f"a bare {token} is no symbol in LaTeX")
        # Canonical tokens keep only the braces of the commands that they know.
        is_braced = token[1:].isalpha() and re.search(re.escape(token) + r"\s*\{(?!\s*\})", latex)
        if not _renders(token) and (is_braced or _renders(token + "{a}{b}")):
            raise LatexError(f"{token} takes an argument, and canonical tokens can gain only plain symbols")


@cache
def _renders(latex: str) -> bool:
    try:
        layout(latex, inline=True)
    except LatexError:
        return False
    return True

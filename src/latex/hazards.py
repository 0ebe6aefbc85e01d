"""Refuse LaTeX that would crash or stall math-core, which has no limits of its own."""

import re
import unicodedata
from dataclasses import dataclass

from glyphwise.latex.parsing import LatexError
from glyphwise.latex.vocabulary import CHARACTERS, CLOSING, INTEGRALS, SUMS

MAX_OPEN_COMMANDS = 300  # It recurses for each, and overflows a 1 MiB stack at about 500.
MAX_UNCLOSED_BRACKETS = 8  # Its time doubles with each.

# A sized delimiter is one token, since it pairs with no plain bracket.
_TOKEN = re.compile(
    r"(\\(?:left|right|[bB]igg?[lrm]?))(?![a-zA-Z]) ?(?:\\[a-zA-Z]+|\\.|.)|(\\[a-zA-Z]+|\\.|\W)"
)
_GROUP_ENDS = {"{": "}", "\\left": "\\right", "\\begin": "\\end"}
_OPENING = re.compile(
    r"\\(?:\{|mathopen|[ul]lcorner|l+(?i:ang|floor|ceil|brac|vert|group|moust|paren)[a-z]*)"
)
_CLOSING = {*CLOSING, "\\rvert", "\\rVert", "\\rbrace", "\\rbrack", "\\rrbracket", "⟩"}
_PLAIN = CHARACTERS.keys() - SUMS.keys() - INTEGRALS.keys()
_DEFINITION = re.compile(r"\\(?:[egx]?def|let|(?:new|renew|provide)command|DeclareMathOperator)")
_NOT_IN_XML = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass
class _Group:
    """`depth` is an upper bound: any command may enclose the rest of its group or cell."""

    end: str
    depth: int
    brackets: int = 0
    inner_brackets: int = 0  # Left unclosed by the groups inside.


def check_hazards(latex: str) -> None:
    if forbidden := _NOT_IN_XML.search(latex):
        raise LatexError(f"the formula holds the character U+{ord(forbidden[0]):04X}, which prints nothing")
    groups = [_Group("", 0)]
    for token in (sized or plain for sized, plain in _TOKEN.findall(latex)):
        group = groups[-1]
        if _DEFINITION.fullmatch(token):
            raise LatexError(f"{token} is not supported; write the macro out")
        if token in _GROUP_ENDS:
            groups.append(_Group(_GROUP_ENDS[token], group.depth + group.brackets + 1))
        elif token == group.end:
            groups.pop()
            groups[-1].inner_brackets += _unclosed([group])
        elif token in ("&", "\\\\") and group.end == "\\end":
            _unclosed([group])
            groups[-1] = _Group(group.end, groups[-2].depth + groups[-2].brackets + 1)
        elif _OPENING.fullmatch(token) or unicodedata.category(token[0]) == "Ps":
            group.brackets += 1
        elif token in _CLOSING:
            group.brackets = max(group.brackets - 1, 0)
        elif token not in _PLAIN and (token[1:].isalpha() or not token.isascii()):
            group.depth += 1
        if groups[-1].depth + groups[-1].brackets > MAX_OPEN_COMMANDS:
            raise LatexError(f"the formula nests or chains more than {MAX_OPEN_COMMANDS} groups and commands")
    _unclosed(groups)


def _unclosed(groups: list[_Group]) -> int:
    count = sum(group.brackets + group.inner_brackets for group in groups)
    if count > MAX_UNCLOSED_BRACKETS:
        raise LatexError(f"the formula leaves more than {MAX_UNCLOSED_BRACKETS} brackets unclosed")
    return count

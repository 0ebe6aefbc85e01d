"""The corrector's tokens: LaTeX as it is typed, braces and all, with one name for each symbol."""

import re
from functools import lru_cache
from typing import NamedTuple

from glyphwise.latex import spellings, vocabulary
from glyphwise.latex.parsing import TOKEN

MAX_TOKENS = 512

PAD, START, END, MASK, UNKNOWN = SPECIALS = "[PAD]", "[CLS]", "[SEP]", "[MASK]", "[UNK]"

_FENCES = [
    *"()[]|.",
    "\\{",
    "\\}",
    "\\|",
    "\\langle",
    "\\rangle",
    "\\lfloor",
    "\\rfloor",
    "\\lceil",
    "\\rceil",
]
# Without its delimiter, either is a fault.
LEFTS, RIGHTS = ([side + fence for fence in ("", *_FENCES, "/")] for side in ("\\left", "\\right"))
# Each kind's opening and closing tokens. TeX insists that the first two kinds pair up.
BRACKETS = (
    (["{"], ["}"]),
    (LEFTS, RIGHTS),
    (["("], [")"]),
    (["["], ["]"]),
    (["\\{"], ["\\}"]),
    (["\\langle", "\\lfloor", "\\lceil", "\\lvert"], ["\\rangle", "\\rfloor", "\\rceil", "\\rvert"]),
)
BARS = ("|", "\\|")
DELIMITING = frozenset({*BARS, *(token for kind in BRACKETS for side in kind for token in side)})

_ENVIRONMENTS = ["array", "aligned", "gathered", "matrix", "pmatrix", "bmatrix", "vmatrix", "cases"]
_TYPED = r"""
    ' \, \big \bigl \bigr \displaystyle \limits \mathop \text \operatorname \mathit \rm \bf \cal \it
    \over \choose \mid \parallel \bmod \pmod \xrightarrow \hline \hspace \phantom \textcircled \ce
""".split()  # noqa: SIM905
VOCABULARY = [
    *dict.fromkeys([
        *SPECIALS,
        *(token for token in vocabulary.VOCABULARY[3:] if token not in ("{}", "~", "\\root", "\\aligned")),
        *sorted(DELIMITING),
        *(f"\\{side}{{{name}}}" for name in _ENVIRONMENTS for side in ("begin", "end")),
        *_TYPED,
    ])
]  # fmt: skip

_KNOWN = frozenset(VOCABULARY)
_AS_FENCE = {"<": "\\langle", ">": "\\rangle"}
_SIDE = re.compile(r"(\\left|\\right)(?![a-zA-Z])\s*(.+)")
# Any other command may be a fence, such as \lgroup or the user's own.
_NO_FENCES = "|".join(
    name[1:]
    for name in sorted(_KNOWN - {*_FENCES, "\\uparrow", "\\downarrow", "\\lvert", "\\rvert", "\\setminus"})
    if re.fullmatch(r"\\[a-zA-Z]+", name)
)
_FENCE = rf"[][()|./<>]|[^\x00-\x7f\s]|\\[{{}}|]|\\(?!(?:{_NO_FENCES}|begin|end)(?![a-zA-Z]))[a-zA-Z]+"
# These hold no mathematics, and are one unknown token each. A percentage begins no comment.
_OPAQUE = (
    r"(?:(?<!\d)(?<!\d )%|%(?=\s*[a-zA-Z])).*",
    r"\\(?:string|char`)[{}]",
    r"\\verb\*?(?P<mark>[^a-zA-Z\s])[^\n]{0,200}?(?P=mark)",
    r"\\(?:label|tag\*?|(?:eq)?ref|url|href|def\\[a-zA-Z]+[#\d]*|(?:re)?newcommand\{?\\[a-zA-Z]+\}?(?:\[\d\])?)\{[^{}]*\}",
)
_TOKEN = re.compile(
    "|".join([
        *_OPAQUE,
        rf"\\(?:left|right)(?![a-zA-Z])\s*(?:{_FENCE})",
        r"\\(?:begin|end)\s*\{[a-zA-Z* ]{1,40}\}",
        TOKEN.pattern.partition(r"\}|")[2],
    ])
)  # fmt: skip
_ALIKE = dict(zip([*"（）［］", "\\bgroup", "\\egroup"], "()[]{}", strict=True))
_AROUND = frozenset({"$", "\\[", "\\]", "\\(", "\\)"})
# Spellings that differ only in size or spacing share a name.
_FAMILIES = [
    (re.compile(pattern), name)
    for pattern, name in (
        (r"\\[;:!> ]|~|\\(?:thinspace|enspace|enskip)", "\\,"),
        (r"\\[bB]igg?l", "\\bigl"),
        (r"\\[bB]igg?r", "\\bigr"),
        (r"\\[bB]igg?m?|\\middle", "\\big"),
        (r"\\\w+style", "\\displaystyle"),
        (r"\\math(?:bin|rel|ord|open|close)", "\\mathop"),
        (r"\\[hv]phantom", "\\phantom"),
        (r"\\(?:textrm|textit|[mh]box)", "\\text"),
        (r"\\(?:sf|tt)", "\\rm"),
        (r"\\nolimits", "\\limits"),
    )
]


class Token(NamedTuple):
    """A name, and where its spelling stands in the formula."""

    name: str
    start: int
    end: int


def lex(latex: str) -> list[Token]:
    r"""Return the same names for compact and spaced LaTeX. Dollar signs and their like are passed over.

    Example:
        >>> lex(r"$\left ( a\le$")
        [Token(name='\\left(', start=1, end=8), Token(name='a', start=9, end=10), Token(name='\\leq', start=10, end=13)]
    """  # noqa: E501
    return [
        Token(_name(found[0]), *found.span()) for found in _TOKEN.finditer(latex) if found[0] not in _AROUND
    ]


def names_of(latex: str) -> list[str]:
    """Return the names that `lex` gives."""
    return [_name(found[0]) for found in _TOKEN.finditer(latex) if found[0] not in _AROUND]


@lru_cache(4096)
def _name(typed: str) -> str:
    if typed in _KNOWN:
        return typed
    if typed.startswith(("\\begin", "\\end")):
        return "".join(typed.split())
    if sided := _SIDE.fullmatch(typed):
        name = sided[1] + (spellings.SYNONYMS | _AS_FENCE).get(sided[2], sided[2])
        return name if name in _KNOWN else f"{sided[1]}/"  # The rarest that the model knows.
    for pattern, name in _FAMILIES:
        if pattern.fullmatch(typed):
            return name
    return spellings.SYNONYMS.get(typed) or spellings.STYLE_COMMANDS.get(typed) or _ALIKE.get(typed, typed)

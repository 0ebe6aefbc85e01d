"""Write a formula as Typst 0.14 or later."""

import re
import unicodedata
from typing import NamedTuple
from xml.etree.ElementTree import Element

from glyphwise.latex.layout import SCRIPTS, STROKE, TOKENS, layout
from glyphwise.latex.parsing import LatexError
from glyphwise.latex.typst_names import ACCENTS, NAMES, OPERATORS, SPACES, STYLES, UNDER, WIDE_ACCENTS
from glyphwise.latex.vocabulary import BINARY, LIMITS, RELATION, SUMS

_PAIRS = {"(": ")", "[": "]", "{": "}"}
_BRACKETS = {*_PAIRS, *_PAIRS.values()}
_OPENING = {*_PAIRS, "chevron.l", "floor.l", "ceil.l"}
_CLOSING = {*_PAIRS.values(), "chevron.r", "floor.r", "ceil.r"}
_MATRIX_FENCES = {*_PAIRS.items(), ("|", "|"), ("‖", "‖")}
_SPACED = {*BINARY.values(), *RELATION.values(), ",", ";"}
_INVISIBLE = re.compile("[\u2061-\u2064]")
# Typst sets the scripts of these above and below them.
_WITH_LIMITS = {*SUMS.values(), *RELATION.values(), *(name[1:] for name in LIMITS)} - {"Pr"} | {"Pr"}
_ATOM = re.compile(r'[a-zA-Z]+(?:\.[a-z]+)*|\d+|"(?:[^"\\]|\\.)*"')


class _Piece(NamedTuple):
    """`symbol` is the character under any scripts. `text` is the whole, as Typst."""

    text: str
    symbol: str = ""
    is_scripted: bool = False


def write_typst(latex: str, inline: bool) -> str:
    math = layout(latex)
    if len(math) == 1 and math[0].tag == "mtable" and math[0].get("displaystyle") == "true":
        text = " \\ ".join(" & ".join(_row(list(cell)) for cell in row).strip() for row in math[0])
    else:
        text = _row(list(math))
    if not text.strip():
        return ""
    return f"${text}$" if inline else f"$ {text} $"


def _row(elements: list[Element], is_argument: bool = False) -> str:
    """Write neighbours, escaping the brackets and separators that would otherwise be syntax."""
    pieces = [piece for element in elements for piece in _pieces(element) if piece.text]
    loose, opened, enclosed = set(), [], set()
    for at, piece in enumerate(pieces):
        if piece.symbol in _PAIRS and not piece.is_scripted:
            opened.append(at)
        elif opened and piece.symbol == _PAIRS[pieces[opened[-1]].symbol]:
            enclosed.update(range(opened.pop(), at))
        elif piece.symbol in _BRACKETS:
            loose |= {at, *opened}
            opened.clear()
    loose.update(opened)
    if is_argument:
        loose |= {at for at, piece in enumerate(pieces) if piece.symbol in (",", ";")} - enclosed
    pieces = [p._replace(text="\\" + p.text) if at in loose else p for at, p in enumerate(pieces)]
    gaps = [" " * _are_parted(*pair) for pair in zip(pieces, pieces[1:], strict=False)]  # noqa: RUF007
    return "".join(piece.text + gap for piece, gap in zip(pieces, [*gaps, ""], strict=False))


def _are_parted(left: _Piece, right: _Piece) -> bool:
    """Spaces keep names and shorthands apart, and show only beside a bar or a string."""
    if left.text in _PAIRS or right.text in (",", ";", "\\,", "\\;"):
        return right.text.startswith("|")
    if right.symbol in _PAIRS.values():
        return left.text.endswith("|")
    if right.text in _PAIRS:
        return not (len(left.text) == 1 and left.text.isalpha()) and left.text not in OPERATORS | {"|"}
    if left.symbol in _SPACED or right.symbol in _SPACED or left.symbol == right.symbol == "|":
        return True
    return not any(piece.symbol == "|" or piece.text.startswith('"') for piece in (left, right))


def _argument(element: Element) -> str:
    return _row([element], is_argument=True) or '""'


def _call(name: str, *arguments: Element) -> _Piece:
    return _Piece(f"{name}({', '.join(map(_argument, arguments))})")


def _pieces(element: Element) -> list[_Piece]:
    tag, children = element.tag, list(element)
    if tag in TOKENS:
        return _token(element)
    if tag in SCRIPTS:
        return [_scripted(element)]
    if tag == "mspace":
        width = float(re.sub("[a-z]", "", element.get("width", "0")))
        return [_Piece(SPACES[min(SPACES, key=lambda known: abs(known - width))])]
    if tag == "mfrac":
        is_bare = element.get("linethickness") == "0"
        return [_table([[child] for child in children], "#none") if is_bare else _call("frac", *children)]
    if tag == "mroot":
        return [_call("root", children[1], children[0])]
    if tag == "mtable":
        return [_table([list(row) for row in element], "#none")]
    if tag == "msqrt":
        return [_call("sqrt", *children)]
    if tag == "menclose" and element.get("notation") == "updiagonalstrike":
        return [_call("cancel", children[0])]
    if tag in ("mrow", "mtd"):
        if len(children) > 1 and _is_fence(children[0]) and _is_fence(children[-1]):
            return [_fenced(children)]
        return [piece for child in children for piece in _pieces(child)]
    raise LatexError(f"Typst output has no form for {tag}")


def _is_fence(element: Element) -> bool:
    return (
        element.tag == "mo"
        and element.get("stretchy") != "false"
        and (element.text or "") in "()[]{}|‖⟨⟩⌊⌋⌈⌉\u2063"
    )


def _fenced(children: list[Element]) -> _Piece:
    left, right = (_INVISIBLE.sub("", fence.text or "") for fence in (children[0], children[-1]))
    inner = children[1:-1]
    if len(inner) == 1 and inner[0].tag == "mtable":
        rows = [list(row) for row in inner[0]]
        if (left, right) == ("{", ""):
            return _Piece(f"cases({', '.join(' & quad '.join(map(_argument, row)) for row in rows)})")
        if (left, right) in _MATRIX_FENCES:
            return _table(rows, "" if left == "(" else f'"{left}"')
    if len(inner) == 1 and inner[0].get("linethickness") == "0" and left == "(":
        return _call("binom", *inner[0])
    return _Piece(f"lr({_row(children, is_argument=True)})")


def _table(rows: list[list[Element]], delimiter: str) -> _Piece:
    cells = "; ".join(", ".join(map(_argument, row)) for row in rows)
    return _Piece(f"mat(delim: {delimiter}, {cells})" if delimiter else f"mat({cells})")


def _scripted(element: Element) -> _Piece:
    base, *scripts = element
    mark = scripts[0].text or ""
    if element.get("accentunder") and mark in UNDER:
        return _call(UNDER[mark], base)
    if element.get("accent") and mark in ACCENTS | WIDE_ACCENTS:
        return _call((ACCENTS | WIDE_ACCENTS)[mark], base)
    pieces = [piece for piece in _pieces(base) if piece.text]
    is_single = len(pieces) == 1 and not pieces[0].is_scripted
    if element.tag.startswith(("munder", "mover")):
        head = pieces[0] if is_single and base.text in _WITH_LIMITS else _call("limits", base)
    else:
        head = (
            pieces[0]
            if is_single and base.text not in _WITH_LIMITS
            else _call("scripts", base)
            if pieces
            else _Piece('""')
        )
    sides = "^" if element.tag in ("msup", "mover") else "_^"
    text = head.text
    for side, script in zip(sides, scripts, strict=False):
        written = _row([script]) or '""'
        text += side + (written if _ATOM.fullmatch(written) else f"({written})")
    return _Piece(text, head.symbol, is_scripted=True)


def _token(element: Element) -> list[_Piece]:
    text = _INVISIBLE.sub("", "".join(element.itertext()))
    if element.tag == "mtext":
        return [_Piece(_string(text) if text.strip() else "space")]
    if text in OPERATORS:
        return [_Piece(text)]
    if text.isascii() and len(text) > 1:
        return [_Piece(text if element.tag == "mn" else _string(text))]
    is_upright = element.get("mathvariant") == "normal"
    return [_symbol(char, is_upright) for char in re.findall(f".[\ufe00\ufe01{STROKE}]*", text)]


def _string(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text.replace("\xa0", " ")) + '"'


def _symbol(char: str, is_upright: bool = False) -> _Piece:
    if char in NAMES:
        return _Piece(NAMES[char], char)
    if STROKE in unicodedata.normalize("NFD", char):
        plain = _symbol(unicodedata.normalize("NFD", char).replace(STROKE, ""), is_upright).text
        return _Piece(f"cancel({plain})")
    name = unicodedata.name(char[0], "")
    for words, template in STYLES.items():
        if words in name:
            plain = _symbol(unicodedata.normalize("NFKC", char[0])).text
            return _Piece((template.replace("cal", "scr") if "\ufe01" in char else template).format(plain))
    return _Piece(f"upright({char})" if is_upright and char.isalpha() else char, char)

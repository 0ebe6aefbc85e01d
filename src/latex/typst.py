"""Write a formula as Typst."""

import re
import unicodedata
from itertools import groupby, pairwise
from string import ascii_lowercase
from typing import NamedTuple
from xml.etree.ElementTree import Element

from glyphwise.latex.layout import APPLY, SCRIPTS, STROKE, TOKENS, base_of, is_fenced, layout
from glyphwise.latex.parsing import LatexError
from glyphwise.latex.typst_names import ACCENTS, NAMES, OPERATORS, SPACES, STYLES, UNDER
from glyphwise.latex.vocabulary import BINARY, LIMITS, RELATION, SUMS

_PAIRS = {"(": ")", "[": "]", "{": "}"}
_MATRIX_FENCES = {*_PAIRS.items(), ("|", "|"), ("‖", "‖")}
_SEPARATORS = (",", ";")
_SPACED = {*BINARY.values(), *RELATION.values(), *_SEPARATORS}
_WITH_LIMITS = {*SUMS.values(), *RELATION.values(), *(name[1:] for name in LIMITS)}  # By Typst's default.
_PRIMES = {"′": "'", "″": "''", "‴": "'''"}
_WITHOUT_FORM = {"menclose": "frames and strikes", "mmultiscripts": "prescripts", "mphantom": "phantoms"}
_ATOM = re.compile(r'[a-zA-Z]+(?:\.[a-z]+)*|\d+|\*|"(?:[^"\\]|\\.)*"')
_NOTHING = '""'


class _Piece(NamedTuple):
    """`text` is Typst. `symbol` is the character or operator that carries any scripts."""

    text: str
    symbol: str = ""
    is_scripted: bool = False


def write_typst(latex: str, inline: bool) -> str:
    math = layout(latex)
    if len(math) == 1 and _is_lines(math[0]):
        text = " \\ ".join(
            " & ".join(_row(_pieces(cell)) for cell in row).strip() or _NOTHING for row in math[0]
        )
    else:
        text = _row(_pieces(math))
    if not text:
        return ""
    return f"${text}$" if inline else f"$ {text} $"


def _is_lines(element: Element) -> bool:
    return element.tag == "mtable" and element.get("displaystyle") == "true"


def _row(pieces: list[_Piece], is_argument: bool = False) -> str:
    # Typst sets a thin space around an operator by itself.
    beside = {at + step for at, piece in enumerate(pieces) if len(piece.symbol) > 1 for step in (-1, 1)}
    pieces = [piece for at, piece in enumerate(pieces) if piece.text != "thin" or at not in beside]
    loose = _loose(pieces, is_argument)
    pieces = [piece._replace(text="\\" * (at in loose) + piece.text) for at, piece in enumerate(pieces)]
    words = [piece.text for piece in pieces[:1]]
    for at, (left, right) in enumerate(pairwise(pieces)):
        is_sign = left.text == "-" and (not at or pieces[at - 1].symbol in {*_SPACED, *_PAIRS})
        is_joined = right.text[0].isalnum() if is_sign else _may_touch(left, right)
        words.append(right.text if is_joined else " " + right.text)
    return "".join(words)


def _loose(pieces: list[_Piece], is_argument: bool) -> set[int]:
    """Return where brackets have no partner, and where separators would end an argument."""
    loose: set[int] = set()
    opened: list[int] = []
    commas: list[int] = []
    for at, piece in enumerate(pieces):
        if piece.symbol in _PAIRS and not piece.is_scripted:
            opened.append(at)
        elif opened and piece.symbol == _PAIRS[pieces[opened[-1]].symbol]:
            start = opened.pop()
            while commas and commas[-1] > start:
                commas.pop()
        elif piece.symbol in (*_PAIRS, *_PAIRS.values()):
            loose |= {at, *opened}
            opened.clear()
        elif piece.symbol in _SEPARATORS and (piece.is_scripted or (opened and piece.symbol == ";")):
            loose.add(at)
        elif piece.symbol in _SEPARATORS and is_argument:
            commas.append(at)
    return loose | {*opened, *commas}


def _may_touch(left: _Piece, right: _Piece) -> bool:
    """Spaces keep names, calls and shorthands apart. They show only beside a bar or a string."""
    if left.text[-1] + right.text[0] in ("[|", "|]", "||"):
        return False
    if left.text in _PAIRS or right.symbol in (*_SEPARATORS, *_PAIRS.values()):
        return True
    if left.symbol in _SPACED or right.symbol in _SPACED:
        return False
    if right.symbol in ("|", "‖") or right.text[0] == '"':
        return True
    if left.is_scripted:
        return False
    if right.text in (*_PAIRS, "!"):
        return len(left.text) == 1 or left.text in OPERATORS or left.text[0] == '"'
    return left.symbol in ("|", "‖") or left.text[0] == '"'


def _argument(element: Element) -> str:
    return _row(_pieces(element), is_argument=True) or _NOTHING


def _call(name: str, *arguments: Element) -> _Piece:
    return _Piece(f"{name}({', '.join(map(_argument, arguments))})")


def _pieces(element: Element) -> list[_Piece]:
    tag, children = element.tag, list(element)
    if tag in TOKENS:
        return _token(element)
    if tag in SCRIPTS:
        return [_scripted(element)]
    if tag == "mspace":
        ems = float(element.get("width", "0").rstrip(ascii_lowercase))  # In em or rem.
        name = SPACES[min(SPACES, key=lambda known: abs(known - ems))]
        return [_Piece(name)] if name else []
    if tag == "mfrac":
        is_bare = element.get("linethickness") == "0"
        return [_matrix([[child] for child in children]) if is_bare else _call("frac", *children)]
    if tag == "msqrt":
        return [_call("sqrt", *children)]
    if tag == "mroot":
        return [_call("root", *children[::-1])]
    if tag == "mtable":
        return [_matrix([list(row) for row in element], between=" & " if _is_lines(element) else ", ")]
    if tag == "menclose" and element.get("notation") == "updiagonalstrike":
        return [_call("cancel", children[0])]
    if tag not in ("math", "mrow", "mtd", "mpadded"):
        raise LatexError(f"{_WITHOUT_FORM.get(tag, tag)} are not converted to Typst")
    if is_fenced(element):
        return _fenced(children)
    for function, mark in pairwise(children):
        if mark.text == APPLY:
            base_of(function).set("operator", "true")
    return [piece for child in children for piece in _pieces(child)]


def _fenced(children: list[Element]) -> list[_Piece]:
    fences = left, right = children[0].text or "", children[-1].text or ""
    if len(children) == 3 and children[1].tag == "mtable":
        rows = [list(row) for row in children[1]]
        if fences == ("{", ""):
            between = " & " if _is_lines(children[1]) else " & quad "
            return [
                _Piece(f"cases({', '.join(between.join(map(_argument, row)) for row in rows) or _NOTHING})")
            ]
        if fences in _MATRIX_FENCES and not _is_lines(children[1]):
            return [_matrix(rows, "" if left == "(" else f'"{left}"')]
    if len(children) == 3 and children[1].get("linethickness") == "0" and fences == ("(", ")"):
        return [_call("binom", *children[1])]
    opening, closing = (_symbol(fence) if fence else _Piece(_NOTHING) for fence in fences)
    pieces = [opening, *(piece for child in children[1:-1] for piece in _pieces(child)), closing]
    if _PAIRS.get(left) == right and not _loose(pieces, False) and not _loose(pieces[1:-1], False):
        return pieces  # A pair of brackets grows by itself.
    return [_Piece(f"lr({_row(pieces, is_argument=True)})")]


def _matrix(rows: list[list[Element]], delimiter: str = "#none", between: str = ", ") -> _Piece:
    cells = "; ".join(between.join(map(_argument, row)) for row in rows) or _NOTHING
    return _Piece(f"mat(delim: {delimiter}, {cells})" if delimiter else f"mat({cells})")


def _scripted(element: Element) -> _Piece:
    base, *scripts = element
    marks = ACCENTS if element.get("accent") else UNDER if element.get("accentunder") else {}
    if scripts[0].text in marks:
        return _call(marks[scripts[0].text], base)
    brace = base[1].text if base.tag == element.tag in ("munder", "mover") else None
    if (element.tag, brace) in (("munder", "⏟"), ("mover", "⏞")):
        return _call((ACCENTS | UNDER)[brace or ""], base[0], scripts[0])
    if base.text == "→" and base.get("stretchy") != "false":
        head = _Piece("stretch(->)", "→")
    else:
        head = _head(_pieces(base), is_stacked=element.tag.startswith(("munder", "mover")))
    text = head.text
    for side, script in zip("^" if element.tag in ("msup", "mover") else "_^", scripts, strict=False):
        pieces = _pieces(script)
        if (
            element.tag == "msup"
            and pieces
            and all(p.symbol in _PRIMES and not p.is_scripted for p in pieces)
        ):
            text += "".join(_PRIMES[piece.symbol] for piece in pieces)
        else:
            written = _row(pieces) or _NOTHING
            text += side + (written if _ATOM.fullmatch(written) else f"({written})")
    return _Piece(text, head.symbol, is_scripted=True)


def _head(pieces: list[_Piece], is_stacked: bool) -> _Piece:
    """Return a base that takes its scripts above and below it, or else beside it."""
    is_single = len(pieces) == 1 and not pieces[0].is_scripted
    if is_single and (pieces[0].symbol in _WITH_LIMITS) == is_stacked:
        return pieces[0]
    is_bracketed = bool(pieces) and pieces[0].text in _PAIRS and pieces[-1].text == _PAIRS[pieces[0].text]
    if not is_stacked and (not pieces or (is_bracketed and not _loose(pieces[1:-1], False))):
        return _Piece(_row(pieces) or _NOTHING)
    return _Piece(f"{'limits' if is_stacked else 'scripts'}({_row(pieces, is_argument=True) or _NOTHING})")


def _token(element: Element) -> list[_Piece]:
    text = (element.text or "").strip(APPLY)
    if element.tag == "mtext" and text:
        style, string = element.get("mathvariant"), _string(text) if text.strip() else "space"
        return [_Piece(f"{style}({string})" if style in ("bold", "italic") else string)]
    if (name := "".join(text.split())) in OPERATORS:
        return [_Piece(name, name)]
    if element.get("operator"):
        return [_Piece(f"op({_string(text)})", "op")]
    if text.isascii() and len(text) > 1:
        return [_Piece(text if element.tag == "mn" else _string(text))]
    characters = re.findall(f".[\ufe00\ufe01{STROKE}]*", text)
    is_upright = element.get("mathvariant") == "normal" or len(characters) > 1
    pieces = []
    for style, run in groupby(characters, lambda character: _style(character, is_upright)):
        if style:
            plain = [_symbol(unicodedata.normalize("NFKC", re.sub("[\ufe00\ufe01]", "", c))) for c in run]
            pieces.append(_Piece(style.format(_row(plain, is_argument=True))))
        else:
            pieces += map(_symbol, run)
    return pieces


def _style(character: str, is_upright: bool) -> str:
    """Return the template that styles a character's plain form, if it needs one."""
    letter = character[0]
    if is_upright and letter.isalpha() and (letter.isascii() or "α" <= letter <= "ω"):
        return "upright({})"
    name = "" if character in NAMES else unicodedata.name(letter, "")
    style = next((template for words, template in STYLES.items() if words in name), "")
    return style.replace("cal", "scr") if "\ufe01" in character else style


def _string(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text.replace("\xa0", " ")) + '"'


def _symbol(character: str) -> _Piece:
    if character in NAMES:
        return _Piece(NAMES[character], character)
    if STROKE in (parts := unicodedata.normalize("NFD", character))[1:]:
        return _Piece(
            f"cancel({_row([_symbol(parts[0] + parts[1:].replace(STROKE, ''))], is_argument=True)})"
        )
    is_syntax = unicodedata.category(character[0]) in ("Ps", "Pe") or character[0] in "√∛∜⌜⌝⌞⌟"
    return _Piece("\\" * (is_syntax and not character.isascii()) + character, character[0])

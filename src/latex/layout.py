"""Parse LaTeX strictly into a tree of MathML elements, from which MathML and Typst are written.

math-core does the parsing. Our own parser would not serve: it forgives mistakes, and it drops what a person
may have typed on purpose, such as alignment points and small spaces.
"""

import html
import re
import unicodedata
from xml.etree.ElementTree import Element, fromstring

import math_core

from glyphwise.latex.parsing import MAX_DEPTH, LatexError
from glyphwise.latex.source import bare_formula

TOKENS = ("mi", "mn", "mo", "mtext")
ROWS = ("math", "mrow", "mtd", "msqrt", "mphantom", "menclose", "mpadded")
SCRIPTS = ("msub", "msup", "msubsup", "munder", "mover", "munderover")
STROKE = "\N{COMBINING LONG SOLIDUS OVERLAY}"

_SLASH = "\N{BIG SOLIDUS}"
_RESPELT = {
    "\\not": f"\\text{{{_SLASH}}}",  # math-core strikes out only some symbols.
    "\\ldots": "\N{HORIZONTAL ELLIPSIS}",  # It would become three full stops.
}
_COMMAND = re.compile(r"\\[a-zA-Z]+|\\.")
_HTML_ENTITY = re.compile(r"&(?!lt;|gt;|amp;|quot;)[a-zA-Z]+;")
_CONVERTER = math_core.LatexToMathML(
    allow_unreliable_rendering=True,
    fancy_error=False,
    macros={"substack": r"\begin{subarray}{c}#1\end{subarray}"},
)


def layout(latex: str) -> Element:
    """Return the `math` element, without a namespace."""
    latex = _COMMAND.sub(lambda command: _RESPELT.get(command[0], command[0]), bare_formula(latex))
    try:
        markup = _CONVERTER.convert_with_local_state(latex, displaystyle=True)
    except math_core.LatexError as error:
        cause = re.sub(r"^\d+: ", "", str(error)).rstrip(".")
        raise LatexError(cause[0].lower() + cause[1:]) from error
    math = fromstring(_HTML_ENTITY.sub(lambda entity: html.unescape(entity[0]), markup))
    _tidy(math, 0)
    return math


def base_of(element: Element) -> Element:
    """Return what carries an element's scripts, or the element itself."""
    while element.tag in SCRIPTS:
        element = element[0]
    return element


def _tidy(element: Element, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise LatexError(f"the formula nests groups and commands more than {MAX_DEPTH} deep")
    for at, child in enumerate(element):
        _tidy(child, depth + 1)
        if child.tag == "mrow" and not child.attrib and len(child) == 1 and child[0].tag != "mo":
            element[at] = child[0]
    if element.tag in ROWS:
        element[:] = _struck([child for child in element if child.tag != "mspace" or child.attrib])


def _struck(row: list[Element]) -> list[Element]:
    r"""Move each `\not` onto the first symbol after it."""
    kept: list[Element] = []
    for element in row:
        is_negated = bool(kept) and kept[-1].text == _SLASH
        if is_negated and element.tag == "mspace":
            continue
        symbols = (leaf for leaf in element.iter() if leaf.tag in TOKENS and (leaf.text or "").strip())
        if is_negated and (symbol := next(symbols, None)) is not None:
            text = symbol.text or ""
            symbol.text = unicodedata.normalize("NFC", text[0] + STROKE) + text[1:]
            kept.pop()
        kept.append(element)
    return kept

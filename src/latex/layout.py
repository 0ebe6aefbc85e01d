"""Parse LaTeX strictly into a tree of MathML elements, from which MathML and Typst are written.

math-core does the parsing. Our own parser would not serve: it forgives mistakes, and it drops what a person
may have typed on purpose, such as alignment points and small spaces.
"""

import html
import re
import unicodedata
from xml.etree.ElementTree import Element, ParseError, fromstring

import math_core

from glyphwise.latex.hazards import check_hazards
from glyphwise.latex.parsing import MAX_DEPTH, LatexError
from glyphwise.latex.source import bare_formula

TOKENS = ("mi", "mn", "mo", "mtext")
ROWS = ("math", "mrow", "mtd", "msqrt", "mphantom", "menclose", "mpadded")
SCRIPTS = ("msub", "msup", "msubsup", "munder", "mover", "munderover")
APPLY = "\N{FUNCTION APPLICATION}"
STROKE = "\N{COMBINING LONG SOLIDUS OVERLAY}"

_SLASH = "\N{BIG SOLIDUS}"
_LESS = "\N{DOUBLE NESTED LESS-THAN}"
_NO_FENCE = "\N{INVISIBLE SEPARATOR}"
_FENCES = {"", *"()[]{}|‖⟨⟩⌊⌋⌈⌉⟦⟧"}
_RESPELT = {
    "\\not": f"\\text{{{_SLASH}}}",  # math-core strikes out only some symbols.
    "\\ldots": "\N{HORIZONTAL ELLIPSIS}",  # It would become three full stops.
    # In `\operatorname` it would not be escaped, so another relation stands in for it.
    "<": _LESS,
    "\\lt": _LESS,
}
# These would bring equation numbers, or are unknown to math-core.
_ENVIRONMENTS = {"align": "aligned", "split": "aligned", "gather": "gathered", "equation": "gathered"}
_ENVIRONMENT = re.compile(rf"(\\begin|\\end)\s*\{{({'|'.join(_ENVIRONMENTS)})\*?\}}")
_STARRED = re.compile(r"(\\(?!operatorname|hspace|tag)[a-zA-Z]+)(?=\*)")  # It would take `\mu*` for one name.
_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|<")
_HTML_ENTITY = re.compile(r"&(?!lt;|gt;|amp;|quot;)[a-zA-Z]+;")
_CONVERTER = math_core.LatexToMathML(
    allow_unreliable_rendering=True,
    fancy_error=False,
    macros={"substack": r"\begin{subarray}{c}#1\end{subarray}"},
)


def layout(latex: str, inline: bool = False) -> Element:
    """Return the `math` element, without a namespace."""
    latex = bare_formula(latex)
    check_hazards(latex)
    latex = _TOKEN.sub(lambda token: _RESPELT.get(token[0], token[0]), _STARRED.sub(r"\1 ", latex))
    latex = _ENVIRONMENT.sub(lambda found: f"{found[1]}{{{_ENVIRONMENTS[found[2]]}}}", latex)
    try:
        markup = _CONVERTER.convert_with_local_state(latex, displaystyle=not inline)
        math = fromstring(_HTML_ENTITY.sub(lambda entity: html.unescape(entity[0]), markup))
    except math_core.LatexError as error:
        cause = re.sub(r"^\d+: ", "", str(error)).rstrip(".").replace(_LESS, "<")
        raise LatexError(cause[0].lower() + cause[1:]) from error
    except ParseError as error:
        raise LatexError("a name in the formula holds a character that MathML cannot take") from error
    _tidy(math, 0)
    return math


def base_of(element: Element) -> Element:
    """Return what carries an element's scripts, or the element itself."""
    while element.tag in SCRIPTS:
        element = element[0]
    return element


def is_fenced(element: Element) -> bool:
    r"""Tell whether an element is a row from `\left` to `\right`. An omitted delimiter has no text."""
    if element.tag != "mrow" or len(element) < 2:
        return False
    ends = element[0], element[-1]
    return all(end.tag == "mo" and end.get("stretchy") != "false" and end.text in _FENCES for end in ends)


def _tidy(element: Element, depth: int) -> None:
    """Undo the stand-ins, and take out what math-core adds only to steer browsers."""
    if depth > MAX_DEPTH:
        raise LatexError(f"the formula nests groups and commands more than {MAX_DEPTH} deep")
    if element.tag in TOKENS:
        for style, tag in (("italic", "i"), ("bold", "b")):  # Styled text comes as HTML.
            if element.find(tag) is not None:
                element.set("mathvariant", style)
        element.text = "".join(element.itertext()).replace(_NO_FENCE, "").replace(_LESS, "<")
        del element[:]
    for at, child in enumerate(element):
        _tidy(child, depth + 1)
        if child.tag == "mrow" and not child.attrib and len(child) == 1 and child[0].tag != "mo":
            element[at] = child[0]
        elif (
            child.tag in ("munder", "mover") and child[1].get("width") == "3.5em"
        ):  # Around an arrow's label.
            element[at] = label = child[0]
            label[:] = [part for part in label if part.tag != "mspace"]
    if element.tag in ROWS:
        element[:] = _struck([child for child in element if child.tag != "mspace" or child.attrib])


def _struck(row: list[Element]) -> list[Element]:
    r"""Move each `\not` onto the first symbol after it."""
    kept: list[Element] = []
    for element in row:
        if kept and kept[-1].text == _SLASH:
            if element.tag == "mspace":
                continue
            symbol = next((leaf for leaf in base_of(element).iter() if leaf.text), None)
            if symbol is not None and (text := symbol.text or "")[0].strip().strip(APPLY):
                symbol.text = unicodedata.normalize("NFC", text[0] + STROKE) + text[1:]
                kept.pop()
        kept.append(element)
    return kept

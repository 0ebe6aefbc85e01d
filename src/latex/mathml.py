"""MathML that browsers draw, and that Word turns into an equation when it is pasted as text.

math-core writes for browsers alone. The changes here follow MML2OMML.XSL, Word's own converter.
"""

import re
from xml.etree.ElementTree import Element, tostring

from glyphwise.latex.layout import ROWS, SCRIPTS, is_fenced, layout
from glyphwise.latex.vocabulary import INTEGRALS, RELATION, SUMS

NAMESPACE = "http://www.w3.org/1998/Math/MathML"

_LARGE = {*SUMS.values(), *INTEGRALS.values()}
_ENDS_A_TERM = {*RELATION.values(), *"+−±∓,;"}
# The low line serves above too, because it is the only one that Chromium stretches in every font.
_SPANNING = ("\N{COMBINING LOW LINE}", "⏞", "⏟")
_GAPS = {"1em": "\N{EM SPACE}", "2em": "\N{EM SPACE}" * 2}


def write_mathml(latex: str, inline: bool) -> str:
    math = layout(latex, inline)
    for element in list(math.iter()):
        _adapt(element)
    math.attrib = {"xmlns": NAMESPACE, "display": "inline" if inline else "block"}
    # In ASCII it survives any console and clipboard, and HTML parsers need the end tags of empty elements.
    return tostring(math, encoding="us-ascii", short_empty_elements=False).decode()


def _adapt(element: Element) -> None:
    if element.text:  # Few fonts know the selectors that tell `\mathcal` from `\mathscr`.
        element.text = re.sub("[\ufe00\ufe01]", "", element.text)
    if element.tag == "mspace" and element.get("width") in _GAPS:  # Word drops `mspace`.
        element.tag, element.text = "mtext", _GAPS[element.attrib.pop("width")]
    if alignment := re.search(r"text-align: (\w+)", element.get("style", "")):
        element.set("columnalign", alignment[1])
    if element.tag in ("mover", "munder") and element[1].text in _SPANNING:
        _span(element)
    if element.get("accent") and element[1].text == "ˆ":  # Word knows the hat only as a caret.
        element[1].text = "^"
    if is_fenced(element):
        for fence, form in ((element[0], "prefix"), (element[-1], "postfix")):
            fence.attrib |= {"fence": "true", "stretchy": "true", "form": form}
        element[1:-1] = _with_operands(element[1:-1])
    elif element.tag in ROWS:
        element[:] = _with_operands(list(element))


def _span(element: Element) -> None:
    """Word stretches a line or a brace only if that is no accent, and its base is a row."""
    element.attrib = {"accent" if element.tag == "mover" else "accentunder": "false"}
    element[0] = _mrow([element[0]])


def _with_operands(row: list[Element]) -> list[Element]:
    """Group the term after each sum or integral. Word would show an empty box in its place."""
    rest: list[Element] = []
    for element in reversed(row):
        if element.tag in SCRIPTS and element[0].text in _LARGE:
            length = _term_length(rest)
            rest[:length] = [_mrow(rest[:length])]
        rest.insert(0, element)
    return rest


def _term_length(row: list[Element]) -> int:
    depth = 0
    for at, element in enumerate(row):
        symbol = (element[0] if element.tag in SCRIPTS else element).text
        depth += (symbol in ("(", "[", "{", "⟨")) - (symbol in (")", "]", "}", "⟩"))
        if depth < 0 or (at and not depth and symbol in _ENDS_A_TERM):
            return at
    return len(row)


def _mrow(children: list[Element]) -> Element:
    row = Element("mrow")
    row.extend(children)
    return row

"""LaTeX as MathML that is safe to put into a web page, for the report and the server."""

import re
from html import escape
from xml.etree.ElementTree import Element

from glyphwise.latex.layout import layout

# Layout only: a page must not take links, names or styles from its input.
_ELEMENTS = re.compile(
    "math|m(i|n|o|text|space|row|style|padded|phantom|enclose|frac|sqrt|root"
    "|sub|sup|subsup|under|over|underover|multiscripts|prescripts|table|tr|td)"
)
_ATTRIBUTES = re.compile(
    "display|displaystyle|scriptlevel|mathvariant|form|fence|separator|stretchy|symmetric|largeop|movablelimits"
    "|lspace|rspace|minsize|maxsize|accent|accentunder|linethickness|width|height|depth|notation"
)
# Tables need these styles. The pages' policy forbids inline ones, so theme.css has a class for each.
_CLASSES = {
    "flush-left": re.compile("text-align: *left"),
    "flush-right": re.compile("text-align: *right"),
    "tight-left": re.compile("padding-left: *0;"),
    "tight-right": re.compile("padding-right: *0;"),
    "wide-left": re.compile("padding-left: *1em"),
    **{f"rule-{side}": re.compile(f"border-{side}:") for side in ("left", "right", "top", "bottom")},
}


def preview(latex: str) -> str:
    """Return one `<math>` element that holds nothing but layout and text, or raise `LatexError`."""
    return _write(layout(latex))


def _write(element: Element) -> str:
    children = "".join(_write(child) + escape(child.tail or "") for child in element)
    content = escape(element.text or "") + children
    if not _ELEMENTS.fullmatch(element.tag):
        return content
    kept = {key: value for key, value in element.items() if _ATTRIBUTES.fullmatch(key)}
    if classes := [name for name, style in _CLASSES.items() if style.search(element.get("style", ""))]:
        kept["class"] = " ".join(classes)
    attributes = "".join(f' {key}="{escape(value)}"' for key, value in kept.items())
    return f"<{element.tag}{attributes}>{content}</{element.tag}>"

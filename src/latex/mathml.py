"""MathML that browsers draw and that Word turns into an equation when it is pasted as text."""

from xml.etree.ElementTree import tostring

from glyphwise.latex.layout import layout

NAMESPACE = "http://www.w3.org/1998/Math/MathML"


def write_mathml(latex: str, inline: bool) -> str:
    math = layout(latex)
    math.attrib = {"xmlns": NAMESPACE, "display": "inline" if inline else "block"}
    # In ASCII it survives any console and clipboard, and HTML parsers need the end tags of empty elements.
    return tostring(math, encoding="us-ascii", short_empty_elements=False).decode()

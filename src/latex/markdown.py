r"""LaTeX between dollar signs, spelt so that Markdown leaves it alone.

GitHub reads Markdown first and formulas second. By then `\{` has lost its backslash, and the text between
two underscores has become emphasis.
"""

import re

from glyphwise.latex.source import bare_formula

_SAFE = {
    "\\{": "\\lbrace",
    "\\}": "\\rbrace",
    "\\|": "\\Vert",
    "\\\\": "\\cr",
    "\\,": "\\thinspace",
    "\\!": "\\negthinspace",
    "*": "\\ast",
    "~": "\\ ",
}
_TOKEN = re.compile(
    r"\\(?:text[a-z]*|mbox)\{[^{}]*\}|\\(?:begin|end)\{[^{}]*\}|\\operatorname\*|\\\\\[|\\[a-zA-Z]+|\\.|."
)


def write_markdown(latex: str, inline: bool) -> str:
    tokens = _TOKEN.findall(bare_formula(latex))
    text = ""
    for token, following in zip(tokens, [*tokens, " "][1:], strict=True):
        word = _SAFE.get(token, token)
        is_parted = (
            (token in _SAFE and word[-1].isalpha() and (following.isalpha() or following == "@"))
            or (token == "_" and not text[-1:].isalnum())  # Emphasis
            or (token == "<" and (following.isalpha() or following in "/!?"))  # A tag
            or (token == "]" and following in "([")  # A link
            or (token == "&" and following.isalpha())  # An entity
        )
        text += word + " " * (is_parted and following != " ")
    if text.endswith(" "):
        text += "{}"  # A closing dollar sign may not follow a space.
    dollars = "$" if inline else "$$"
    return f"{dollars}{text}{dollars}" if text else ""

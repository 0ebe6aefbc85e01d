"""Compare a reading with its label, ignoring what does not show in the picture."""

from rapidfuzz.distance import Levenshtein

from glyphwise.latex.canonical import canonical_tokens
from glyphwise.latex.vocabulary import FUNCTIONS, STYLES


def edit_distance(reading: str, truth: str, *, upright_is_italic: bool = False) -> int:
    r"""Return the number of symbol edits between two formulas. Zero is an exact match.

    Args:
        upright_is_italic: Count `\mathrm{d}` as `d`, as the measure for im2latex does.
    """
    return Levenshtein.distance(symbols_of(reading, upright_is_italic), symbols_of(truth, upright_is_italic))


def symbols_of(latex: str, upright_is_italic: bool) -> list[str]:
    """Canonical tokens without spaces, each carrying its own style. A function is its upright letters."""
    symbols, style = [], ""
    for token in canonical_tokens(latex):
        if token in STYLES:
            style = token
        elif style and token == "}":
            style = ""
        elif token not in ("\\quad", "~", "{}"):
            parts, look = (list(token[1:]), "\\mathrm") if token in FUNCTIONS else ([token], style)
            symbols += [part if look == "\\mathrm" and upright_is_italic else look + part for part in parts]
    return symbols

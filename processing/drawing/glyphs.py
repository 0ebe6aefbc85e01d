"""Choose, from a typeface's font files, the glyph for each token in each style and size."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from string import ascii_letters, ascii_uppercase, digits

import numpy as np

from glyphwise.latex import vocabulary as words
from glyphwise.processing.drawing.cache import Arrays, joined
from glyphwise.processing.drawing.fonts import Font, MathTables
from glyphwise.processing.drawing.sources import TypefaceSource

MARKS = {
    **dict(zip(words.ACCENTS, "\u0302\u0303\u0304\u20d7\u0307\u0308\u030c\u0306\u0301\u0300", strict=True)),
    **{"\\sqrt": "√", "\\underbrace": "⏟", "\\overbrace": "⏞"},
}
SYMBOLS = words.CHARACTERS | MARKS

_GROWING = [*words.OPENING, *words.CLOSING, "|", "\\|", "\\sqrt", *words.SUMS, *words.INTEGRALS]
# The tokens that each style changes, and its alphabet's name in Unicode.
_STYLES: dict[str, tuple[Iterable[str], str]] = {
    "": (SYMBOLS, "ITALIC"),
    "\\mathrm": (ascii_letters, ""),
    "\\mathbf": ([*ascii_letters, *digits, *words.CAPITAL_GREEK], "BOLD"),
    "\\boldsymbol": ([*ascii_letters, *words.GREEK], "BOLD ITALIC"),
    "\\mathcal": (ascii_uppercase, "SCRIPT"),
    "\\mathscr": (ascii_uppercase, "SCRIPT"),
    "\\mathbb": (ascii_uppercase, "DOUBLE-STRUCK"),
    "\\mathfrak": (ascii_letters, "FRAKTUR"),
}
_CUTS = {"\\mathrm": "roman", "\\mathbf": "bold", "\\boldsymbol": "bold_italic"}
_SLANTED = {*ascii_letters, *words.GREEK}
# Text fonts disagree on which phi is which.
_FROM_TEXT_FONTS = {*_SLANTED, *words.CAPITAL_GREEK, *digits, *"+-=<>()[],."} - {"\\phi", "\\varphi"}


def _in_alphabet(character: str, alphabet: str) -> str:
    name = unicodedata.name(character)
    for word in ("LATIN ", "GREEK ", "LETTER ", "LUNATE "):
        name = name.replace(word, "")
    try:
        return unicodedata.lookup(f"MATHEMATICAL {alphabet} {name}")
    except KeyError:  # A few letters were in Unicode before their alphabets, under other names.
        older = f"{alphabet} {name}".replace("FRAKTUR", "BLACK-LETTER")
        return unicodedata.lookup(older.replace("ITALIC SMALL H", "PLANCK CONSTANT"))


def _candidates(
    source: TypefaceSource, fonts: Mapping[str, Font], token: str, style: str
) -> Iterator[tuple[Font, int]]:
    """Yield fonts and their index for a token, best first."""
    character = SYMBOLS[token]
    is_slanted = token in _SLANTED or (source.slanted_capital_greek and token in words.CAPITAL_GREEK)
    files = {str(key): file for key, file in (*source.capitals.items(), *source.letters.items())}
    if file := files.get(style[1:]):
        yield fonts[file], fonts[file].index_by_name(character)
    unstyled = "italic" if is_slanted or "roman" not in files else "roman"
    if token in _FROM_TEXT_FONTS and (file := files.get(_CUTS.get(style, "") if style else unstyled)):
        yield fonts[file], fonts[file].index(character)
    if (alphabet := _STYLES[style][1]) and (style or is_slanted or token == "\\partial"):
        character = _in_alphabet(character, alphabet)
    for file in filter(None, (source.math, source.fallback)):
        yield fonts[file], fonts[file].index(character)


def _forms(source: TypefaceSource, fonts: Mapping[str, Font]) -> Iterator[tuple[str, str, Font, int]]:
    """Yield each glyph's size, key (its style and token), font and index."""
    for style, (tokens, _) in _STYLES.items():
        for token in tokens:
            if found := next((pair for pair in _candidates(source, fonts, token, style) if pair[1]), None):
                font, index = found
                tables = font.math or MathTables()
                yield "plain", style + token, font, index
                yield "small", style + token, font, tables.small.get(index, index)
                if token in MARKS:
                    yield "wide", token, font, tables.widest.get(index, index) if "brace" in token else index
    math = fonts[source.math]
    for token in _GROWING:
        index = math.index(SYMBOLS[token])
        for form in (math.math or MathTables()).taller.get(index, [index]):
            yield "tall", token, math, form


def gather_glyphs(source: TypefaceSource, files: Mapping[str, Path]) -> Arrays:
    """Return the glyphs' pictures and metrics, and each form's size, key and glyph number."""
    fonts = {name: Font(files[name]) for name in source.files}
    numbers: dict[tuple[Font, int], int] = {}
    rasters: list[tuple[np.ndarray, tuple[float, ...]]] = []
    names, shapes = [], []
    for size, key, font, index in _forms(source, fonts):
        if (font, index) not in numbers:
            if not (raster := font.raster(index)):
                continue
            numbers[font, index] = len(rasters)
            rasters.append(raster)
        names.append((size, key))
        shapes.append(numbers[font, index])
    metrics = np.array([metrics for _, metrics in rasters])
    pictures = joined([ink for ink, _ in rasters])
    return {**pictures, "metrics": metrics, "names": np.array(names), "shapes": np.array(shapes)}

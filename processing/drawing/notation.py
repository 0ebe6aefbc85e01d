"""Print someone's own formulas, with nothing but the installed fonts."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from string import ascii_letters

from glyphwise.ink.pictures import SUFFIXES
from glyphwise.labels import bare_label
from glyphwise.processing.drawing.corpus import Corpus
from glyphwise.processing.drawing.errors import UndrawableError
from glyphwise.processing.drawing.fonts import Font, installed_fonts
from glyphwise.processing.drawing.labels import tokens_of
from glyphwise.processing.drawing.printing import Press
from glyphwise.processing.drawing.sources import Sources, Terms, TypefaceSource
from glyphwise.processing.drawing.studio import LONGEST, Maker, Studio, missing_fonts, printed_page
from glyphwise.processing.drawing.texts import Texts, numbered_lines
from glyphwise.processing.drawing.typeface import open_typeface

_OWN = Terms(terms="not stated")


def read_notation(file: Path) -> tuple[dict[int, list[str]], dict[int, str]]:
    """Return, by line number, the tokens of a file's formulas and why each of the others cannot be drawn."""
    formulas, problems = {}, {}
    for number, line in numbered_lines(file):
        try:
            if not line.startswith("%"):
                formulas[number] = _tokens(line)
        except UndrawableError as error:
            problems[number] = str(error)
    return formulas, problems


def _tokens(line: str) -> list[str]:
    fields = re.split("[\t,;]", line)
    if any(field.strip().lower().endswith(tuple(SUFFIXES)) for field in fields):
        raise UndrawableError("it names a picture; give only the formula")
    if len(tokens := tokens_of(bare_label(line))) > LONGEST:
        raise UndrawableError(f"it has {len(tokens):,} tokens, and the limit is {LONGEST}")
    return tokens


class PrintShop:
    """Those typefaces of `sources` that are installed, or else the given font files.

    Attributes:
        note: Which typefaces were left out, and what to install for them. Empty if none was.
    """

    def __init__(self, sources: Sources, fonts: Sequence[Path] = ()) -> None:
        files = installed_fonts()
        wanted = {name: typeface for name, typeface in sources.typefaces.items() if typeface.share}
        present = [typeface for typeface in wanted.values() if files.keys() >= set(typeface.files)]
        absent = [name for name, typeface in wanted.items() if typeface not in present]
        advice = missing_fonts(sources, absent, files)
        if fonts:
            # Even a text font needs a maths font beside it, but none of that typeface's other files.
            maths = [typeface.math for typeface in wanted.values() if typeface.math in files]
            present = [TypefaceSource(share=1, math=math) for math in maths[:1]]
        if not present:
            raise ValueError(advice or "no typeface has a share")
        self.note = f"{', '.join(absent)}: {advice}" if absent and not fonts else ""
        self._terms: dict[str, Terms] = {
            name: font for typeface in present for name, font in sources.fonts_of(typeface).items()
        }
        if fonts:
            files |= {str(font): font for font in fonts}
            present = [_with_font(font, present[0].math) for font in fonts]
            self._terms |= {font.name: _OWN for font in fonts}
        typefaces = [open_typeface(typeface, files) for typeface in present]
        self._press = Press(typefaces, [typeface.share for typeface in present])

    def copying(self, tokens: list[str]) -> Studio:
        """Return a studio that prints this one formula."""
        return Studio([Maker("printed", 1, partial(self._press.page, tokens))], self._all_terms())

    def recombining(self, formulas: Sequence[list[str]]) -> Studio:
        """Return a studio that prints these formulas, and others made of their parts."""
        page = partial(printed_page, Corpus([Texts.of(formulas)], [1]), self._press)
        return Studio([Maker("printed", 1, page)], self._all_terms())

    def _all_terms(self) -> Mapping[str, Terms]:
        return {"the formulas": _OWN, **self._terms}


def _with_font(file: Path, math: str) -> TypefaceSource:
    font = Font(file)
    if font.math:
        return TypefaceSource(share=1, math=str(file), fallback=math)
    if not any(map(font.index, ascii_letters)):
        raise ValueError(f"{file}: the font has no Latin letters")
    # One cut cannot show upright, bold and italic apart, so letters with a style stay the maths font's.
    return TypefaceSource(share=1, math=math, letters={"italic": str(file)})

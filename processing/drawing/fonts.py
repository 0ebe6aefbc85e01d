"""Font files: where they are installed, their glyphs' pictures and their tables for maths."""

import io
import os
import sys
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import freetype
import numpy as np
from fontTools.ttLib import TTFont

EM = 64  # Pixels, in a glyph's picture.

_FOLDERS = (
    *("~/.local/share/fonts", "~/.fonts", "/usr/local/share/fonts", "/usr/share/fonts"),
    *("/usr/share/texmf/fonts", "/usr/share/texlive/texmf-dist/fonts/type1", f"{sys.prefix}/fonts"),
    *("~/Library/Fonts", "/Library/Fonts"),
)
_OPENTYPE = (b"OTTO", b"\0\1\0\0", b"true")


def installed_fonts() -> dict[str, Path]:
    """Return font files by name. The folders in `GLYPHWISE_FONTS` are searched before the system's."""
    own = filter(None, os.environ.get("GLYPHWISE_FONTS", "").split(os.pathsep))
    found: dict[str, Path] = {}
    for folder in (*own, *_FOLDERS):
        for parent, _, names in sorted(os.walk(Path(folder).expanduser())):
            for name in names:
                found.setdefault(name, Path(parent, name))
    return found


@dataclass(frozen=True)
class MathTables:
    """Each is by glyph index."""

    italics: dict[int, float] = field(default_factory=dict)  # In em.
    small: dict[int, int] = field(default_factory=dict)  # The form for scripts.
    taller: dict[int, list[int]] = field(default_factory=dict)
    widest: dict[int, int] = field(default_factory=dict)


class Font:
    def __init__(self, file: Path) -> None:
        content = file.read_bytes()
        try:
            self._face = freetype.Face.from_bytes(content)
            self._face.set_pixel_sizes(0, EM)
        except freetype.FT_Exception as error:
            raise ValueError(f"{file}: not a TrueType, OpenType or Type 1 font") from error
        self.math = _math_tables(content) if content.startswith(_OPENTYPE) else None

    def index(self, character: str) -> int:
        """Return 0 for a character that the font lacks."""
        return int(self._face.get_char_index(character))

    def index_by_name(self, name: str) -> int:
        return int(self._face.get_name_index(name.encode()))

    def raster(self, index: int) -> tuple[np.ndarray, tuple[float, ...]] | None:
        """Return a glyph's ink, and in em its advance, left, bottom, right, top and italic correction."""
        self._face.load_glyph(index, freetype.FT_LOAD_RENDER | freetype.FT_LOAD_NO_HINTING)
        slot, bitmap = self._face.glyph, self._face.glyph.bitmap
        if not index or not bitmap.rows:
            return None
        ink = np.array(bitmap.buffer, np.uint8).reshape(bitmap.rows, -1)[:, : bitmap.width]
        left, top, advance = slot.bitmap_left / EM, slot.bitmap_top / EM, slot.linearHoriAdvance / 2**16 / EM
        right = left + bitmap.width / EM
        italic = self.math.italics.get(index, 0) if self.math else max(right - advance, 0) + 0.02
        return ink, (advance, left, top - bitmap.rows / EM, right, top, italic)


@cache  # Several typefaces share a maths font, whose tables are slow to read.
def _math_tables(content: bytes) -> MathTables | None:
    font = TTFont(io.BytesIO(content))
    if "MATH" not in font:
        return None
    index, table, tables = font.getGlyphID, font["MATH"].table, MathTables()
    if italics := table.MathGlyphInfo.MathItalicsCorrectionInfo:
        for name, correction in zip(italics.Coverage.glyphs, italics.ItalicsCorrection, strict=True):
            tables.italics[index(name)] = correction.Value / font["head"].unitsPerEm
    if "GSUB" in font:
        swaps = font["GSUB"].table
        features = (
            record.Feature for record in swaps.FeatureList.FeatureRecord if record.FeatureTag == "ssty"
        )
        for lookup in (swaps.LookupList.Lookup[at] for feature in features for at in feature.LookupListIndex):
            for part in lookup.SubTable:
                for name, alternates in getattr(part, "alternates", {}).items():
                    tables.small[index(name)] = index(alternates[0])

    def forms(coverage: Any, constructions: list[Any]) -> dict[int, list[int]]:
        return {
            index(name): [index(record.VariantGlyph) for record in construction.MathGlyphVariantRecord]
            for name, construction in zip(coverage.glyphs if coverage else [], constructions, strict=True)
            if construction.MathGlyphVariantRecord
        }

    variants = table.MathVariants
    tables.taller.update(forms(variants.VertGlyphCoverage, variants.VertGlyphConstruction))
    wider = forms(variants.HorizGlyphCoverage, variants.HorizGlyphConstruction)
    tables.widest.update({glyph: sizes[-1] for glyph, sizes in wider.items()})
    return tables

"""The list of what a studio draws from, with each source's shares and terms."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal, Self

import yaml
from pydantic import AfterValidator, BaseModel, ConfigDict, NonNegativeFloat, ValidationError, model_validator

from glyphwise.hub_configs import DEFAULT_READER

BUNDLED_SOURCES = DEFAULT_READER / "sources.yaml"


def _not_held_out(path: str) -> str:
    if not {"dev", "test"}.isdisjoint(part.lower() for part in Path(path).parts):
        raise ValueError("dev/ and test/ are for measuring, and are never drawn from")
    return path


TrainingPath = Annotated[str, AfterValidator(_not_held_out)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Terms(_Section):
    terms: str
    permissive: bool = False


class Labelled(Terms):
    labelled_by: str
    optional: bool = False  # If so, it is left out where it is missing.


class StrokeSource(Labelled):
    symbols_only: bool = False


class TextSource(Labelled):
    printed: NonNegativeFloat = 0
    synthetic: NonNegativeFloat = 0


class PictureSource(Labelled):
    kind: Literal["printed", "written"]
    share: NonNegativeFloat


class FontSource(Terms):
    package: str  # Debian's
    files: list[str]


class TypefaceSource(_Section):
    share: NonNegativeFloat
    math: str
    fallback: str | None = None  # For the symbols that `math` lacks.
    letters: dict[Literal["italic", "roman", "bold", "bold_italic"], str] = {}
    capitals: dict[Literal["mathcal", "mathscr", "mathbb"], str] = {}
    slanted_capital_greek: bool = False

    @property
    def files(self) -> list[str]:
        names = self.math, self.fallback, *self.letters.values(), *self.capitals.values()
        return list(dict.fromkeys(filter(None, names)))


class Hands(_Section):
    proportions: str  # The typeface whose glyphs give written symbols their sizes.
    traced: list[str] = []  # Typefaces whose centre lines stand in for symbols that few people wrote.


class Shares(_Section):
    printed: NonNegativeFloat = 0
    synthetic: NonNegativeFloat = 0
    written: NonNegativeFloat = 0


class Sources(_Section):
    shares: Shares = Shares()
    texts: dict[TrainingPath, TextSource] = {}
    strokes: dict[TrainingPath, StrokeSource] = {}
    pictures: dict[TrainingPath, PictureSource] = {}
    fonts: dict[str, FontSource] = {}
    typefaces: dict[str, TypefaceSource] = {}
    hands: Hands | None = None

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        for typeface in self.typefaces.values():
            self.fonts_of(typeface)
        for name in [self.hands.proportions, *self.hands.traced] if self.hands else []:
            if name not in self.typefaces:
                raise ValueError(f"`hands` names {name}, which is not under `typefaces`")
        return self

    def font_of(self, file: str) -> str:
        """Return the name of the entry under `fonts` that lists a file."""
        for name, font in self.fonts.items():
            if file in font.files:
                return name
        raise ValueError(f"{file} is not under `fonts`, so its terms are unknown")

    def fonts_of(self, typeface: TypefaceSource) -> dict[str, FontSource]:
        return {name: self.fonts[name] for name in map(self.font_of, typeface.files)}

    def _data_where(self, is_kept: Callable[[str, Labelled], bool]) -> dict[str, object]:
        return {
            section: {
                name: source for name, source in getattr(self, section).items() if is_kept(name, source)
            }
            for section in ("texts", "strokes", "pictures")
        }

    def at_hand(self, folder: Path) -> Self:
        """Leave out the optional sources that `folder` lacks."""
        kept = self._data_where(lambda name, source: not source.optional or Path(folder, name).exists())
        return self.model_copy(update=kept)

    def only_permissive(self) -> Self:
        kept = self._data_where(lambda _, source: source.permissive)
        allowed = {file for font in self.fonts.values() if font.permissive for file in font.files}
        typefaces = {}
        for name, typeface in self.typefaces.items():
            # A maths font has decorative capitals of its own.
            capitals = {style: file for style, file in typeface.capitals.items() if file in allowed}
            if allowed.issuperset((reduced := typeface.model_copy(update={"capitals": capitals})).files):
                typefaces[name] = reduced
        kept["typefaces"] = typefaces
        kept["hands"] = None
        if self.hands and self.hands.proportions in typefaces:
            traced = [name for name in self.hands.traced if name in typefaces]
            kept["hands"] = Hands(proportions=self.hands.proportions, traced=traced)
        return self.model_copy(update=kept)


def read_sources(file: Path) -> Sources:
    try:
        return Sources.model_validate(yaml.safe_load(file.read_bytes()))
    except yaml.YAMLError as error:
        raise ValueError(f"{file}: not valid YAML ({' '.join(str(error).split())})") from error
    except ValidationError as error:
        faults = (": ".join([*map(str, fault["loc"]), fault["msg"]]) for fault in error.errors())
        raise ValueError(f"{file}: {'; '.join(faults)}") from error

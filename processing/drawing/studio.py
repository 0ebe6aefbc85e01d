"""Draw labelled pictures from a folder of formulas, strokes and real pictures, and the installed fonts."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from glyphwise.ink.preparation import Ink
from glyphwise.latex.writing import write_latex
from glyphwise.processing.drawing import albums, writing
from glyphwise.processing.drawing.corpus import Corpus
from glyphwise.processing.drawing.developing import develop
from glyphwise.processing.drawing.dice import Dice
from glyphwise.processing.drawing.errors import UndrawableError
from glyphwise.processing.drawing.fonts import installed_fonts
from glyphwise.processing.drawing.hands import Handwriting
from glyphwise.processing.drawing.page import Page
from glyphwise.processing.drawing.printing import Press
from glyphwise.processing.drawing.shapes import harvested_shapes, open_strokes, traced_shapes
from glyphwise.processing.drawing.sources import BUNDLED_SOURCES, Sources, Terms, read_sources
from glyphwise.processing.drawing.texts import open_texts
from glyphwise.processing.drawing.typeface import open_typeface

Kind = Literal["printed", "synthetic", "written"]

LONGEST = 254  # Tokens
_TRIES = 1000


@dataclass(frozen=True)
class Drawing:
    """A formula's ink, as `find_ink` gives it, and its canonical tokens."""

    ink: Ink
    tokens: list[str]
    kind: Kind


@dataclass(frozen=True)
class LabelledPicture:
    grey: np.ndarray  # Bytes, dark on light.
    latex: str
    kind: Kind


class Maker(NamedTuple):
    """One way to a page."""

    kind: Kind
    share: float
    page: Callable[[Dice], Page]


class Studio:
    """Pictures without end. Each is a function of its seed alone, in any thread or process.

    Attributes:
        terms: The terms of each source in use.
        is_permissive: Whether all of them allow any use.
    """

    def __init__(self, makers: Sequence[Maker], sources: Mapping[str, Terms]) -> None:
        self._makers, self._shares = makers, [maker.share for maker in makers]
        self.terms = {name: source.terms for name, source in sources.items()}
        self.is_permissive = all(source.permissive for source in sources.values())

    def draw(self, seed: Sequence[int], longest: int = LONGEST) -> Drawing:
        """Return a formula of at most `longest` tokens, ready for training."""
        return self._make(seed, longest)[1]

    def picture(self, seed: Sequence[int], longest: int = LONGEST) -> LabelledPicture:
        """Return the ordinary picture whose ink `draw` gives for the same arguments."""
        grey, drawing = self._make(seed, longest)
        return LabelledPicture(grey, write_latex(drawing.tokens), drawing.kind)

    def _make(self, seed: Sequence[int], longest: int) -> tuple[np.ndarray, Drawing]:
        dice, cause = Dice(seed), ""
        for _ in range(_TRIES):
            maker = dice.choices(self._makers, self._shares)[0]
            try:
                page = maker.page(dice)
                if len(page.tokens) > longest:
                    raise UndrawableError(f"it has more than {longest} tokens")
                grey, ink = develop(page, maker.kind != "printed", dice)
            except UndrawableError as error:
                cause = str(error)
            else:
                return grey, Drawing(ink, page.tokens, maker.kind)
        raise UndrawableError(f"{_TRIES:,} tries gave no picture, the last because {cause}")


def printed_page(corpus: Corpus, press: Press, dice: Dice) -> Page:
    return press.page(corpus.formula(dice), dice)


def open_studio(folder: Path, *, sources: Path | None = None, permissive_only: bool = False) -> Studio:
    """Gather the sources that a YAML file lists. The first time takes minutes, and later ones use the cache.

    Args:
        folder: What the paths in `sources` are relative to.
        sources: By default, the list from which the bundled weights learnt.
        permissive_only: Leave out each source whose terms do not allow any use, and what depends on it.
    """
    file = Path(sources or BUNDLED_SOURCES)
    listed = read_sources(file).at_hand(folder)
    if not permissive_only and (lacking := _lacking(listed)):
        raise ValueError(f"{file}: {'; '.join(lacking.values())}")
    plan = _in_use(listed.only_permissive() if permissive_only else listed)
    used: dict[str, Terms] = {**plan.texts, **plan.strokes, **plan.pictures}
    if not used:
        raise ValueError(f"{file}: no {'permissive ' * permissive_only}source has a share")
    if missing := [name for name in used if not Path(folder, name).exists()]:
        raise ValueError(f"{folder}: missing {', '.join(missing)}, which {file} lists")
    fonts = installed_fonts()
    if absent := missing_fonts(plan, plan.typefaces, fonts):
        raise ValueError(absent)
    for typeface in plan.typefaces.values():
        used |= plan.fonts_of(typeface)
    return Studio(_makers(plan, Path(folder), fonts), used)


def missing_fonts(sources: Sources, typefaces: Iterable[str], installed: Mapping[str, Path]) -> str:
    """Name the typefaces' font files that are not installed, and their packages. Empty if there are none."""
    files = sorted({file for name in typefaces for file in sources.typefaces[name].files} - set(installed))
    packages = sorted({sources.fonts[sources.font_of(file)].package for file in files})
    advice = f"on Debian, run: apt-get install {' '.join(packages)}"
    return f"missing the fonts {', '.join(files)}; {advice}" if files else ""


def _lacking(sources: Sources) -> dict[str, str]:
    """Return the kinds that have a share and not the sources for it, and what each needs."""
    texts, typefaces = sources.texts.values(), sources.typefaces.values()
    has_expressions = not all(source.symbols_only for source in sources.strokes.values())
    needs = {
        "printed": (
            any(text.printed for text in texts) and any(typeface.share for typeface in typefaces),
            "`texts` and `typefaces` with shares",
        ),
        "synthetic": (
            any(text.synthetic for text in texts) and bool(sources.strokes and sources.hands),
            "`strokes`, `hands` and `texts` with shares",
        ),
        "written": (has_expressions, "`strokes` of whole expressions"),
    }
    return {
        kind: f"the {kind} share needs {need}"
        for kind, (is_met, need) in needs.items()
        if getattr(sources.shares, kind) and not is_met
    }


def _in_use(sources: Sources) -> Sources:
    """Leave out whatever no picture could come from."""
    shares = sources.shares.model_copy(update=dict.fromkeys(_lacking(sources), 0))
    hands = sources.hands if shares.synthetic else None
    for_hands = [hands.proportions, *hands.traced] if hands else []
    kept = {
        "shares": shares,
        "hands": hands,
        "strokes": sources.strokes if shares.synthetic or shares.written else {},
        "pictures": {name: source for name, source in sources.pictures.items() if source.share},
        "texts": {
            name: text
            for name, text in sources.texts.items()
            if shares.printed * text.printed or shares.synthetic * text.synthetic
        },
        "typefaces": {
            name: typeface
            for name, typeface in sources.typefaces.items()
            if shares.printed * typeface.share or name in for_hands
        },
    }
    return sources.model_copy(update=kept)


def _makers(plan: Sources, folder: Path, fonts: Mapping[str, Path]) -> list[Maker]:
    makers = []
    texts = [open_texts(folder / name) for name in plan.texts]
    typefaces = {name: open_typeface(source, fonts) for name, source in plan.typefaces.items()}
    if plan.shares.printed:
        corpus = Corpus(texts, [text.printed for text in plan.texts.values()])
        press = Press(list(typefaces.values()), [typeface.share for typeface in plan.typefaces.values()])
        makers.append(Maker("printed", plan.shares.printed, partial(printed_page, corpus, press)))
    photos = []
    for name, source in plan.pictures.items():
        album = albums.open_album(folder / name, source.kind == "written")
        change = albums.rephotographed if source.kind == "written" else albums.reprinted
        makers.append(Maker(source.kind, source.share, partial(change, album)))
        photos += [album] * (source.kind == "written")
    if plan.strokes:
        traced = [
            traced_shapes(typefaces[name], with_letters=bool(plan.typefaces[name].letters))
            for name in (plan.hands.traced if plan.hands else [])
        ]
        written = [open_strokes(folder / name, source.symbols_only) for name, source in plan.strokes.items()]
        handwriting = Handwriting(written, [*map(harvested_shapes, photos), *traced])
        makers.append(Maker("written", plan.shares.written, partial(writing.rewritten, handwriting)))
        if plan.hands:
            corpus = Corpus(texts, [text.synthetic for text in plan.texts.values()])
            page = partial(writing.synthetic, corpus, handwriting, typefaces[plan.hands.proportions].plain)
            makers.append(Maker("synthetic", plan.shares.synthetic, page))
    return makers

"""Readings beside their truth: made by recognizers on drawn pictures, or brought in a file."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from glyphwise.ink.cells import cut_tightly
from glyphwise.ink.errors import PictureError
from glyphwise.latex.writing import write_latex
from glyphwise.processing.drawing.texts import numbered_lines
from glyphwise.reading.ink_engine import InkEngine
from glyphwise.reading.search import Search
from glyphwise.scripts.replacing import replacing

if TYPE_CHECKING:
    from glyphwise.processing.drawing.studio import Studio


class Pair(NamedTuple):
    reading: str
    latex: str


def read_drawn(studio: "Studio", engines: Sequence[InkEngine], count: int, seed: int) -> Iterator[Pair]:
    """The engines take turns. Each has one greedy look, which is quicker than a vote and errs more often."""
    for number in range(count):
        engine, drawing = engines[number % len(engines)], studio.draw((seed, number))
        with suppress(PictureError):
            if len(cells := cut_tightly(drawing.ink.fitted(engine.glyph_height))):
                found = Search(engine.backend, engine.lexicon, cells).greedy()
                reading = write_latex([engine.lexicon.tokens[index] for index in found.ids])
                yield Pair(reading, write_latex(drawing.tokens))


def save_pairs(pairs: Iterable[Pair], file: Path) -> None:
    with replacing(file) as draft, draft.open("w", encoding="utf-8") as lines:
        lines.writelines(json.dumps(pair._asdict()) + "\n" for pair in pairs)


def load_pairs(file: Path) -> list[Pair]:
    pairs = []
    for number, line in numbered_lines(file):
        try:
            row = json.loads(line)
            pairs.append(Pair(row["reading"].strip(), row["latex"].strip()))
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise ValueError(
                f'{file}, line {number}: expected a JSON object with the strings "reading" and "latex"'
            ) from error
    return pairs

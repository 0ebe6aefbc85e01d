"""Files of formulas, one a line."""

import gzip
import lzma
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

import glyphwise.latex
from glyphwise.latex.vocabulary import VOCABULARY
from glyphwise.processing.drawing import labels
from glyphwise.processing.drawing.cache import Arrays, cached, code_of, starts_of
from glyphwise.processing.drawing.dice import Dice
from glyphwise.processing.drawing.errors import UndrawableError

_LONGEST_LINE = 900  # Characters. Longer formulas seldom fit a reader, and take long to parse.
_OPENERS: dict[str, Any] = {".xz": lzma.open, ".gz": gzip.open}


def numbered_lines(file: Path) -> Iterator[tuple[int, str]]:
    """Yield the lines that are not blank, of a plain or compressed file."""
    try:
        with _OPENERS.get(file.suffix.lower(), open)(file, "rt", encoding="utf-8-sig") as lines:
            yield from ((number, line.strip()) for number, line in enumerate(lines, 1) if line.strip())
    except UnicodeDecodeError as error:
        raise ValueError(f"{file}: the file is not UTF-8 text; save it as UTF-8") from error
    except (EOFError, lzma.LZMAError, gzip.BadGzipFile, zlib.error) as error:
        raise ValueError(f"{file}: the file is damaged or cut short ({error})") from error


@dataclass(frozen=True)
class Texts:
    """Formulas as token ids in one array, which forked workers share where they would copy strings."""

    ids: np.ndarray
    starts: np.ndarray

    @classmethod
    def of(cls, formulas: Iterable[Sequence[str]]) -> Self:
        rows = sorted({tuple(labels.IDS[token] for token in tokens) for tokens in formulas})
        ids = np.fromiter((number for row in rows for number in row), np.uint16)
        return cls(ids, starts_of(map(len, rows)))

    def pick(self, dice: Dice) -> list[str]:
        row = dice.randrange(len(self.starts) - 1)
        return [VOCABULARY[number] for number in self.ids[self.starts[row] : self.starts[row + 1]].tolist()]


def open_texts(file: Path) -> Texts:
    """Return a file's distinct formulas, less those that cannot be drawn."""

    def drawable() -> Iterator[list[str]]:
        for _, line in numbered_lines(file):
            if len(line) < _LONGEST_LINE:
                with suppress(UndrawableError):
                    yield labels.tokens_of(line)

    def gather() -> Arrays:
        texts = Texts.of(drawable())
        if not len(texts.ids):
            raise ValueError(f"{file}: the file holds no formula that can be drawn")
        return vars(texts)

    return Texts(**cached(gather, [file, *code_of(__file__, labels.__file__, glyphwise.latex.__file__)]))

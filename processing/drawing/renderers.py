"""Pictures from real typesetting programs, which set many formulas a run."""

import math
import shutil
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, cycle, islice
from pathlib import Path

import numpy as np

from glyphwise.ink.parts import bounds
from glyphwise.latex.writing import write_latex
from glyphwise.processing.drawing.corpus import Corpus
from glyphwise.processing.drawing.dice import Dice
from glyphwise.processing.drawing.errors import UndrawableError
from glyphwise.processing.drawing.labels import check_tokens
from glyphwise.processing.drawing.sources import Sources
from glyphwise.processing.drawing.studio import LONGEST, LabelledPicture
from glyphwise.processing.drawing.texts import open_texts

MAX_SIDE = 3000  # Pixels
TOO_LARGE = "its picture is too large"

_SMALLEST_EM, _LARGEST_EM = 12, 40  # Pixels
_EMS_A_TOKEN = 0.8  # Few formulas are wider.
_DISPLAYED = 0.7
_SECONDS = 600
_TRIES = 1000
_FAILURES_IN_A_ROW = 50


@dataclass(frozen=True)
class Order:
    """One formula to set. Only `write_latex` writes its LaTeX, so no program runs a user's own TeX."""

    latex: str
    em: float  # Pixels
    is_display: bool
    typeface: float  # From 0 to 1, for a renderer that has several.
    margin: int  # Pixels

    @classmethod
    def of(cls, tokens: Sequence[str], dice: Dice) -> "Order":
        check_tokens(tokens)
        largest = min(_LARGEST_EM, max(_SMALLEST_EM, MAX_SIDE / (_EMS_A_TOKEN * len(tokens))))
        em = math.exp(dice.uniform(math.log(_SMALLEST_EM), math.log(largest)))
        margin = math.ceil(em * dice.uniform(0.15, 0.6))
        return cls(write_latex(tokens), em, dice.chance(_DISPLAYED), dice.random(), margin)


Proof = np.ndarray | str  # A grey picture with paper all round, or why there is none.


class Renderer(ABC):
    """A typesetting program. Making one raises `ValueError` if something has to be installed first.

    Attributes:
        terms: The terms of its fonts.
        batch: How many formulas it takes at once.
    """

    name: str
    terms: dict[str, str]
    batch = 2000

    @abstractmethod
    def typeset(self, orders: Sequence[Order]) -> list[Proof]:
        """Return a proof of each order."""

    def in_turn(
        self, formulas: Mapping[int, list[str]], total: int, seed: int, refuse: Callable[[int, str], None]
    ) -> Iterator[LabelledPicture]:
        """Yield `total` pictures, or fewer if every formula fails. `refuse` gets each failure's key, once."""
        waiting, numbers = list(formulas), count()
        while total and waiting:
            keys = list(islice(cycle(waiting), min(total, self.batch)))
            orders = [Order.of(formulas[key], Dice((seed, next(numbers)))) for key in keys]
            refused = set()
            for key, picture in zip(keys, self._pictures(orders), strict=True):
                if not isinstance(picture, str):
                    total -= 1
                    yield picture
                elif key not in refused:
                    refused.add(key)
                    refuse(key, picture)
            turn = len(keys) % len(waiting)
            waiting = [key for key in waiting[turn:] + waiting[:turn] if key not in refused]

    def recombining(self, corpus: Corpus, total: int, seed: int) -> Iterator[LabelledPicture]:
        """Yield `total` pictures of a corpus's formulas, passing over those that fail."""
        # Renderers given one seed should not all print the same formulas.
        orders, failures = _recombined(corpus, (seed, *self.name.encode())), 0
        while total:
            # A few spare ones cost less than starting the program again.
            for picture in self._pictures(list(islice(orders, min(total + total // 20 + 4, self.batch)))):
                if isinstance(picture, str):
                    if (failures := failures + 1) == _FAILURES_IN_A_ROW:
                        raise UndrawableError(f"{failures} formulas in a row failed, the last as: {picture}")
                elif total:
                    total, failures = total - 1, 0
                    yield picture

    def _pictures(self, orders: Sequence[Order]) -> Iterator[LabelledPicture | str]:
        for order, proof in zip(orders, self.typeset(orders), strict=True):
            grey = proof if isinstance(proof, str) else _trimmed(proof, order.margin)
            yield grey if isinstance(grey, str) else LabelledPicture(grey, order.latex, "printed")


def _recombined(corpus: Corpus, seed: Sequence[int]) -> Iterator[Order]:
    for number in count():
        dice = Dice((*seed, number))
        for _ in range(_TRIES):
            with suppress(UndrawableError):
                yield Order.of(corpus.formula(dice, LONGEST), dice)
                break
        else:
            raise UndrawableError(f"{_TRIES:,} tries gave no formula")


def _trimmed(grey: np.ndarray, margin: int) -> Proof:
    inked = grey < 255
    if not inked.any():
        return "its picture is blank"
    if inked[[0, -1]].any() or inked[:, [0, -1]].any():
        return "its ink runs off the page"
    return np.pad(grey[bounds(inked)], margin, constant_values=255)


def printed_corpus(folder: Path, sources: Sources) -> tuple[Corpus, dict[str, str]]:
    """Return the texts that have a share of print, and their terms."""
    texts = {name: text for name, text in sources.at_hand(folder).texts.items() if text.printed}
    if not texts:
        raise ValueError("none of the sources' `texts` in use has a `printed` share")
    if missing := [name for name in texts if not (folder / name).exists()]:
        raise ValueError(f"{folder}: missing {', '.join(missing)}, which the sources list")
    corpus = Corpus([open_texts(folder / name) for name in texts], [text.printed for text in texts.values()])
    return corpus, {name: text.terms for name, text in texts.items()}


def find_program(names: Sequence[str], package: str) -> str:
    for name in names:
        if path := shutil.which(name):
            return path
    raise ValueError(f"{names[0]} is not on the PATH; on Debian, run: apt-get install {package}")


def run_program(
    command: Sequence[str], folder: Path | None = None, text: str = ""
) -> subprocess.CompletedProcess[str]:
    """Run a program with `text` as its input, whatever its exit status."""
    try:
        return subprocess.run(
            command,
            cwd=folder,
            input=text,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_SECONDS,
        )
    except subprocess.TimeoutExpired as error:
        raise TimeoutError(f"{Path(command[0]).name} did not finish in {_SECONDS} seconds") from error

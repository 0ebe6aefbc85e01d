"""Formulas with a known truth, on which a corrector is tuned and measured."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import NamedTuple

from glyphwise.correcting.balance import faults
from glyphwise.correcting.corrector import Corrector
from glyphwise.correcting.edits import apply, spell
from glyphwise.correcting.opinions import Suggestion
from glyphwise.correcting.tokens import DELIMITING, lex, names_of
from glyphwise.ink.errors import PictureError
from glyphwise.labels import read_labels
from glyphwise.latex.matching import edit_distance
from glyphwise.latex.parsing import LatexError
from glyphwise.reading.reader import Reader
from glyphwise.reading.results import Doubt


class Trial(NamedTuple):
    """`upright_is_italic` is as in `edit_distance`."""

    latex: str
    truth: str
    doubts: list[Doubt] | None = None
    upright_is_italic: bool = False

    def accepts(self, latex: str) -> bool:
        """Exact match forgives an unpaired brace, so here TeX must take the formula as well."""
        with suppress(LatexError):
            distance = edit_distance(latex, self.truth, upright_is_italic=self.upright_is_italic)
            return not distance and not faults(names_of(latex))
        return False


def labels_of(folder: Path) -> list[str]:
    """Return the labels whose braces pair up. The others are no correct formulas."""
    return [row.latex for row in read_labels(folder).rows if not faults(names_of(row.latex))]


def readings_of(reader: Reader, folder: Path, threads: int | None) -> list[Trial]:
    """`reader` must list its doubts. A picture that it refuses reads as nothing."""
    labels = read_labels(folder)
    results = reader.read_many((row.picture for row in labels.rows), threads)
    is_im2latex = labels.table.parent.resolve().name == "im2latex"
    return [
        Trial("", row.latex)
        if isinstance(result, PictureError)
        else Trial(result["latex"], row.latex, result["doubts"], is_im2latex)
        for row, result in zip(labels.rows, results, strict=True)
    ]


def unbalanced(labels: list[str], seed: int) -> Iterator[tuple[Trial, Suggestion]]:
    """Yield each label with one brace or delimiter lost or added, and that damage.

    The two are equally likely. What is added, in any gap, is as often each token as the labels hold it.
    """
    random = Random(seed)
    strays = [name for label in labels for name in names_of(label) if name in DELIMITING] or ["}"]
    for label in labels:
        if tokens := lex(label):
            places = [at for at, token in enumerate(tokens) if token.name in DELIMITING]
            if places and random.random() < 0.5:
                damage = Suggestion(1, at := random.choice(places), at + 1, "")
            else:
                damage = Suggestion(1, at := random.randint(0, len(tokens)), at, random.choice(strays))
            yield Trial(apply(label, [spell(label, tokens, damage)]), label), damage


def outcomes(corrector: Corrector, trials: Iterable[Trial]) -> Counter[str]:
    """Count the trials that are `changed`, and of those the `mended` and the `broken`."""
    counts: Counter[str] = Counter()
    for trial in trials:
        if (correction := corrector(trial.latex, trial.doubts))["changed"]:
            was_right, is_right = trial.accepts(trial.latex), trial.accepts(correction["latex"])
            counts.update(changed=1, mended=int(is_right > was_right), broken=int(is_right < was_right))
    return counts

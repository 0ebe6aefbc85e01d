"""Read labelled folders and compare each reading with its label."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from glyphwise.ink.errors import PictureError
from glyphwise.labels import read_labels
from glyphwise.latex.matching import symbols_of
from glyphwise.latex.parsing import LatexError
from glyphwise.reading.reader import Reader
from glyphwise.scores import error_rate
from glyphwise.scripts.console import Console


@dataclass(frozen=True)
class Grades:
    """The lists leave out the rows that failed, which `total` counts."""

    total: int
    distances: list[int]
    error_rates: list[float]
    scores: list[float]
    milliseconds: float  # A picture.
    upright_is_italic: bool

    @property
    def right(self) -> list[bool]:
        return [distance == 0 for distance in self.distances]

    @property
    def failed(self) -> int:
        return self.total - len(self.distances)

    @property
    def word_error_rate(self) -> float:
        """A row that failed is wholly wrong."""
        return (sum(self.error_rates) + self.failed) / self.total


def grade(reader: Reader, folders: Sequence[Path], threads: int) -> Grades:
    """Pool the folders. Bad rows and pictures are named on standard error."""
    each = [_grade_folder(reader, folder, threads) for folder in folders]
    total = sum(grades.total for grades in each)
    return Grades(
        total,
        [distance for grades in each for distance in grades.distances],
        [rate for grades in each for rate in grades.error_rates],
        [score for grades in each for score in grades.scores],
        sum(grades.milliseconds * grades.total for grades in each) / total,
        any(grades.upright_is_italic for grades in each),
    )


def _grade_folder(reader: Reader, folder: Path, threads: int) -> Grades:
    labels, console = read_labels(folder), Console()
    for line, cause in labels.problems.items():
        console.problem(f"{labels.table}, line {line}", cause)
    upright_is_italic = labels.table.parent.resolve().name == "im2latex"
    start = time.perf_counter()
    readings = reader.read_many((row.picture for row in labels.rows), threads)
    results = list(console.track(readings, len(labels.rows)))
    milliseconds = 1000 * (time.perf_counter() - start) / max(len(results), 1)

    distances, rates, scores = [], [], []
    for row, result in zip(labels.rows, results, strict=True):
        try:
            if isinstance(result, PictureError):
                raise result
            reading, truth = (symbols_of(latex, upright_is_italic) for latex in (result["latex"], row.latex))
            distances.append(Levenshtein.distance(reading, truth))
            rates.append(error_rate(reading, truth))
            scores.append(result["score"])
        except (PictureError, LatexError) as error:
            console.problem(f"{labels.table}, line {row.line}: {row.picture.name}", error)
    total = len(labels.rows) + len(labels.problems)
    return Grades(total, distances, rates, scores, milliseconds, upright_is_italic)

"""Read labelled folders and compare each reading with its label."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from glyphwise.ink.errors import PictureError
from glyphwise.labels import read_labels
from glyphwise.latex.matching import edit_distance
from glyphwise.latex.parsing import LatexError
from glyphwise.reading.reader import Reader
from glyphwise.scripts.console import Console


@dataclass(frozen=True)
class Grades:
    """`distances` and `scores` leave out the rows that failed, which `total` counts."""

    total: int
    distances: list[int]
    scores: list[float]
    milliseconds: float  # A picture.
    upright_is_italic: bool

    @property
    def right(self) -> list[bool]:
        return [distance == 0 for distance in self.distances]

    @property
    def failed(self) -> int:
        return self.total - len(self.distances)


def grade(reader: Reader, folders: Sequence[Path], threads: int) -> Grades:
    """Pool the folders. Bad rows and pictures are named on standard error."""
    each = [_grade_folder(reader, folder, threads) for folder in folders]
    total = sum(grades.total for grades in each)
    return Grades(
        total,
        [distance for grades in each for distance in grades.distances],
        [score for grades in each for score in grades.scores],
        sum(grades.milliseconds * grades.total for grades in each) / total,
        any(grades.upright_is_italic for grades in each),
    )


def _grade_folder(reader: Reader, folder: Path, threads: int) -> Grades:
    labels, console = read_labels(folder), Console()
    for line, cause in labels.problems.items():
        console.problem(f"{labels.table}, line {line}", cause)
    upright_is_italic = folder.resolve().name == "im2latex"
    start = time.perf_counter()
    readings = reader.read_many((row.picture for row in labels.rows), threads)
    results = list(console.track(readings, len(labels.rows)))
    milliseconds = 1000 * (time.perf_counter() - start) / max(len(results), 1)

    distances, scores = [], []
    for row, result in zip(labels.rows, results, strict=True):
        try:
            if isinstance(result, PictureError):
                raise result
            distances.append(edit_distance(result["latex"], row.latex, upright_is_italic=upright_is_italic))
            scores.append(result["score"])
        except (PictureError, LatexError) as error:
            console.problem(f"{labels.table}, line {row.line}: {row.picture.name}", error)
    return Grades(len(labels.rows) + len(labels.problems), distances, scores, milliseconds, upright_is_italic)

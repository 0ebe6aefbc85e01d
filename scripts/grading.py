"""Read a labelled folder and compare each reading with its label."""

import time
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


def grade(reader: Reader, folder: Path, threads: int) -> Grades:
    """Bad rows and pictures are named on standard error."""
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

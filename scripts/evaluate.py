"""`glyphwise evaluate`: accuracy and time on a labelled folder."""

import argparse
import json
import time
from pathlib import Path

from glyphwise.ink.errors import PictureError
from glyphwise.labels import read_labels
from glyphwise.latex.matching import edit_distance
from glyphwise.latex.parsing import LatexError
from glyphwise.scripts.console import Console
from glyphwise.scripts.options import add_reader_options, open_reader

# Key in the JSON report -> its name in the text one. A measure's place is the number of edits that it allows.
_MEASURES = {"exact": "exact match", "within_1": "within 1 edit", "within_2": "within 2 edits"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="holds labels.tsv and images/")
    parser.add_argument("--json", action="store_true", help="print the report as one JSON object")
    add_reader_options(parser)


def run(arguments: argparse.Namespace) -> int:
    labels, console = read_labels(arguments.folder), Console()
    for line, cause in labels.problems.items():
        console.problem(f"{labels.table}, line {line}", cause)
    reader = open_reader(arguments)
    upright_is_italic = arguments.folder.resolve().name == "im2latex"
    start = time.perf_counter()
    readings = reader.read_many((row.picture for row in labels.rows), arguments.threads)
    results = list(console.track(readings, len(labels.rows)))
    seconds = time.perf_counter() - start

    distances = []
    for row, result in zip(labels.rows, results, strict=True):
        try:
            if isinstance(result, PictureError):
                raise result
            distances.append(edit_distance(result["latex"], row.latex, upright_is_italic=upright_is_italic))
        except (PictureError, LatexError) as error:
            console.problem(f"{labels.table}, line {row.line}: {row.picture.name}", error)
    total = len(labels.rows) + len(labels.problems)
    shares = {key: sum(d <= edits for d in distances) / total for edits, key in enumerate(_MEASURES)}
    failed, milliseconds = total - len(distances), 1000 * seconds / max(len(results), 1)

    if arguments.json:
        report = {"pictures": total, "failed": failed, **shares, "ms_per_picture": round(milliseconds, 2)}
        console.result(json.dumps(report | {"upright_is_italic": upright_is_italic}))
    else:
        console.result(
            f"{'pictures':16}{total:,}" + f" ({failed:,} failed, and count as wrong)" * bool(failed)
        )
        for key, name in _MEASURES.items():
            console.result(f"{name:16}{shares[key]:.1%}")
        console.result(f"{'time':16}{milliseconds:.1f} ms a picture, with --threads {arguments.threads}")
        if upright_is_italic:
            console.result("Upright and italic letters count as equal, as they do on im2latex alone.")
    return int(failed > 0)

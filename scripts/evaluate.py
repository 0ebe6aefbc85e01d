"""`glyphwise evaluate`: accuracy, honesty and time on labelled folders."""

import argparse
import json
from pathlib import Path
from typing import Any

from glyphwise.reading.calibration import calibration_error
from glyphwise.scores import weigh
from glyphwise.scripts.console import Console
from glyphwise.scripts.grading import Grades, grade
from glyphwise.scripts.options import add_reader_options, open_reader

# Key in the JSON report -> its name in the text one. A measure's place is the number of edits that it allows.
_MEASURES = {"exact": "exact match", "within_1": "within 1 edit", "within_2": "within 2 edits"}
_SURE = 0.9


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folders",
        nargs="+",
        type=Path,
        metavar="FOLDER",
        help="holds pictures and labels.tsv, gt.txt or metadata.csv, or is such a table; several are pooled",
    )
    parser.add_argument("--json", action="store_true", help="print the report as one JSON object")
    add_reader_options(parser)


def run(arguments: argparse.Namespace) -> int:
    reader, console = open_reader(arguments), Console()
    report = _report(grade(reader, arguments.folders, arguments.threads))
    if arguments.json:
        console.result(json.dumps(report))
        return int(report["failed"] > 0)
    failed = f" ({report['failed']:,} failed, and count as wrong)" * bool(report["failed"])
    console.result(f"{'pictures':16}{report['pictures']:,}{failed}")
    for key, name in _MEASURES.items():
        console.result(f"{name:16}{report[key]:.1%}")
    console.result(f"{'WER':16}{report['wer']:.4f}")
    console.result(f"{'contest score':16}{report['contest_score']:.4f}")
    console.result(
        f"{'time':16}{report['ms_per_picture']:.1f} ms a picture, with --threads {arguments.threads}"
    )
    if report["calibration_error"] is not None:
        console.result(f"{'score':16}calibration error {report['calibration_error']:.3f}")
    if sure := report["sure"]:
        console.result(
            f"{f'score >= {_SURE}':16}{sure:,} readings, {report['sure_and_exact'] / sure:.1%} of them exact"
        )
    if report["upright_is_italic"]:
        console.result("Upright and italic letters count as equal, as they do on im2latex alone.")
    return int(report["failed"] > 0)


def _report(grades: Grades) -> dict[str, Any]:
    sure = [is_right for score, is_right in zip(grades.scores, grades.right, strict=True) if score >= _SURE]
    return {
        "pictures": grades.total,
        "failed": grades.failed,
        **{
            key: sum(d <= edits for d in grades.distances) / grades.total
            for edits, key in enumerate(_MEASURES)
        },
        "wer": grades.word_error_rate,
        "contest_score": weigh(sum(grades.right) / grades.total, grades.word_error_rate),
        "ms_per_picture": round(grades.milliseconds, 2),
        "upright_is_italic": grades.upright_is_italic,
        "calibration_error": calibration_error(grades.scores, grades.right) if grades.scores else None,
        "sure": len(sure),
        "sure_and_exact": sum(sure),
    }

"""`glyphwise correct`: mend LaTeX, one formula a line."""

import argparse
import json
import sys
from dataclasses import replace
from pathlib import Path

from glyphwise.correcting.corrector import Corrector
from glyphwise.correcting.folder import DEFAULT_CORRECTOR, load_corrector
from glyphwise.correcting.gates import GATES
from glyphwise.hub_configs import find_model
from glyphwise.scripts.console import Console

MAX_BYTES = 256 * 2**20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "formulas",
        nargs="*",
        metavar="LATEX",
        help="a formula in quotes; put -- before one that starts with -",
    )
    add("--file", metavar="FILE", help="UTF-8 text with one formula a line (default: standard input)")
    add("--json", action="store_true", help="print latex, changed, score and edits")
    add("--gate", type=str.lower, choices=GATES, help="what decides on an edit (default: the model's choice)")
    add("--threshold", type=float, metavar="T", help="from 0 to 1, in place of the gate's tuned thresholds")
    add(
        "--model",
        type=find_model,
        default=DEFAULT_CORRECTOR,
        metavar="FOLDER",
        help="a corrector (default: the bundled one)",
    )


def open_corrector(folder: Path) -> Corrector:
    """Only a model of other sizes than the bundled one's needs torch."""
    if corrector := load_corrector(folder):
        return corrector
    import transformers

    from glyphwise.modeling.corrector import latex_correction

    transformers.logging.disable_progress_bar()
    return latex_correction.open_corrector(folder)


def run(arguments: argparse.Namespace) -> int:
    if arguments.formulas and arguments.file:
        raise ValueError("give formulas or --file, not both")
    corrector, console, status = open_corrector(arguments.model), Console(), 0
    corrector = replace(corrector, gates=corrector.gates.choose(arguments.gate, arguments.threshold))
    formulas = arguments.formulas if arguments.formulas not in ([], ["-"]) else _lines(arguments.file or "-")
    for number, latex in enumerate(formulas, 1):
        correction = corrector(latex)
        console.result(json.dumps(correction) if arguments.json else correction["latex"])
        if latex.strip() and not (correction["changed"] or correction["score"]):
            reason = correction.get("skipped", "no repair was found")
            console.problem(f"formula {number}", f"left as it is, because {reason}")
            status = 1
    return status


def _lines(name: str) -> list[str]:
    if name != "-":
        with Path(name).expanduser().open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    elif sys.stdin is None or sys.stdin.isatty():
        raise ValueError("nothing to correct; give a formula in quotes, name a --file, or pipe one in")
    else:
        name, data = "standard input", sys.stdin.buffer.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise ValueError(f"{name}: over the limit of {MAX_BYTES >> 20} MiB")
    try:
        return [line.decode("utf-8-sig") for line in data.splitlines()]
    except UnicodeDecodeError as error:
        raise ValueError(f"{name}: this is not UTF-8 text; save it as UTF-8") from error

"""`glyphwise calibrate`: make a model's score honest, on labelled pictures that it has not learnt from."""

import argparse
import json
import shutil
from dataclasses import asdict, replace
from pathlib import Path

from glyphwise.hub_configs import find_model
from glyphwise.reading.calibration import Calibration, calibration_error
from glyphwise.scripts.console import Console
from glyphwise.scripts.grading import grade
from glyphwise.scripts.options import add_engine_options, add_threads_option, open_reader
from glyphwise.scripts.replacing import replacing

FEWEST_PICTURES = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model", type=find_model, metavar="MODEL", help="the model folder, whose config.json is updated"
    )
    parser.add_argument(
        "folders", nargs="+", type=Path, metavar="FOLDER", help="holds labels.tsv and images/"
    )
    add_threads_option(parser)
    add_engine_options(parser)


def run(arguments: argparse.Namespace) -> int:
    reader = open_reader(arguments)
    # Without a calibration, a score is the reading's raw support.
    grades = grade(replace(reader, calibration=Calibration()), arguments.folders, arguments.threads)
    supports, right = grades.scores, grades.right
    if len(supports) < FEWEST_PICTURES:
        raise ValueError(
            f"{len(supports)} pictures were read, and a calibration needs at least {FEWEST_PICTURES}"
        )
    fitted = Calibration.fit(supports, right)
    store_calibration(arguments.model, fitted)
    before, after = (
        calibration_error([*map(line, supports)], right) for line in (reader.calibration, fitted)
    )
    Console().result(
        f"calibration error on these {len(right):,} pictures: {before:.3f} before, {after:.3f} now"
    )
    return int(grades.failed > 0)


def store_calibration(folder: Path, calibration: Calibration) -> None:
    """Write a calibration into a model folder's config.json."""
    file = folder / "config.json"
    config = json.loads(file.read_bytes()) | {"calibration": asdict(calibration)}
    with replacing(file) as draft:
        draft.write_text(json.dumps(config, indent=2, sort_keys=True) + "\n", encoding="utf-8")
        shutil.copymode(file, draft)

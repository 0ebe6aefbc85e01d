"""Of the formulas that are read right when clean, how many survive each change in `changes.py`?

python tests/checks/robustness.py ../shared/formulas/dev/{im2latex,assorted,crohme2014}
"""

import argparse
import sys
from pathlib import Path

import numpy as np
from changes import CHANGES

from glyphwise import DEFAULT_READER
from glyphwise.ink.lifting import lift, stretch
from glyphwise.ink.pictures import load_grey
from glyphwise.ink.preparation import Ink
from glyphwise.labels import read_labels
from glyphwise.latex.matching import edit_distance
from glyphwise.reading.folder import load_reader


def are_right(reader, pictures, truths, folder):
    for result, truth in zip(reader.read_many(pictures), truths, strict=True):
        is_read = isinstance(result, dict)
        yield is_read and not edit_distance(
            result["latex"], truth, upright_is_italic=folder.name == "im2latex"
        )


def clean_formulas(reader, folder, most):
    """Return dark ink on white, its glyph height and label, for the first pictures that are read right."""
    rows = read_labels(folder).rows[: 3 * most]
    right = are_right(reader, [row.picture for row in rows], [row.latex for row in rows], folder)
    found = []
    for row, is_right in zip(rows, right, strict=True):
        if is_right:
            grey = load_grey(row.picture)
            grey = grey if np.median(grey) > 127 else 255 - grey
            found.append((grey, Ink.cropped(stretch(lift(grey))).glyph, row.latex))
    return found[:most]


def changed(change, formulas):
    return (
        change(grey, glyph, np.random.default_rng(seed)) for seed, (grey, glyph, _) in enumerate(formulas)
    )


def from_command_line(description, most):
    """Return the default reader, and the clean formulas of each folder that the command line names."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--most", type=int, default=most, help="formulas from each folder")
    arguments, reader = parser.parse_args(), load_reader(DEFAULT_READER)
    return reader, {folder: clean_formulas(reader, folder, arguments.most) for folder in arguments.folders}


def main():
    reader, sets = from_command_line(__doc__, most=200)
    print(
        "change", *(f"{folder.name} ({len(formulas)})" for folder, formulas in sets.items()), "all", sep=" | "
    )
    worst = 1
    for name, change in CHANGES.items():
        kept = [
            list(are_right(reader, changed(change, formulas), [truth for *_, truth in formulas], folder))
            for folder, formulas in sets.items()
        ]
        shares = [*map(np.mean, kept), np.concatenate(kept).mean()]
        print(name, *(f"{share:.1%}" for share in shares), sep=" | ", flush=True)
        worst = min(worst, shares[-1])
    return int(worst < 0.9)


if __name__ == "__main__":
    sys.exit(main())

"""Entries from a table of labels, with the folds of the `data_info.txt` beside it."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from glyphwise.labels import Label, find_column, read_labels, read_lines
from glyphwise.processing.data.entries import Entry
from glyphwise.processing.data.splits import USUAL_SPLITS, choose_split

_FOLD = re.compile(r"([0-4])(?:[.,]0+)?")  # pandas writes 1.0 in a column that has a gap.


def table_entries(table: Path, split: str | None) -> Iterator[Entry | str]:
    """Yield entries and problems. Without a `split` column or split folders, every row is in `train`."""
    labels = read_labels(table)
    splits = [_split_of(row, table.parent) for row in labels.rows]
    chosen = choose_split(table, set(splits) or {"train"}, split)
    info = next((file for file in table.parent.iterdir() if file.name.lower() == "data_info.txt"), None)
    folds, problems = _read_folds(info) if info else ({}, [])
    yield from (f"{table}, line {line}: {cause}" for line, cause in labels.problems.items())
    yield from problems
    for row, own in zip(labels.rows, splits, strict=True):
        if own == chosen:
            entry = Entry(
                f"{table}, line {row.line}", row.picture, row.latex, folds.get(row.picture.name, -1)
            )
            if info and row.picture.name not in folds:
                yield entry.problem(f"not in {info.name}, so it has no fold")
            yield entry


def _split_of(row: Label, folder: Path) -> str:
    inner = row.picture.parts[len(folder.parts) : -1] if row.picture.is_relative_to(folder) else ()
    return row.split.lower() or next(
        (part.lower() for part in inner if part.lower() in USUAL_SPLITS), "train"
    )


def _read_folds(info: Path) -> tuple[dict[str, int], list[str]]:
    """Return each picture's fold by its file name, which is -1 if the fold is bad, and the problems."""
    lines = read_lines(info)
    for start, line in enumerate(lines):
        separator = max(",;\t|", key=line.count)
        header = [cell.strip(' "') for cell in line.split(separator)]
        if (names := find_column(header, ["image_name"])) and (numbers := find_column(header, ["fold"])):
            rows = csv.DictReader(
                lines[start + 1 :], header, restval="", delimiter=separator, skipinitialspace=True
            )
            break
    else:
        raise ValueError(
            f"{info}: needs a header with image_name and fold, and starts with {lines[0][:200]!r}"
        )
    folds: dict[str, int] = {}
    problems = []
    try:
        for row in rows:
            name, value = PureWindowsPath(row[names].strip()).name, row[numbers].strip()
            if not name and not value:
                continue
            fold = int(found[1]) if (found := _FOLD.fullmatch(value)) else -1
            if fold < 0 or folds.setdefault(name, fold) != fold:
                cause = "is not one of 0 to 4" if fold < 0 else "differs from an earlier line's"
                problems.append(
                    f"{info}, line {start + 1 + rows.line_num}: {name}: the fold {value!r} {cause}"
                )
                folds[name] = -1
    except csv.Error as error:
        raise ValueError(f"{info}: a quote is never closed ({error})") from error
    return folds, problems

"""Read a labelled folder: a table of file names and LaTeX, beside the pictures or their `images/` folder."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

from glyphwise.ink.pictures import SUFFIXES

TABLES = ("labels.tsv", "labels.csv", "labels.txt")

_NAMES_A_PICTURE = re.compile(rf"(?:{'|'.join(map(re.escape, sorted(SUFFIXES)))})\b", re.IGNORECASE)
# A picture's name at the start of a line, and the separator after it.
_ROW = re.compile(rf'[^\t]*?{_NAMES_A_PICTURE.pattern}"? *([\t,;|])', re.IGNORECASE)


@dataclass(frozen=True)
class Label:
    picture: Path
    latex: str
    line: int


@dataclass(frozen=True)
class Labels:
    """A table's good rows, and by line number the cause of each bad one."""

    table: Path
    rows: list[Label]
    problems: dict[int, str]


def read_labels(folder: Path) -> Labels:
    """Read rows of a picture's name and its LaTeX, leaving out titles, a header and empty rows."""
    table = _find_table(folder)
    try:
        lines = table.read_text(encoding="utf-8-sig").split("\n")
    except UnicodeDecodeError as error:
        raise ValueError(f"{table}: the file is not UTF-8 text; save it as UTF-8 ({error.reason})") from error
    first, match = next(((at, m) for at, line in enumerate(lines) if (m := _ROW.match(line))), (0, None))
    if match is None:
        raise ValueError(f"{table}: no line holds a picture's file name, then a tab or comma, then its LaTeX")
    pictures = next(
        (sub for sub in folder.iterdir() if sub.name.lower() == "images" and sub.is_dir()), folder
    )
    labels = Labels(table, [], {})
    for number, line in enumerate(lines, 1):
        try:
            name, latex = _split(line, match[1])
        except ValueError as error:
            if number > first or _NAMES_A_PICTURE.search(line):
                labels.problems[number] = str(error)
            continue
        picture = pictures / name if (pictures / name).is_file() else folder / name
        # Above the first sure row, a line counts only if it names a file or looks as if it meant to.
        if name and (number > first or picture.is_file() or (latex and re.search(r"\.\w{2,4}$", name))):
            labels.rows.append(Label(picture, latex, number))
    return labels


def _find_table(folder: Path) -> Path:
    if not folder.is_dir():
        raise ValueError(f"{folder}: not a folder; pass the one that holds labels.tsv and the pictures")
    tables = sorted(file for file in folder.iterdir() if file.name.lower() in TABLES)
    if len(tables) != 1:
        found = " and ".join(table.name for table in tables) or "none"
        raise ValueError(f"{folder}: expected one of {', '.join(TABLES)}, and found {found}")
    return tables[0]


def _split(line: str, separator: str) -> tuple[str, str]:
    try:
        fields = [
            field.strip()
            for field in next(csv.reader([line], delimiter=separator, strict=True, skipinitialspace=True))
        ]
    except csv.Error as error:
        raise ValueError(f"the row's quotes or length are wrong ({error})") from error
    if not any(fields):
        return "", ""
    if len(fields) < 2 or not fields[0]:
        raise ValueError(f"expected a file name, then {separator!r}, then the LaTeX")
    # After a comma, an empty column cannot be told from a formula that ends in a comma.
    if any(fields[2:]) or (fields[2:] and separator != "\t"):
        raise ValueError(f"found {len(fields)} columns, not 2; put LaTeX that holds {separator!r} in quotes")
    return fields[0].replace("\\", "/"), fields[1]

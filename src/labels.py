"""Read a labelled folder: a table of file names and LaTeX, beside the pictures or their `images/` folder."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from glyphwise.ink.pictures import SUFFIXES

TABLES = ("labels.tsv", "labels.csv", "labels.txt")
LATEX_HEADINGS = ("latex", "formula", "label", "text")

_MAX_LINES = 100  # Of one quoted formula.
_PICTURE = re.compile("(?:" + "|".join(map(re.escape, sorted(SUFFIXES))) + r")\b", re.IGNORECASE)
_DISPLAY = re.compile(r"^\\[\[(](.*)\\[\])]$", re.DOTALL)  # \[...\] or \(...\) around a whole label
_ANY_FILE = re.compile(r"\.\w{2,4}$")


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


@dataclass(frozen=True)
class _Layout:
    separator: str
    first_line: int
    columns: int
    name_column: int
    latex_column: int

    def split(self, line: str) -> tuple[str, str] | None:
        """Return a row's file name and LaTeX, or None for an empty row."""
        fields = _fields(line, self.separator)
        if not any(fields):
            return None
        if len(fields) <= max(self.name_column, self.latex_column) or not fields[self.name_column]:
            raise ValueError(f"expected a file name and its LaTeX, separated by {self.separator!r}")
        # After a comma, an empty column cannot be told from a formula that ends in a comma.
        if (extra := fields[self.columns :]) and (any(extra) or self.separator != "\t"):
            raise ValueError(
                f"found {len(fields)} columns, not {self.columns}; put LaTeX that holds {self.separator!r} "
                "in quotes, or add a header that names its column `latex`"
            )
        return fields[self.name_column].replace("\\", "/"), _DISPLAY.sub(r"\1", fields[self.latex_column])


def read_labels(folder: Path) -> Labels:
    """Read rows of a picture's name and its LaTeX, leaving out titles, a header and empty rows."""
    table = _find_table(folder)
    try:
        lines = table.read_text(encoding="utf-8-sig").split("\n")
        layout = _find_layout(lines)
    except UnicodeDecodeError as error:
        raise ValueError(f"{table}: the file is not UTF-8 text; save it as UTF-8") from error
    except ValueError as error:
        raise ValueError(f"{table}: {error}") from error
    pictures = next((sub for sub in folder.iterdir() if sub.name.lower() == "images"), folder)
    labels = Labels(table, [], {})
    for number, line in _records(lines):
        # Above the first sure row, a line is a title or a header unless it seems to name a file.
        is_row = number >= layout.first_line
        try:
            row = layout.split(line)
        except ValueError as error:
            if is_row or _PICTURE.search(line.partition(" ")[0]):
                labels.problems[number] = str(error)
            continue
        if row and (is_row or _ANY_FILE.search(row[0])):
            name, latex = row
            is_beside = (folder / name).is_file() and not (pictures / name).is_file()
            labels.rows.append(Label((folder if is_beside else pictures) / name, latex, number))
    return labels


def _find_table(folder: Path) -> Path:
    if not folder.is_dir():
        raise ValueError(f"{folder}: not a folder; pass the one that holds labels.tsv and the pictures")
    tables = sorted(file for file in folder.iterdir() if file.name.lower() in TABLES)
    if len(tables) != 1:
        found = " and ".join(table.name for table in tables) or "none"
        raise ValueError(f"{folder}: expected one of {', '.join(TABLES)}, and found {found}")
    return tables[0]


def _records(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Yield rows by line number. A quoted formula may span lines, but an open quote never swallows a row."""
    at = 0
    while at < len(lines):
        first, record = at, lines[at]
        at += 1
        while record.count('"') % 2 and at < min(len(lines), first + _MAX_LINES):
            if _PICTURE.search(record) and _PICTURE.search(lines[at]):
                break
            record, at = record + "\n" + lines[at], at + 1
        if record.count('"') % 2:
            record, at = lines[first], first + 1
        yield first + 1, record


def _find_layout(lines: list[str]) -> _Layout:
    """Take the separator and the names' column from the first row, and the LaTeX's from a header."""
    has_tabs = any("\t" in line.strip() and _PICTURE.search(line) for line in lines)
    for number, line in _records(lines):
        if not (suffix := _PICTURE.search(line)) or (has_tabs and "\t" not in line):
            continue
        # LaTeX is full of commas and semicolons, so the separator is the one next to the file's name.
        nearest = re.search("[,;|]", line[suffix.end() :] + line[: suffix.start()][::-1])
        if not (separator := "\t" if has_tabs else nearest and nearest[0]):
            continue
        fields = next(csv.reader([line[: suffix.end()]], delimiter=separator, skipinitialspace=True))
        name_column = len(fields) - 1
        above = next((text for text in reversed(lines[: number - 1]) if text.strip(separator + " ")), "")
        header = [heading.strip(' "').lower() for heading in above.split(separator)]
        for heading in LATEX_HEADINGS:
            if heading in header and header.index(heading) != name_column:
                return _Layout(separator, number, len(header), name_column, header.index(heading))
        return _Layout(separator, number, 2, min(name_column, 1), 0 if name_column else 1)
    raise ValueError("no line holds a picture's file name and its LaTeX, separated by a tab or a comma")


def _fields(line: str, separator: str) -> list[str]:
    try:
        fields = next(csv.reader([line], delimiter=separator, strict=True, skipinitialspace=True))
    except csv.Error as error:
        raise ValueError(f"the row's quotes or length are wrong ({error})") from error
    return [field.strip() for field in fields]

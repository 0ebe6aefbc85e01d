"""Read a labelled folder: a table of file names and LaTeX, beside the pictures or their `images/` folder."""

import csv
import json
import os
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from glyphwise.ink.pictures import SUFFIXES

# A folder's table is of the first kind that it has.
TABLES = (("labels.tsv", "labels.csv", "labels.txt"), ("gt.txt",), ("metadata.csv", "metadata.jsonl"))
LATEX_HEADINGS = (
    *("latex", "formula", "label", "text"),
    *("latex_formula", "equation", "tex", "ground_truth", "gt", "caption"),
)
PICTURE_HEADINGS = (
    "image",
    "file_name",
    "filename",
    "image_name",
    "image_path",
    "img",
    "picture",
    "file",
    "path",
)

_MAX_LINES = 100  # Of one quoted formula.
_PICTURE = re.compile("(?:" + "|".join(map(re.escape, sorted(SUFFIXES))) + r")\b", re.IGNORECASE)
_DOLLARS = re.compile(r"(\$\$?)((?:[^\\$]|\\.)*)\1", re.DOTALL)
_BRACKETS = re.compile(r"(\\[\[(])((?:[^\\]|\\[^\])])*)\\[\])]")
# What JSON makes of \frac, \beta, \rho or \theta with a single backslash.
_UNESCAPED = re.compile(r"[\f\b]|(?<![\n\t])[\r\t][a-z]")
_ANY_FILE = re.compile(r"\.\w{2,4}$")


@dataclass(frozen=True)
class Label:
    picture: Path
    latex: str
    line: int
    split: str = ""  # From a column of that name.


@dataclass(frozen=True)
class Labels:
    """A table's good rows, and by line number the cause of each bad one."""

    table: Path
    rows: list[Label]
    problems: dict[int, str]


class _Row(NamedTuple):
    name: str
    latex: str
    split: str


@dataclass(frozen=True)
class _Layout:
    separator: str
    has_quoting: bool
    first_line: int
    columns: int
    name_column: int
    latex_column: int
    split_column: int | None = None

    def parse(self, line: str) -> _Row | None:
        """Return None for an empty row."""
        fields = _fields(line, self.separator, self.has_quoting)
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
        split = dict(enumerate(fields)).get(-1 if self.split_column is None else self.split_column, "")
        return _Row(fields[self.name_column], fields[self.latex_column], split)


def read_labels(source: Path) -> Labels:
    """Read a table, or a folder's table, leaving out titles, a header and empty rows."""
    table = source if source.is_file() else find_table(source)
    if table is None:
        names = ", ".join(name for kind in TABLES for name in kind)
        raise ValueError(f"{source}: expected one of {names}, and found none; pass the table's own path")
    lines, folder = read_lines(table), table.parent
    pictures = next((sub for sub in folder.iterdir() if sub.name.lower() == "images"), folder)
    labels = Labels(table, [], {})
    try:
        is_json = table.suffix.lower() in (".jsonl", ".ndjson")
        for number, row in _json_rows(lines) if is_json else _text_rows(lines, table.name.lower()):
            if isinstance(row, ValueError):
                labels.problems[number] = str(row)
                continue
            picture = find_picture(row.name, [pictures, folder])
            labels.rows.append(Label(picture, bare_label(row.latex), number, row.split))
    except ValueError as error:
        raise ValueError(f"{table}: {error}") from error
    return labels


def find_table(folder: Path) -> Path | None:
    if not folder.is_dir():
        raise ValueError(f"{folder}: not a folder; pass the one that holds labels.tsv and the pictures")
    files = [file.name for file in folder.iterdir()]
    for kind in TABLES:
        tables = sorted(file for file in files if file.lower() in kind)
        if len(tables) > 1:
            raise ValueError(f"{folder}: expected one of {', '.join(kind)}, and found {' and '.join(tables)}")
        if tables:
            return folder / tables[0]
    return None


def find_picture(name: str, folders: list[Path]) -> Path:
    """Return the file in the first of `folders` that has it, or else its place in the first."""
    places = [folder / name.replace("\\", "/") for folder in folders]
    # Unlike `Path.is_file`, this does not raise for a name that is too long.
    return next(filter(os.path.isfile, places), places[0])


def read_lines(file: Path) -> list[str]:
    try:
        return file.read_text(encoding="utf-8-sig").split("\n")
    except UnicodeDecodeError as error:
        raise ValueError(f"{file}: the file is not UTF-8 text; save it as UTF-8") from error


def bare_label(latex: str) -> str:
    """Remove the dollar signs or display brackets around a whole formula."""
    latex = latex.strip()
    delimited = _DOLLARS.fullmatch(latex) or _BRACKETS.fullmatch(latex)
    return delimited[2].strip() if delimited else latex


def find_column(columns: Collection[str], headings: Collection[str]) -> str | None:
    """Return the column that has the earliest of `headings`, in any letter case."""
    plain = {re.sub("[ -]", "_", column.strip().lower()): column for column in columns}
    return next((plain[heading] for heading in headings if heading in plain), None)


def missing_columns(found: Collection[str]) -> ValueError:
    return ValueError(
        f"needs a column of pictures ({', '.join(PICTURE_HEADINGS)}) and one of LaTeX "
        f"({', '.join(LATEX_HEADINGS)}), and found {', '.join(found) or 'none'}"
    )


def _json_rows(lines: list[str]) -> Iterator[tuple[int, _Row | ValueError]]:
    if not any(line.strip() for line in lines):
        raise ValueError("the file is empty")
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                yield number, _json_row(line)
            except ValueError as error:
                yield number, error


def _json_row(line: str) -> _Row:
    try:
        # A formula such as 1e5 or 1.50 keeps its spelling. A bare NaN is a missing value.
        record = json.loads(line, parse_int=str, parse_float=str, parse_constant=lambda _: None)
    except json.JSONDecodeError as error:
        raise ValueError(f"not one JSON object ({error.msg}, column {error.colno})") from error
    if not isinstance(record, dict):
        raise ValueError("not one JSON object")
    keys = [find_column(record, headings) for headings in (PICTURE_HEADINGS, LATEX_HEADINGS, ["split"])]
    if None in keys[:2]:
        raise missing_columns(record)
    name, latex, split = (record.get(key) or "" for key in keys)
    if not (name and isinstance(name, str) and isinstance(latex, str)):
        raise ValueError(f"expected a file name in {keys[0]!r} and text in {keys[1]!r}")
    if _UNESCAPED.search(latex):
        raise ValueError("the LaTeX holds a control character; in JSON, write each backslash twice")
    return _Row(name.strip(), latex, str(split).strip())


def _text_rows(lines: list[str], table: str) -> Iterator[tuple[int, _Row | ValueError]]:
    layout = _find_layout(lines, table)
    for number, line in _records(lines) if layout.has_quoting else enumerate(lines, 1):
        # Above the first sure row, a line is a title or a header unless it seems to name a file.
        is_row = number >= layout.first_line
        try:
            row = layout.parse(line)
        except ValueError as error:
            if is_row or _PICTURE.search(line.partition(" ")[0]):
                yield number, error
            continue
        if row and (is_row or _ANY_FILE.search(row.name)):
            yield number, row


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


def _find_layout(lines: list[str], table: str) -> _Layout:
    """Take the separator and the names' column from the first row, and the LaTeX's from a header."""
    # A tab between quotes, inside a formula, does not count.
    cells = (cell for line in lines if "\t" in line.strip() for cell in line.split("\t"))
    has_tabs = any(_PICTURE.search(cell) and not cell.count('"') % 2 for cell in cells)
    for number, line in _records(lines):
        if not (suffix := _PICTURE.search(line)) or (has_tabs and "\t" not in line):
            continue
        # LaTeX is full of commas and semicolons, so the separator is the one next to the file's name.
        nearest = re.search("[,;|]", line[suffix.end() :] + line[: suffix.start()][::-1])
        if not (separator := "\t" if has_tabs else nearest and nearest[0]):
            continue
        fields = next(csv.reader([line[: suffix.end()]], delimiter=separator, skipinitialspace=True))
        name_column = len(fields) - 1
        # In the contest's tables a quote is a token, unless a spreadsheet has put the names in quotes too.
        is_contest = has_tabs and table.endswith(".txt") and table not in TABLES[0]
        has_quoting = not is_contest or line[suffix.end() :].startswith('"')
        above = [(at, text) for at, text in enumerate(lines[: number - 1], 1) if text.strip(separator + " ")]
        headers = [(at, [cell.strip(' "') for cell in text.split(separator)]) for at, text in above]
        for at, header in reversed(headers):
            others = header[:name_column] + header[name_column + 1 :]
            if latex := find_column(others, LATEX_HEADINGS):
                split = find_column(others, ["split"])
                columns = (
                    len(header),
                    name_column,
                    header.index(latex),
                    header.index(split) if split else None,
                )
                # A second line of headings, or a note, may follow the header of a labels table.
                return _Layout(separator, has_quoting, number if table in TABLES[0] else at + 1, *columns)
        if headers and table not in TABLES[0]:
            header = list(filter(None, headers[-1][1]))
            if find_column(header, PICTURE_HEADINGS) and (len(header) > 2 or table in TABLES[2]):
                raise missing_columns(header)
        return _Layout(separator, has_quoting, number, 2, min(name_column, 1), 0 if name_column else 1)
    raise ValueError("no line holds a picture's file name and its LaTeX, separated by a tab or a comma")


def _fields(line: str, separator: str, has_quoting: bool) -> list[str]:
    if not has_quoting:
        return [field.strip() for field in line.split(separator)]
    try:
        fields = next(csv.reader([line], delimiter=separator, strict=True, skipinitialspace=True))
    except csv.Error as error:
        raise ValueError(f"the row's quotes or length are wrong ({error})") from error
    return [field.strip() for field in fields]

"""Read a model's output from a .npy file or a table of numbers."""

import csv
import re
from pathlib import Path

import numpy as np

from glyphwise.labels import read_lines

MAX_BYTES = {"array": 8 << 30, "table": 1 << 30}

_ERROR_CELL = re.compile(r"#N/A|#[A-Z/0]+[!?]")  # A spreadsheet's.


def read_matrix(file: Path, batch_first: bool = False) -> np.ndarray:
    """Return (frames, lines, columns). A table or a two-dimensional array is one line.

    An error names the file.
    """
    kind = "array" if file.suffix.lower() == ".npy" else "table"
    if (size := file.stat().st_size) > MAX_BYTES[kind]:
        raise ValueError(f"{file}: the {kind} takes {size:,} bytes, and the limit is {MAX_BYTES[kind]:,}")
    lines = read_lines(file) if kind == "table" else None
    try:
        matrix = _read_array(file) if lines is None else _read_table(lines)
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{file}: {error}") from error
    if matrix.ndim == 2:
        return matrix[:, None]
    return matrix.swapaxes(0, 1) if batch_first else matrix


def _read_array(file: Path) -> np.ndarray:
    try:
        # Mapping it refuses pickles, and a header that promises more than the file holds.
        matrix = np.lib.format.open_memmap(file, "r")
    except ValueError as error:
        raise ValueError(f"not a whole .npy array of numbers ({error})") from error
    if matrix.ndim not in (2, 3):
        raise ValueError(
            f"the array has shape {matrix.shape}, not (frames, columns) or (frames, lines, columns)"
        )
    return matrix


def _read_table(lines: list[str]) -> np.ndarray:
    """A row is a frame. Titles and headings above the first are left out, as are empty rows and margins."""
    rows = [(at, line) for at, line in enumerate(lines, 1) if line.strip(' \t,;|"') and line[:2] != "# "]
    sample = max((line for _, line in rows[-5:]), key=lambda line: sum(map(str.isdigit, line)), default="")
    separator = next((mark for mark in "\t;|," if mark in sample.strip()), " ")
    frames: list[np.ndarray] = []
    numbered = 0
    for number, line in rows:
        cells = next(csv.reader([line.strip(separator + " ")], delimiter=separator, skipinitialspace=True))
        # Within a cell a comma is a decimal mark: no probability or logit reaches 1,000.
        texts = [cell.replace(",", ".") for cell in cells]
        try:
            frame = np.array(texts, np.float64)
        except ValueError:
            faults = [cell for cell, text in zip(cells, texts, strict=True) if not _is_number(text)]
            if not frames and 2 * len(faults) >= len(cells) and not _ERROR_CELL.fullmatch(faults[0]):
                continue
            raise ValueError(f"line {number}: {faults[0][:40]!r} is not a number") from None
        if not frames and cells == list(map(str, range(len(cells)))) and len(cells) > 2:
            numbered = len(cells)  # The headings that pandas writes.
            continue
        if frames and len(frame) != len(frames[0]):
            raise ValueError(f"line {number} has {len(frame)} numbers, but those above have {len(frames[0])}")
        frames.append(frame)
    if not frames:
        raise ValueError("no line is a row of numbers")
    table = np.stack(frames)
    has_index = numbered and table.shape[1] == numbered + 1 and (table[:, 0] == np.arange(len(table))).all()
    return table[:, 1:] if has_index else table


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True

"""Entries from Arrow columns: Parquet files and the data sets of the Hub."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from datasets import load_dataset_builder
from huggingface_hub import DatasetCard

from glyphwise.labels import (
    LATEX_HEADINGS,
    PICTURE_HEADINGS,
    bare_label,
    find_column,
    find_picture,
    missing_columns,
)
from glyphwise.processing.data.entries import Entry
from glyphwise.processing.data.splits import split_entries, usual_split

BATCH_ROWS = 64
_SHARD = re.compile(r"(\w+)-\d{5}-of-\d{5}")


def parquet_splits(folder: Path) -> dict[str, list[Path]]:
    """Group a folder's Parquet files as its data set card says, or else by their names."""
    found = (file.relative_to(folder) for file in folder.rglob("*.[pP][aA][rR][qQ][uU][eE][tT]"))
    files = sorted(file for file in found if not any(part.startswith(".") for part in file.parts))
    card = folder / "README.md"
    if files and card.is_file() and DatasetCard.load(card, ignore_metadata_errors=True).data.get("configs"):
        named = load_dataset_builder(str(folder.absolute())).config.data_files
        return {
            str(split): [folder / os.path.relpath(file, folder.resolve()) for file in own]
            for split, own in named.items()
        }
    splits: dict[str, list[Path]] = {}
    for file in files:
        shard = _SHARD.match(file.name)
        splits.setdefault(usual_split(str(file)) or (shard[1] if shard else ""), []).append(folder / file)
    if unnamed := splits.pop("", None):
        splits["other" if "train" in splits else "train"] = unnamed
    return splits


def parquet_entries(source: Path, splits: dict[str, list[Path]], split: str | None) -> Iterator[Entry]:
    def read(part: str) -> Iterator[Entry]:
        return (entry for file in splits[part] for entry in _file_entries(file, source))

    return split_entries(source, splits, read, split)


def _file_entries(file: Path, root: Path) -> Iterator[Entry]:
    """A picture's path starts from the file's folder or from `root`, or from their `images/`."""
    folders = [base / sub for base in (file.parent, root) for sub in ("", "images")]
    try:
        with pq.ParquetFile(file, pre_buffer=False, buffer_size=1 << 20) as parquet:
            yield from column_entries(file, parquet.schema_arrow, parquet.iter_batches(BATCH_ROWS), folders)
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"{file}: not a whole Parquet file ({error})") from error


def column_entries(
    source: object, schema: pa.Schema, batches: Iterable[pa.Table | pa.RecordBatch], folders: list[Path]
) -> Iterator[Entry]:
    """Yield an entry a row, numbered from 1."""
    # A column of numbers that is called `label` or `image` holds classes or ids.
    usable = [field.name for field in schema if not pa.types.is_primitive(field.type)]
    pictures, formulas = find_column(usable, PICTURE_HEADINGS), find_column(usable, LATEX_HEADINGS)
    if not pictures or not formulas:
        raise ValueError(f"{source}: {missing_columns([f'{field.name} ({field.type})' for field in schema])}")
    splits = find_column(usable, ["split"])
    wanted = [pictures, formulas, splits] if splits else [pictures, formulas]
    rows = (row for batch in batches for row in batch.select(wanted).to_pylist())
    for number, row in enumerate(rows, 1):
        if not isinstance(latex := row[formulas] or "", str):
            raise ValueError(f"{source}: the column {formulas} holds {schema.field(formulas).type}, not text")
        picture, split = _picture(row[pictures], folders), str(row.get(splits) or "train").lower()
        yield Entry(f"{source}, row {number}", picture, bare_label(latex), split=split)


def _picture(cell: Any, folders: list[Path]) -> Path | bytes | None:
    if isinstance(cell, dict):
        cell = cell.get("bytes") or cell.get("path")
    if cell and isinstance(cell, str) and folders:
        return find_picture(cell, folders)
    return cell if isinstance(cell, bytes) else None

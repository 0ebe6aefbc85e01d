"""Labelled pictures, from wherever people keep them."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from glyphwise.labels import TABLES, find_table
from glyphwise.processing.data.checking import Formulas, check
from glyphwise.processing.data.columns import parquet_entries, parquet_splits
from glyphwise.processing.data.entries import Entry
from glyphwise.processing.data.hub import hub_name, open_hub
from glyphwise.processing.data.splits import choose_split
from glyphwise.processing.data.tables import table_entries

__all__ = ["Formulas", "load_formulas", "picture_of"]

_PROBLEMS_SHOWN = 5


def load_formulas(source: str | Path, *, split: str | None = None) -> Formulas:
    """Read and check a labelled folder, a table, Parquet files or a data set of the Hub.

    Args:
        split: By default `train`, or the only split unless that is a test split.

    Returns:
        The good `rows`, with `image`, `latex`, `origin`, `aspect` (width over height) and `fold` (-1 for
        none), and the `problems` of the others. A source without a good row is an error.
    """
    formulas = check(_entries(source, split))
    if not len(formulas.rows):
        raise ValueError(
            "\n  ".join([f"{source}: there is no usable row", *formulas.problems[:_PROBLEMS_SHOWN]])
        )
    return formulas


def picture_of(row: Mapping[str, Any]) -> str | bytes:
    """Return a row's picture as the processors take it."""
    return row["image"]["bytes"] or row["image"]["path"]


def _entries(source: str | Path, split: str | None) -> Iterator[Entry | str]:
    path = Path(source).expanduser()
    if path.is_dir():
        yield from _folder_entries(path, split)
    elif path.is_file() and path.suffix.lower() == ".parquet":
        yield from parquet_entries(path, {"train": [path]}, split)
    elif path.is_file():
        yield from table_entries(path, split)
    elif name := hub_name(source if isinstance(source, str) else source.as_posix()):
        found = open_hub(name, split)
        yield from _folder_entries(found, split) if isinstance(found, Path) else found
    else:
        raise ValueError(f"{source}: no such file or folder")


def _folder_entries(folder: Path, split: str | None) -> Iterator[Entry | str]:
    if table := find_table(folder):
        yield from table_entries(table, split)
    elif tables := _split_tables(folder):
        yield from table_entries(tables[choose_split(folder, tables, split)], None)
    elif splits := parquet_splits(folder):
        yield from parquet_entries(folder, splits, split)
    else:
        names = ", ".join(name for kind in TABLES for name in kind)
        raise ValueError(f"{folder}: found no Parquet file and none of {names}; pass the table's own path")


def _split_tables(folder: Path) -> dict[str, Path]:
    """Return the tables of subfolders such as `train/` and `data/test/`, by the subfolder's name."""
    subfolders = [*folder.glob("[!.]*/"), *folder.glob("data/[!.]*/")]
    return {sub.name: table for sub in subfolders if sub.is_dir() and (table := find_table(sub))}

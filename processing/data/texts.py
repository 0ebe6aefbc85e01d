"""Formulas without pictures, for pretraining a decoder."""

import glob
import lzma
import zlib
from collections.abc import Iterable
from pathlib import Path

from datasets import load_dataset

from glyphwise.labels import bare_label


def load_texts(paths: str | Path | Iterable[str | Path]) -> list[str]:
    """Return the formulas of text files, plain or compressed, that hold one a line."""
    files = [paths] if isinstance(paths, str | Path) else paths
    return [formula for file in files for formula in _read(Path(file))]


def _read(file: Path) -> list[str]:
    if not file.is_file():
        raise ValueError(f"{file}: no such file; pass a text file with one formula a line")
    # Streaming leaves no copy in the cache, where it could go stale.
    pattern = glob.escape(str(file.absolute()))
    lines = load_dataset("text", data_files=pattern, split="train", streaming=True)
    try:
        formulas = [
            bare_label(line.removeprefix("\ufeff")) for batch in lines.iter(10_000) for line in batch["text"]
        ]
    except UnicodeDecodeError as error:
        raise ValueError(f"{file}: the file is not UTF-8 text; save it as UTF-8") from error
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise ValueError(f"{file}: the file is damaged or cut short ({error})") from error
    if not any(formulas):
        raise ValueError(f"{file}: the file holds no formula")
    return list(filter(None, formulas))

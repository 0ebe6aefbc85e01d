"""Data sets of the Hugging Face Hub."""

import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from datasets import (
    DatasetBuilder,
    are_progress_bars_disabled,
    disable_progress_bars,
    enable_progress_bars,
    load_dataset_builder,
)
from datasets.exceptions import DatasetsError
from huggingface_hub import dataset_info, is_offline_mode, snapshot_download
from huggingface_hub.errors import GatedRepoError, RepositoryNotFoundError
from huggingface_hub.utils import disable_progress_bars as without_hub_bars
from huggingface_hub.utils import httpx

from glyphwise.processing.data.columns import BATCH_ROWS, column_entries
from glyphwise.processing.data.entries import Entry
from glyphwise.processing.data.splits import split_entries

PREFIX = "hf://datasets/"
_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_LOCAL_SUFFIXES = (".txt", ".tsv", ".csv", ".jsonl", ".parquet")
_SECONDS_TO_ANSWER = 5
# These builders guess types from the text, and would turn the formula 007 into the number 7.
_GUESSING = ("imagefolder", "csv", "json", "text")


def hub_name(source: str) -> str | None:
    """Return `owner/name`, unless `source` is more likely to be a mistyped path."""
    if source.startswith(PREFIX):
        return source.removeprefix(PREFIX)
    is_local = Path(source).parent.is_dir() or source.lower().endswith(_LOCAL_SUFFIXES)
    return source if _NAME.fullmatch(source) and not is_local else None


def open_hub(name: str, split: str | None) -> Path | Iterator[Entry]:
    """Return a data set's entries, or a copy of its folder if it consists of pictures and tables."""
    try:
        if not is_offline_mode():  # `datasets` would retry for a long time.
            dataset_info(name, timeout=_SECONDS_TO_ANSWER)
        with ExitStack() as quiet:
            if not sys.stderr.isatty() and not are_progress_bars_disabled():
                quiet.enter_context(without_hub_bars())
                disable_progress_bars()
                quiet.callback(enable_progress_bars)
            builder = None
            with suppress(ConnectionError):  # Offline, `datasets` knows only what it has prepared itself.
                builder = load_dataset_builder(name)
            if builder is None or builder.name in _GUESSING:
                return Path(snapshot_download(name, repo_type="dataset"))
            builder.download_and_prepare()
        return split_entries(name, list(builder.info.splits), partial(_entries, name, builder), split)
    except GatedRepoError as error:
        raise ValueError(f"{name}: the data set is gated; ask for access, and run `hf auth login`") from error
    except RepositoryNotFoundError as error:
        raise ValueError(f"{name}: no such file or folder, and the Hub shows no such data set") from error
    except (httpx.HTTPError, OSError, DatasetsError) as error:
        raise ValueError(
            f"{name}: no such file or folder, and the Hub gave no such data set ({error})"
        ) from error


def _entries(name: str, builder: DatasetBuilder, split: str) -> Iterator[Entry]:
    rows = builder.as_dataset(split).with_format("arrow")
    return column_entries(f"{name}, {split}", rows.data.schema, rows.iter(BATCH_ROWS), [])

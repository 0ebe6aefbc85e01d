"""Find the bad rows before training does, and keep the rest as a data set."""

import hashlib
import uuid
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from datasets import Dataset, Features, Image, Value
from datasets.arrow_writer import ArrowWriter
from datasets.fingerprint import get_temporary_cache_files_directory
from tqdm import tqdm

from glyphwise.ink.errors import PictureError
from glyphwise.ink.pictures import load_grey
from glyphwise.processing.data.entries import Entry
from glyphwise.reading.parallel import run_in_order, usable_cores

FEATURES = Features(
    {
        "image": Image(decode=False),
        "latex": Value("string"),
        "origin": Value("string"),
        "aspect": Value("float64"),
        "fold": Value("int64"),
    }
)
_MOST_THREADS = 8  # More only wait for the interpreter's lock.


@dataclass(frozen=True)
class Formulas:
    """The good rows of a source, and a line for each thing that is wrong with it."""

    rows: Dataset
    problems: list[str]


def check(entries: Iterable[Entry | str]) -> Formulas:
    """Decode every picture once. The rows are mapped from a file that lasts as long as the process."""
    file = Path(get_temporary_cache_files_directory(), f"{uuid.uuid4().hex}.arrow")
    problems: list[str] = []
    kept: list[tuple[bytes | Path, Entry]] = []
    results = run_in_order(
        (partial(_measure, entry) for entry in entries), min(usable_cores(), _MOST_THREADS)
    )
    with ArrowWriter(features=FEATURES, path=str(file), writer_batch_size=100) as writer:
        for result in tqdm(results, "Checking", unit=" pictures", disable=None, delay=1, leave=False):
            if isinstance(result, str):
                problems.append(result)
                continue
            entry, aspect = result
            row = {"latex": entry.latex, "origin": entry.origin, "aspect": aspect, "fold": entry.fold}
            if isinstance(picture := entry.picture, Path):
                writer.write({"image": {"bytes": None, "path": str(picture.absolute())}, **row})
                kept.append((picture, entry))
            elif picture:
                writer.write({"image": {"bytes": picture, "path": None}, **row})
                kept.append((hashlib.sha256(picture).digest(), replace(entry, picture=None)))
        writer.finalize()
    conflicts = _conflicts(kept)
    rows = Dataset.from_file(str(file))
    if conflicts:
        rows = rows.select([at for at in range(len(rows)) if at not in conflicts])
    return Formulas(rows, [*problems, *conflicts.values()])


def _measure(entry: Entry | str) -> tuple[Entry, float] | str:
    if isinstance(entry, str):
        return entry
    if entry.picture is None:
        return entry.problem("the row holds no picture")
    if not entry.latex:
        return entry.problem("the label is empty")
    try:
        height, width = load_grey(entry.picture).shape
    except PictureError as error:
        return entry.problem(error)
    return entry, width / height


def _conflicts(kept: list[tuple[bytes | Path, Entry]]) -> dict[int, str]:
    """Name every row of a picture whose labels differ in more than spaces, since any may be the wrong one."""
    spellings: dict[bytes | Path, dict[str, str]] = {}
    for identity, entry in kept:
        spellings.setdefault(identity, {}).setdefault("".join(entry.latex.split()), entry.origin)
    conflicts = {}
    for at, (identity, entry) in enumerate(kept):
        own = "".join(entry.latex.split())
        if other := next((origin for latex, origin in spellings[identity].items() if latex != own), None):
            conflicts[at] = entry.problem(f"the same picture has another label in {other}")
    return conflicts

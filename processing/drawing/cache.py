"""Keep what is slow to gather, as plain arrays in the user's cache folder."""

import hashlib
import tempfile
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from glyphwise.user_cache import cache_folder

Arrays = dict[str, np.ndarray]


def code_of(*places: str | None) -> list[Path]:
    """Return the source files of modules and packages, given their `__file__`."""
    paths = [Path(str(place)) for place in places]
    return [
        file
        for path in paths
        for file in (sorted(path.parent.glob("*.py")) if path.name == "__init__.py" else [path])
    ]


def cached(gather: Callable[[], Arrays], inputs: Iterable[Path], settings: str = "") -> Arrays:
    """Return what `gather` gives, which runs once for each content of `inputs` and `settings`.

    The code that gathers belongs among the inputs, so that no entry outlives a change to it.
    """
    key = hashlib.sha256(settings.encode())
    for path in inputs:
        key.update(hashlib.sha256(path.read_bytes()).digest())
    folder = cache_folder("drawing")
    entry = folder / f"{key.hexdigest()[:24]}.npz"
    damaged = BadZipFile, EOFError, ValueError, zlib.error
    with suppress(FileNotFoundError, *damaged), entry.open("rb") as file:
        return dict(np.load(file))
    folder.mkdir(parents=True, exist_ok=True)
    arrays = gather()
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        draft = Path(scratch, entry.name)
        np.savez_compressed(draft, allow_pickle=False, **arrays)
        draft.replace(entry)
    return arrays


def starts_of(lengths: Iterable[int]) -> np.ndarray:
    """Return where each of several runs starts once they are joined, and where the last one ends."""
    return np.concatenate([[0], np.fromiter(lengths, np.int64).cumsum()])


def joined(pictures: list[np.ndarray]) -> Arrays:
    """Return pictures of any sizes as two arrays."""
    pixels = np.concatenate([picture.ravel() for picture in pictures])
    return {"pixels": pixels, "sizes": np.array([picture.shape for picture in pictures])}


def separated(arrays: Arrays) -> list[np.ndarray]:
    """Undo `joined`."""
    runs = np.split(arrays["pixels"], starts_of(arrays["sizes"].prod(1))[1:-1])
    return [run.reshape(size) for run, size in zip(runs, arrays["sizes"].tolist(), strict=True)]

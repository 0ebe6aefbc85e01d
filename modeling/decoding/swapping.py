"""An ensemble that holds only its encoders, and then only its decoders, in memory."""

import gc
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from safetensors.torch import load, save_file

from glyphwise.modeling.decoding.ensemble import Ensemble, Inputs, Member, Note, Result, encode_each
from glyphwise.modeling.decoding.search import Encoded


class SwappingEnsemble(Ensemble):
    """Reads as an `Ensemble` does. Each member's `load` must return a new model, which is taken apart.

    Args:
        max_cache: How many batches of the encoders' output wait on disk for the decoders.
    """

    def __init__(self, members: Sequence[Member], max_cache: int) -> None:
        if max_cache < 1:
            raise ValueError(f"`max_cache` is {max_cache}; pass at least 1")
        super().__init__(members)
        self._max_cache = max_cache

    def run(
        self,
        batches: Iterable[tuple[Note, Sequence[Inputs]]],
        decode: Callable[[Note, Sequence[Any], Sequence[Encoded]], Result],
    ) -> Iterator[Result]:
        batches = iter(batches)
        for first in batches:
            with tempfile.TemporaryDirectory(prefix="glyphwise-") as folder:
                stored = self._store(chain([first], islice(batches, self._max_cache - 1)), Path(folder))
                decoders = self._load(without="encoder")
                for note, files in stored:
                    yield decode(note, decoders, [load(file.read_bytes()) for file in files])
                del decoders

    def _store(
        self, batches: Iterable[tuple[Note, Sequence[Inputs]]], folder: Path
    ) -> list[tuple[Note, list[Path]]]:
        encoders, stored = self._load(without="decoder"), []
        for batch, (note, pictures) in enumerate(batches):
            files = []
            for member, encoded in enumerate(encode_each(encoders, pictures)):
                files.append(folder / f"{batch}-{member}.safetensors")
                save_file({name: tensor.contiguous() for name, tensor in encoded.items()}, files[-1])
            stored.append((note, files))
        return stored

    def _load(self, without: str) -> list[Any]:
        gc.collect()  # The other halves may linger in reference cycles.
        models = []
        for member in self.members:
            models.append(member.load())
            delattr(models[-1], without)
        return models

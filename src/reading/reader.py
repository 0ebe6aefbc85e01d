"""A picture's whole way to LaTeX, for the pipeline and the command line alike."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from glyphwise.ink.cells import Cells, inked_cells
from glyphwise.ink.errors import PictureError
from glyphwise.ink.pictures import Picture, load_grey
from glyphwise.latex.vocabulary import PAD, START
from glyphwise.latex.writing import write_latex
from glyphwise.reading.parallel import run_in_order, usable_cores
from glyphwise.reading.results import Reading
from glyphwise.reading.search import Backend, Hypothesis, greedy_search


@dataclass(frozen=True)
class Reader:
    backend: Backend
    tokens: Mapping[int, str]
    start_id: int
    end_id: int
    glyph_height: float
    top_k: int = 1
    doubts: bool = False

    def prepare(self, picture: Picture) -> Cells:
        return inked_cells(load_grey(picture), self.glyph_height)

    def search(self, cells: Cells) -> Hypothesis:
        return (
            greedy_search(self.backend, cells, self.start_id, self.end_id) if cells else Hypothesis([], 0.0)
        )

    def write(self, hypothesis: Hypothesis) -> Reading:
        tokens = (self.tokens.get(index, PAD) for index in hypothesis.ids)
        latex = write_latex([token for token in tokens if token not in (PAD, START)])
        if not hypothesis.finished:
            return {"latex": latex, "score": 0.0, "truncated": True}
        return {"latex": latex, "score": math.exp(hypothesis.log_probability)}

    def read(self, picture: Picture) -> Reading:
        return self.write(self.search(self.prepare(picture)))

    def read_many(
        self, pictures: Iterable[Picture | PictureError], threads: int | None = None
    ) -> Iterator[Reading | PictureError]:
        """Yield each picture's reading, or its error, in order. An error among `pictures` keeps its place."""
        threads = (threads or usable_cores()) if self.backend.uses_one_core else 1
        return run_in_order(map(self._job, pictures), threads)

    def _job(self, picture: Picture | PictureError) -> Callable[[], Reading | PictureError]:
        if isinstance(picture, PictureError):
            return lambda: picture
        if isinstance(picture, str | os.PathLike | bytes):
            return partial(self._attempt, partial(load_grey, picture))
        # Copy an image or array at once: its owner may close or reuse it as soon as we ask for the next.
        try:
            grey = load_grey(picture)
        except PictureError as error:
            return self._job(error)
        return partial(self._attempt, lambda: grey)

    def _attempt(self, load: Callable[[], np.ndarray]) -> Reading | PictureError:
        try:
            return self.write(self.search(inked_cells(load(), self.glyph_height)))
        except PictureError as error:
            return PictureError(str(error))  # The original's traceback would keep the pixels alive.

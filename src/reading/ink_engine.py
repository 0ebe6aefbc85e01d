"""InkReader's own way from a picture to LaTeX: tidied ink, rows, and a vote among looks."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from glyphwise.ink.cells import Cells
from glyphwise.ink.errors import PictureError
from glyphwise.ink.looks import further_looks
from glyphwise.ink.margins import split_margins
from glyphwise.ink.pictures import Picture, load_grey
from glyphwise.ink.preparation import Ink, find_ink
from glyphwise.ink.rows import pieces_of
from glyphwise.reading.parallel import run_in_order, usable_cores
from glyphwise.reading.reader import Reader
from glyphwise.reading.results import Reading
from glyphwise.reading.search import Backend, Lexicon
from glyphwise.reading.transcripts import Transcript, discounted, equation_number, join_rows
from glyphwise.reading.voting import Candidate, Vote

# A scene is read as a symbol or two. No short formula of the dev sets has over 12 cells a token.
_MOST_CELLS_A_TOKEN, _UNEXPLAINED_SHARE = 40, 0.05


@dataclass(frozen=True)
class InkEngine(Reader):
    """Reads each picture by itself, with an InkReader on either back end."""

    backend: Backend
    lexicon: Lexicon
    glyph_height: float

    @property
    def uses_one_core(self) -> bool:
        return self.backend.uses_one_core

    def read(self, picture: Picture) -> Reading:
        return self.read_ink(find_ink(load_grey(picture)))

    def read_ink(self, ink: Ink | None) -> Reading:
        """Read what `find_ink` returned."""
        numbers: list[str] = []
        best, others = Transcript((), (), float(ink is None)), []  # A blank is surely empty; a scene is not.
        if ink is not None:
            ink, numbers = self._without_numbers(ink)
            rows = [self._transcribe(*piece, self.top_k) for piece in pieces_of(ink, self.glyph_height)]
            best, *others = discounted(join_rows(rows) if len(rows) > 1 else rows[0]) if rows else [best]
        return self._reading(best, others, numbers)

    def read_many(
        self, pictures: Iterable[Picture | PictureError], threads: int | None = None
    ) -> Iterator[Reading | PictureError]:
        threads = (threads or usable_cores()) if self.uses_one_core else 1
        return run_in_order(map(self._job, pictures), threads)

    def _without_numbers(self, ink: Ink) -> tuple[Ink, list[str]]:
        for body, notes in split_margins(ink):
            pieces = (piece for note in notes for piece in pieces_of(note, self.glyph_height))
            numbers = [equation_number(self._transcribe(*piece, top_k=1)[0]) for piece in pieces]
            if numbers and all(numbers):
                return body, list(filter(None, numbers))
        return ink, []

    def _transcribe(self, ink: Ink, cells: Cells, top_k: int) -> list[Transcript]:
        """Return one formula's best reading, and then about `top_k - 1` others."""
        vote = Vote(self.backend, self.lexicon, cells, further_looks(ink, self.glyph_height, 3 * len(cells)))
        candidates = [vote.winner, *(vote.runners_up(top_k - 1) if top_k > 1 else [])]
        scores = self._scores([one.support for one in candidates])
        if len(cells) > _MOST_CELLS_A_TOKEN * len(vote.winner.ids):
            scores = [_UNEXPLAINED_SHARE * score for score in scores]
        return list(map(self._transcript, candidates, scores))

    def _transcript(self, candidate: Candidate, score: float) -> Transcript:
        tokens = tuple(self.lexicon.tokens[index] for index in candidate.ids)
        return Transcript(
            tokens,
            candidate.certainties() if self.doubts or self.corrector else (1.0,) * len(tokens),
            score,
            candidate.finished,
        )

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
            return self.read_ink(find_ink(load()))
        except PictureError as error:
            return PictureError(str(error))  # The original's traceback would keep the pixels alive.

"""What every reading engine offers to the pipeline, the command line and the server."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from glyphwise.correcting.corrector import Corrector
from glyphwise.ink.errors import PictureError
from glyphwise.ink.pictures import Picture
from glyphwise.latex.writing import Span, write_with_spans
from glyphwise.reading.calibration import Calibration
from glyphwise.reading.mending import mended
from glyphwise.reading.results import Reading, alternatives_to, doubts_of
from glyphwise.reading.transcripts import Transcript


@dataclass(frozen=True, kw_only=True)
class Reader(ABC):
    """A reading engine. Threads may share one.

    Args:
        top_k: Above 1, readings list up to `top_k - 1` alternatives.
        doubts: Whether readings list their doubtful tokens.
        corrector: Mends each reading, with the help of its token probabilities.
    """

    calibration: Calibration = field(default_factory=Calibration)
    top_k: int = 1
    doubts: bool = False
    corrector: Corrector | None = None

    @property
    def uses_one_core(self) -> bool:
        """If so, many pictures are best read on a thread each."""
        return False

    @abstractmethod
    def read(self, picture: Picture) -> Reading:
        """Return a picture's reading, or raise `PictureError`."""

    @abstractmethod
    def read_many(
        self, pictures: Iterable[Picture | PictureError], threads: int | None = None
    ) -> Iterator[Reading | PictureError]:
        """Yield each picture's reading, or its error, in order. An error among `pictures` keeps its place."""

    def _write(self, tokens: Sequence[str]) -> tuple[str, list[Span]]:
        return write_with_spans(tokens)

    def _scores(self, supports: Sequence[float]) -> list[float]:
        """Turn the winner's support, and then its rivals', into the probability that each is right."""
        support, *others = supports
        score = self.calibration(support)
        # The others share the chance that the winner is wrong, as they share the support that it lacks.
        return [score, *(min(score, (1 - score) * own / max(1 - support, own, 1e-30)) for own in others)]

    def _reading(
        self, best: Transcript, others: Sequence[Transcript], numbers: Sequence[str] = ()
    ) -> Reading:
        reading: Reading = {"latex": self._write(best.tokens)[0], "score": best.score}
        if not best.finished:
            reading["truncated"] = True
        if numbers:
            reading["equation_numbers"] = list(numbers)
        if self.top_k > 1:
            reading["alternatives"] = alternatives_to(reading["latex"], others, self._write)[: self.top_k - 1]
        if self.doubts:
            reading["doubts"] = doubts_of(best, self._write)
        if self.corrector and best.finished:
            return mended(reading, self.corrector, doubts_of(best, self._write), self.top_k)
        return reading

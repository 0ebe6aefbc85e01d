"""The reading engine of every recognizer and ensemble."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

from glyphwise.ink.errors import PictureError
from glyphwise.ink.pictures import Picture, load_colour, load_grey
from glyphwise.ink.preparation import find_ink
from glyphwise.latex.writing import Span, write_with_spans
from glyphwise.modeling.decoding.ensemble import Ensemble, Inputs, tally
from glyphwise.modeling.decoding.manager import DecodingManager
from glyphwise.modeling.decoding.search import Encoded, Hypothesis, check_search, search
from glyphwise.processing.tokenization_latex import LatexTokenizer
from glyphwise.reading.reader import Reader
from glyphwise.reading.results import VOTINGS, Reading
from glyphwise.reading.search import MAX_TOKENS
from glyphwise.reading.transcripts import Transcript

BATCH_SIZE = 128  # Finished pictures cost nothing, so a large batch only shares out its longest reading.

Outcome = list[Transcript] | PictureError  # The best reading, and then the others.


@dataclass(frozen=True)
class BatchEngine(Reader):
    """Reads pictures in batches, on torch.

    Args:
        voting: `"soft"` searches once, on the members' mean probabilities. With `"hard"` each member
            searches alone, and `tally` picks the winner.
        max_length: The most tokens to write, the end token included.
    """

    ensemble: Ensemble
    manager: DecodingManager | None
    voting: str = "soft"
    beam_width: int = 1
    batch_size: int = BATCH_SIZE
    max_length: int = MAX_TOKENS

    def __post_init__(self) -> None:
        check_search(self.beam_width, self.max_length)
        if self.voting not in VOTINGS:
            raise ValueError(f"`voting` is {self.voting!r}; choose from {', '.join(VOTINGS)}")

    @property
    def is_canonical(self) -> bool:
        return isinstance(self.ensemble.tokenizer, LatexTokenizer)

    def read(self, picture: Picture) -> Reading:
        return self.read_prepared(self.prepare(picture))

    def prepare(self, picture: Picture) -> Inputs | None:
        """Return a picture as each member takes it, or None if it is blank."""
        pixels = load_colour(picture)
        with suppress(PictureError):  # Ink that cannot be told from its paper is for the models to judge.
            if find_ink(load_grey(pixels)) is None:
                return None
        try:
            return [member.processor(pixels, return_tensors="pt") for member in self.ensemble.members]
        except PictureError as error:  # The processor would name our array, and not the caller's picture.
            raise PictureError(str(error.__cause__ or error)) from error

    def read_prepared(self, inputs: Inputs | None) -> Reading:
        """Read what `prepare` returned."""
        ((best, *others),) = self._transcribe([inputs])  # type: ignore[misc]
        return self._reading(best, others)

    def read_many(
        self, pictures: Iterable[Picture | PictureError], threads: int | None = None
    ) -> Iterator[Reading | PictureError]:
        for outcome in self.transcribe_many(pictures):
            yield outcome if isinstance(outcome, PictureError) else self._reading(outcome[0], outcome[1:])

    def transcribe_many(self, pictures: Iterable[Picture | PictureError]) -> Iterator[Outcome]:
        """Like `read_many`, but yield the models' own tokens."""
        # A picture is prepared as it arrives: its owner may close or reuse it once we ask for the next.
        return self._transcribe(map(self._attempt, pictures))

    def _attempt(self, picture: Picture | PictureError) -> Inputs | PictureError | None:
        try:
            return picture if isinstance(picture, PictureError) else self.prepare(picture)
        except PictureError as error:
            return PictureError(str(error))  # The original's traceback would keep the pixels alive.

    def _transcribe(self, prepared: Iterable[Inputs | PictureError | None]) -> Iterator[Outcome]:
        for outcomes in self.ensemble.run(self._batches(iter(prepared)), self._decode):
            yield from outcomes

    def _batches(
        self, prepared: Iterator[Inputs | PictureError | None]
    ) -> Iterator[tuple[list[Outcome | None], list[Inputs]]]:
        """Yield the outcomes that need no model, with None for each of the rest, and the rest's inputs."""
        while batch := list(islice(prepared, self.batch_size)):
            yield list(map(_foregone, batch)), [item for item in batch if isinstance(item, Sequence)]

    def _decode(
        self, known: list[Outcome | None], models: Sequence[Any], encoded: Sequence[Encoded]
    ) -> list[Outcome]:
        groups = [slice(None)] if self.voting == "soft" else [slice(at, at + 1) for at in range(len(models))]
        ballots = [self._ballots(models[group], encoded[group]) for group in groups if encoded]
        read = map(self._transcripts, zip(*ballots, strict=True))
        return [next(read) if outcome is None else outcome for outcome in known]

    def _ballots(self, models: Sequence[Any], encoded: Sequence[Encoded]) -> list[list[Hypothesis]]:
        """Return each picture's best hypothesis, which `top_k` does not change, and then others."""
        find = partial(
            search, models, encoded, self.ensemble.tokenizer, self.manager, max_length=self.max_length
        )
        if self.beam_width >= self.top_k:
            return find(beam_width=self.beam_width, count=self.top_k)
        width = self.top_k + 1  # Some beams never finish, and some are spelt alike.
        found = zip(find(beam_width=self.beam_width), find(beam_width=width, count=width), strict=True)
        return [best + others for best, others in found]

    def _transcripts(self, ballots: Sequence[Sequence[Hypothesis]]) -> list[Transcript]:
        hypotheses, supports = zip(*tally(ballots), strict=True)
        return list(map(self._transcript, hypotheses, self._scores(supports)))

    def _transcript(self, hypothesis: Hypothesis, score: float) -> Transcript:
        tokens = tuple(self.ensemble.tokenizer.convert_ids_to_tokens(list(hypothesis.ids)))
        # The last token also bears any doubt that the formula ends there.
        steps = (*hypothesis.steps[: len(tokens) - 1], sum(hypothesis.steps[len(tokens) - 1 :]))
        return Transcript(tokens, tuple(map(math.exp, steps[: len(tokens)])), score, hypothesis.finished)

    def _write(self, tokens: Sequence[str]) -> tuple[str, list[Span]]:
        if self.is_canonical:
            return write_with_spans(tokens)
        latex, spans, end = self.ensemble.tokenizer.convert_tokens_to_string(list(tokens)), [], 0
        for token in tokens:
            start = latex.index(token, end)
            end = start + len(token)
            spans.append((start, end))
        return latex, spans


def _foregone(prepared: Inputs | PictureError | None) -> Outcome | None:
    if prepared is None:
        return [Transcript((), (), 1.0)]  # A blank is surely empty.
    return prepared if isinstance(prepared, PictureError) else None

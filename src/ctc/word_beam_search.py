"""`WordBeamSearch`: a CTC decoder that spells only dictionary words."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np

from glyphwise.ctc import storage
from glyphwise.ctc.alphabet import Alphabet
from glyphwise.ctc.arguments import Text, as_integer, as_text
from glyphwise.ctc.hypotheses import Hypothesis, Reading, describe, impossible, readings
from glyphwise.ctc.language_model import LanguageModel
from glyphwise.ctc.matrices import Batch
from glyphwise.ctc.search import FORECAST, NGRAMS, WORDS, Search
from glyphwise.ctc.settings import MAX_STEPS, Settings
from glyphwise.reading.parallel import run_in_order, usable_cores

__all__ = ["WordBeamSearch"]

Result = TypeVar("Result")

# The exact forecast costs less than a sample of it, so both forecast modes use it.
_MODES = {"Words": WORDS, "NGrams": NGRAMS, "NGramsForecast": FORECAST, "NGramsForecastAndSample": FORECAST}
_STEPS_A_THREAD = 25_000  # With less to do, a thread costs more than it saves.


class WordBeamSearch:
    """Decodes CTC output into dictionary words, with any other characters between them.

    Calls are independent of each other, and threads may share one decoder.

    Args:
        beam_width: Texts kept per frame.
        lm_type: `Words` uses only the dictionary. `NGrams` weighs each finished word by a bigram model, and
            `NGramsForecast` or `NGramsForecastAndSample` each begun word too.
        lm_smoothing: The k of add-k smoothing for the bigrams.
        corpus: The text that supplies the counts and, unless there is a `dictionary`, the words.
        chars: The model's characters in column order, without the blank.
        word_chars: Those of them that form words.
        dictionary: The only words that may be spelled, as a text or a list.

    Example:
        >>> decoder = WordBeamSearch(25, "Words", 0.0, "a ba", "ab ", "ab")
        >>> decoder.compute([[[0.9, 0.1, 0, 0]], [[0, 0, 0, 1]], [[0.6, 0.4, 0, 0]]])
        [[1, 0]]
    """

    def __init__(
        self,
        beam_width: int,
        lm_type: Text,
        lm_smoothing: float,
        corpus: Text,
        chars: Text,
        word_chars: Text,
        *,
        dictionary: Text | Iterable[Text] | None = None,
    ) -> None:
        settings = Settings.checked(beam_width, lm_type, lm_smoothing)
        alphabet = Alphabet(as_text("chars", chars), as_text("word_chars", word_chars))
        self._assemble(settings, alphabet, _count(settings, alphabet, corpus, dictionary, str))

    @classmethod
    def from_tokenizer(
        cls,
        tokenizer: Any,
        corpus: Text = "",
        *,
        dictionary: Text | Iterable[Text] | None = None,
        word_chars: Text | None = None,
        beam_width: int = Settings.beam_width,
        lm_type: Text = Settings.lm_type,
        lm_smoothing: float = Settings.lm_smoothing,
    ) -> Self:
        """Build a decoder for the columns of a character-level CTC tokenizer, such as wav2vec 2.0's.

        `word_chars` default to its letters and the apostrophe. If those have one letter case, the corpus and
        the dictionary are put into it.
        """
        settings = Settings.checked(beam_width, lm_type, lm_smoothing)
        chosen = None if word_chars is None else as_text("word_chars", word_chars)
        alphabet = Alphabet.from_tokenizer(tokenizer, chosen)
        model = _count(settings, alphabet, corpus, dictionary, alphabet.adapt)
        return cls.__new__(cls)._assemble(settings, alphabet, model)

    @classmethod
    def from_pretrained(cls, folder: str | os.PathLike[str]) -> Self:
        return cls.__new__(cls)._assemble(*storage.load(Path(folder)))

    def save_pretrained(self, folder: str | os.PathLike[str]) -> None:
        """Write `word_beam_search.safetensors`, and leave the folder's other files alone."""
        storage.save(Path(folder), self.settings, self.alphabet, self._model)

    def compute(self, mat: Any) -> list[list[int]]:
        """Return each line's best text, as indices into `chars`.

        Args:
            mat: Probabilities, `(frames, lines, characters + 1)`, with the blank last.
        """
        batch = Batch(mat, self._columns, "probabilities", None, batch_first=False)
        return self._each_line(batch, True, None, lambda found: next((one.labels for one in found), []))

    def decode(
        self,
        mat: Any,
        *,
        lengths: Any = None,
        values: str = "probabilities",
        blank: int | None = None,
        batch_first: bool = False,
        n_best: int = 1,
        whole_words: bool = True,
        threads: int | None = None,
    ) -> list[list[Hypothesis]]:
        """Return each line's best texts, best first: at least one, and at most `n_best`.

        Args:
            mat: An array or tensor, `(frames, lines, characters + 1)`.
            lengths: Each line's number of frames. What follows is padding, and is not read.
            values: What `mat` holds: `probabilities`, `log_probabilities` or `logits`.
            blank: The blank's column, by default the last. `chars` fill the others in order.
            batch_first: Lines are the first dimension.
            whole_words: Never end in the middle of a word.
            threads: The most cores to share the lines among, by default all.
        """
        n_best = as_integer("n_best", n_best, 1, self.settings.beam_width)
        threads = None if threads is None else as_integer("threads", threads, 1, sys.maxsize)
        columns = self._columns if blank is None else self.alphabet.find_columns(blank)

        def finish(found: Iterator[Reading]) -> list[Hypothesis]:
            best = [describe(one, self.alphabet) for one in islice(found, n_best)]
            return best or [impossible()]

        return self._each_line(
            Batch(mat, columns, values, lengths, batch_first), whole_words, threads, finish
        )

    def _assemble(self, settings: Settings, alphabet: Alphabet, model: LanguageModel) -> Self:
        self.settings, self.alphabet, self._model = settings, alphabet, model
        self._columns = alphabet.find_columns(None)
        self._separators = np.flatnonzero(~alphabet.forms_words()).astype(np.int32)
        self._bigrams = model.bigrams(settings.lm_smoothing)
        return self

    def _each_line(
        self,
        batch: Batch,
        whole_words: bool,
        threads: int | None,
        finish: Callable[[Iterator[Reading]], Result],
    ) -> list[Result]:
        width, mode = self.settings.beam_width, _MODES[self.settings.lm_type]
        if (longest := max(batch.lengths, default=0)) * width > MAX_STEPS:
            raise ValueError(
                f"`mat` has {longest:,} frames, and a `beam_width` of {width:,} allows "
                f"{MAX_STEPS // width:,}; split the line or narrow the beam"
            )
        cores = min(len(batch), sum(batch.lengths) * width // _STEPS_A_THREAD)
        tables = self._model.tree.nodes, self._separators, self._bigrams

        def run(line: int) -> Result:
            search = Search(batch.probabilities(line), width, mode, *tables)
            return finish(readings(search, self._model, whole_words))

        if cores < 2:
            return [run(line) for line in range(len(batch))]
        jobs = (partial(run, line) for line in range(len(batch)))
        return list(run_in_order(jobs, min(cores, threads or usable_cores())))


def _count(
    settings: Settings, alphabet: Alphabet, corpus: object, dictionary: object, adapt: Callable[[str], str]
) -> LanguageModel:
    if isinstance(dictionary, Iterable) and not isinstance(dictionary, Text):
        # Any character may form words, so the one between two entries is chosen.
        gap = min(set(map(chr, range(len(alphabet.word_chars) + 1))) - set(alphabet.word_chars))
        dictionary = gap.join(as_text("dictionary", word) for word in dictionary)
    words = None if dictionary is None else adapt(as_text("dictionary", dictionary))
    with_pairs = _MODES[settings.lm_type] != WORDS
    return LanguageModel.from_texts(alphabet, adapt(as_text("corpus", corpus)), words, with_pairs)

"""From the beams that end a line to its results."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from glyphwise.ctc.alphabet import Alphabet
from glyphwise.ctc.language_model import LanguageModel
from glyphwise.ctc.search import Ending, Search, Spelling


class Word(NamedTuple):
    """A word and its frames, `start:end`."""

    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Hypothesis:
    """A line's text. Scores are natural logarithms, and `score` is the sum of the other two.

    Attributes:
        labels: Indices into `chars`.
        ctc_score: Of the summed probability of the paths that the search followed to this text.
        lm_score: Of the text score, a geometric mean per word.
        char_probabilities: Each character's highest probability in its frames; 0 if completion added it.
    """

    text: str
    labels: list[int]
    score: float
    ctc_score: float
    lm_score: float
    words: list[Word]
    char_probabilities: list[float]


class Reading(NamedTuple):
    """A beam's characters, and in `labels` the same with the rest of its last word."""

    labels: list[int]
    ending: Ending
    spelling: Spelling


def readings(search: Search, model: LanguageModel, whole_words: bool) -> Iterator[Reading]:
    """Yield distinct texts, best first.

    A last word is completed if that can be done in only one way. With `whole_words`, a beam that leaves a
    choice is passed over; if all do, each gets its likeliest word.
    """
    seen: set[tuple[int, ...]] = set()
    for must_choose in (False, True):
        for rank in range(len(search)):
            ending, rest = search.ending(rank), []
            _, depth, is_word, _, _, first, end = model.tree.nodes.item(ending.node)
            if depth and not is_word:
                if end - first == 1 or must_choose:
                    rest = model.tree.spelling(model.likeliest(ending.context, first, end))[depth:]
                elif whole_words:
                    continue
            spelling = search.spelling(ending)
            labels = spelling.labels.tolist() + rest
            if (key := tuple(labels)) not in seen:
                seen.add(key)
                yield Reading(labels, ending, spelling)
        if seen:
            return


def describe(reading: Reading, alphabet: Alphabet) -> Hypothesis:
    labels, ending, spelling = reading
    text, seen = alphabet.spell(labels), len(spelling.labels)
    starts, ends = spelling.starts.tolist(), spelling.ends.tolist()
    words = [
        Word(word[0], starts[word.start()], ends[min(word.end(), seen) - 1])
        for word in alphabet.word_pattern.finditer(text)
    ]
    scores = ending.ctc_score + ending.lm_score, ending.ctc_score, ending.lm_score
    return Hypothesis(text, labels, *scores, words, spelling.peaks.tolist() + [0.0] * (len(labels) - seen))


def impossible() -> Hypothesis:
    """The result when every text has probability 0."""
    return Hypothesis("", [], -math.inf, -math.inf, 0.0, [], [])

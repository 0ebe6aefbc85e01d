"""A dictionary with the counts of its words and of their pairs."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from glyphwise.ctc.alphabet import Alphabet
from glyphwise.ctc.prefix_tree import PrefixTree, build_tree, word_starts

MAX_CHARACTERS = 500_000_000


class Bigrams(NamedTuple):
    """For each context, the words seen after it in order, with running counts that sum any range at once.

    A context is the previous word. One more, after the words, is the start of a line: it holds the unigrams.
    """

    rows: np.ndarray  # Where each context's followers begin.
    followers: np.ndarray
    running: np.ndarray  # The sum of the counts before each follower.
    totals: np.ndarray  # Each context's denominator.
    smoothing: float


@dataclass(frozen=True)
class LanguageModel:
    tree: PrefixTree
    counts: np.ndarray
    pairs: np.ndarray  # Previous word times the number of words, plus word; ascending.
    pair_counts: np.ndarray

    @classmethod
    def from_texts(cls, alphabet: Alphabet, corpus: str, dictionary: str | None, with_pairs: bool) -> Self:
        """Without a `dictionary`, the corpus is its own. A word that the corpus lacks counts once."""
        name, source = ("corpus", corpus) if dictionary is None else ("dictionary", dictionary)
        for argument, text in (("corpus", corpus), (name, source)):
            if len(text) > MAX_CHARACTERS:
                raise ValueError(
                    f"`{argument}` has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}"
                )
        tree, words = build_tree(alphabet.word_labels(source), len(alphabet.chars))
        if not len(tree):
            raise ValueError(f"`{name}` holds no word, which is a run of `word_chars`")
        if dictionary is not None:
            words = _look_up(tree, alphabet.word_labels(corpus), len(alphabet.chars))
        counts = np.maximum(np.bincount(words[words >= 0], minlength=len(tree)), 1)
        chain = words.astype(np.int64) if with_pairs else np.empty(0, np.int64)
        pairs = (chain[:-1] * len(tree) + chain[1:])[(chain[:-1] >= 0) & (chain[1:] >= 0)]
        return cls(tree, counts, *np.unique(pairs, return_counts=True))

    def bigrams(self, smoothing: float) -> Bigrams:
        size = len(self.tree)
        contexts, followers = np.divmod(self.pairs, size)
        return Bigrams(
            np.cumsum(np.concatenate([[0], np.bincount(contexts, minlength=size), [size]])),
            np.concatenate([followers, np.arange(size)]).astype(np.int32),
            np.cumsum(np.concatenate([[0], self.pair_counts, self.counts])),
            np.append(self.counts + smoothing * size, self.counts.sum()),
            smoothing,
        )

    def likeliest(self, context: int, first_word: int, end_word: int) -> int:
        """Return a range's most frequent word after `context`. Ties go to the commonest, then the first."""
        base = context * len(self.tree)
        seen = slice(*np.searchsorted(self.pairs, [base + first_word, base + end_word]))
        if not len(followed := self.pair_counts[seen]):
            return first_word + int(self.counts[first_word:end_word].argmax())
        words = self.pairs[seen][followed == followed.max()] - base
        return int(words[self.counts[words].argmax()])


def _look_up(tree: PrefixTree, labels: np.ndarray, alphabet_size: int) -> np.ndarray:
    """Return the number in `tree` of each word in `labels`, or -1."""
    if not len(word_starts(labels)):
        return np.empty(0, np.int32)
    joint, words = build_tree(np.concatenate([tree.spellings, labels]), alphabet_size)
    numbers = np.full(len(joint), -1, np.int32)
    numbers[words[: len(tree)]] = np.arange(len(tree))
    return numbers[words[len(tree) :]]

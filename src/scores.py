"""The contest's measures, over sequences of tokens."""

from collections.abc import Sequence
from statistics import fmean

from rapidfuzz.distance import Levenshtein

Tokens = Sequence[str]


def error_rate(prediction: Tokens, reference: Tokens) -> float:
    """Return the token edits over the longer of the two lengths, and 0 if both are empty."""
    if isinstance(prediction, str) or isinstance(reference, str):
        raise TypeError("a formula must be a sequence of tokens, not a string; split it first")
    return Levenshtein.normalized_distance(prediction, reference)


def weigh(accuracy: float, wer: float) -> float:
    """Return the contest's score for a sentence accuracy and a word error rate."""
    return 0.9 * accuracy + 0.1 * (1 - wer)


def sentence_accuracy(predictions: Sequence[Tokens], references: Sequence[Tokens]) -> float:
    """Return the share of exact matches."""
    return fmean(rate == 0 for rate in _error_rates(predictions, references))


def word_error_rate(predictions: Sequence[Tokens], references: Sequence[Tokens]) -> float:
    """Return the mean `error_rate`. Unlike in speech recognition, every sample weighs the same."""
    return fmean(_error_rates(predictions, references))


def contest_score(predictions: Sequence[Tokens], references: Sequence[Tokens]) -> float:
    return weigh(sentence_accuracy(predictions, references), word_error_rate(predictions, references))


def _error_rates(predictions: Sequence[Tokens], references: Sequence[Tokens]) -> list[float]:
    if len(predictions) != len(references) or not len(references):
        raise ValueError(
            f"got {len(predictions)} predictions and {len(references)} references; "
            "pass as many of each, and at least one"
        )
    return list(map(error_rate, predictions, references))

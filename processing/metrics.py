"""The contest's measures as `evaluate` modules, which need no download."""

from collections.abc import Callable, Sequence

import evaluate
from datasets import Features, Value

from glyphwise import scores


class _TokenMetric(evaluate.Metric):
    """Compares strings of space-separated tokens. `evaluate` names a module after its class."""

    measure: Callable[[Sequence[scores.Tokens], Sequence[scores.Tokens]], float]

    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description=self.__doc__,
            citation="",
            inputs_description="`predictions` and `references` are strings of space-separated tokens.",
            features=Features({"predictions": Value("string"), "references": Value("string")}),
        )

    def _compute(self, predictions: Sequence[str], references: Sequence[str]) -> dict[str, float]:
        tokens = ([formula.split() for formula in side] for side in (predictions, references))
        return {self.name: self.measure(*tokens)}


class SentenceAccuracy(_TokenMetric):
    """The share of formulas whose tokens all match."""

    measure = staticmethod(scores.sentence_accuracy)


class Wer(_TokenMetric):
    """The mean, over formulas, of the token edits divided by the longer of the two lengths."""

    measure = staticmethod(scores.word_error_rate)


class ContestScore(_TokenMetric):
    """0.9 * sentence accuracy + 0.1 * (1 - WER)."""

    measure = staticmethod(scores.contest_score)


_METRICS = {"sentence_accuracy": SentenceAccuracy, "wer": Wer, "contest_score": ContestScore}


def load_metric(name: str) -> evaluate.Metric:
    """Return a new module, whose `compute` gives `{name: value}`."""
    if name not in _METRICS:
        raise ValueError(f"there is no metric {name!r}; choose from {', '.join(_METRICS)}")
    return _METRICS[name](keep_in_memory=True)

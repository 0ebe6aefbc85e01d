"""Error rates as speech and handwriting recognition state them: all edits over the whole truth's length."""

from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein


def error_rates(texts: Sequence[str], truths: Sequence[str]) -> dict[str, float]:
    """Return `cer` and `wer`. White space separates words, and any run of it counts as one space."""
    pairs = [(text.split(), truth.split()) for text, truth in zip(texts, truths, strict=True)]
    if not any(truth for _, truth in pairs):
        raise ValueError("the truth holds no text, so there is no error rate")
    return {"cer": _rate([(" ".join(text), " ".join(truth)) for text, truth in pairs]), "wer": _rate(pairs)}


def _rate(pairs: Sequence[tuple[Sequence[str], Sequence[str]]]) -> float:
    return sum(Levenshtein.distance(*pair) for pair in pairs) / sum(len(truth) for _, truth in pairs)

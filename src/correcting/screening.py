"""Tell the inputs that the corrector hands back unexamined."""

import re

from glyphwise.correcting.tokens import MAX_TOKENS, names_of
from glyphwise.latex.parsing import MAX_CHARACTERS

_TEXT = re.compile(r"\\(?:text[a-z]*|[mh]box|mathrm|operatorname)\s*\{[^{}]*")
_MATH = re.compile(r"\$[^$]*\$")
# A word stands between spaces or punctuation, and has a vowel or a letter beyond ASCII and Greek.
_WORD = re.compile(r"(?<![^\s(\"'])[^\W\d_]{2,}(?![^\s.,;:!?)\"'])")
_SPOKEN = re.compile(r"[aeiouy]|[^\x00-\x7f\u0370-\u03ff]")
_UNSPACED = re.compile(
    r"[\u3040-\u9fff]{2}"
)  # Chinese and Japanese, in which about two characters are a word.
_FUNCTION = re.compile(r"(?:arc)?(?:sin|cos|tan|cot|sec)h?|log|exp|lim|max|min|sup|det|mod|d[xy]", re.I)


def why_skipped(latex: str) -> str | None:
    if len(latex) > MAX_CHARACTERS:
        return f"it has {len(latex):,} characters, and the limit is {MAX_CHARACTERS:,}"
    if not (count := len(names_of(latex))):
        return "it is empty"
    if _is_prose(latex):
        return "it is prose, not a formula"
    if count > MAX_TOKENS:
        return f"it has {count:,} tokens, and the limit is {MAX_TOKENS}"
    return None


def _is_prose(latex: str) -> bool:
    """Two or more words that make up half of what stands outside dollar signs and commands for text."""
    outside = _TEXT.sub("{", _MATH.sub(" ", latex))
    words = [
        word for word in _WORD.findall(outside) if _SPOKEN.search(word) and not _FUNCTION.fullmatch(word)
    ]
    words = max(words, _UNSPACED.findall(outside), key=len)
    size = len("".join(outside.split())) + 3 * sum(map(outside.count, "=+<>^_"))  # Signs speak for a formula.
    return len(words) > 1 and 2 * sum(map(len, words)) >= size

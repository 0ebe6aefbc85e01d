"""A `tokenizers` tokenizer over canonical LaTeX tokens."""

from collections.abc import Sequence
from typing import Self

from glyphwise.latex.canonical import canonical_tokens
from glyphwise.latex.vocabulary import END, PAD, START, VOCABULARY
from glyphwise.latex.writing import write_latex
from glyphwise.processing.tokenization_formula import FormulaTokenizer

__all__ = ["LatexTokenizer"]


class LatexTokenizer(FormulaTokenizer):
    r"""Encodes any spelling of a formula to the same ids, and decodes ids to compact LaTeX.

    Example:
        >>> tokenizer = LatexTokenizer.from_vocabulary()
        >>> print(tokenizer.decode(tokenizer(r"{ a \over b }")["input_ids"], skip_special_tokens=True))
        \frac{a}{b}
    """

    @classmethod
    def from_vocabulary(cls, vocabulary: Sequence[str] = VOCABULARY) -> Self:
        return cls._build(vocabulary, START, END, PAD)

    def split_formula(self, latex: str) -> list[str]:
        return canonical_tokens(latex)

    def convert_tokens_to_string(self, tokens: list[str]) -> str:
        return write_latex(tokens)

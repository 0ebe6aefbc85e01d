"""A `tokenizers` tokenizer over LaTeX tokens as they are typed, and the files that list them."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from glyphwise.latex.lexing import join_literally, split_literally
from glyphwise.processing.tokenization_formula import FormulaTokenizer

__all__ = ["LiteralTokenizer", "read_token_files"]

_SPECIALS = "<SOS>", "<EOS>", "<PAD>"


def read_token_files(paths: Iterable[str | os.PathLike[str]]) -> list[str]:
    """Return the tokens of UTF-8 files that hold one a line, in order and without duplicates."""
    tokens = []
    for path in paths:
        try:
            lines = Path(path).read_text("utf-8-sig").splitlines()
        except UnicodeDecodeError as error:
            raise ValueError(f"{path}: the file is not UTF-8 text; save it as UTF-8") from error
        if not any(map(str.strip, lines)):
            raise ValueError(f"{path}: the file holds no tokens")
        for number, line in enumerate(lines, 1):
            if len(words := line.split()) > 1 or not "".join(words).isprintable():
                raise ValueError(f"{path}, line {number}: expected one token in UTF-8, not {line[:80]!r}")
            tokens += words
    return list(dict.fromkeys(tokens))


class LiteralTokenizer(FormulaTokenizer):
    r"""Encodes plain and spaced LaTeX to the same ids, and keeps the author's spelling.

    Example:
        >>> tokenizer = LiteralTokenizer.from_vocabulary([r"\frac", "{", "}", "a", "b"])
        >>> tokenizer(r"\frac{a}{b}")["input_ids"]
        [3, 4, 6, 5, 4, 7, 5, 1]
    """

    @classmethod
    def from_vocabulary(cls, tokens: Iterable[str]) -> Self:
        """Number `<SOS>`, `<EOS>` and `<PAD>` from 0, and then `tokens` in order. Duplicates merge."""
        tokenizer = cls._build(_SPECIALS, *_SPECIALS)
        tokenizer.add_tokens(list(tokens))
        return tokenizer

    def split_formula(self, latex: str) -> list[str]:
        return split_literally(latex, self._is_known)

    def convert_tokens_to_string(self, tokens: list[str]) -> str:
        return join_literally(tokens)

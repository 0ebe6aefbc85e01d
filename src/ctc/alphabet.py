"""A model's characters: which of them form words, and in which columns of its output they stand."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from glyphwise.ctc.arguments import as_integer

BREAK = -1  # In place of a label: anything that ends a word.


@dataclass(frozen=True)
class Columns:
    """The column of each character, and those that count as the blank.

    A matrix may lack the blanks after the first, because tokenizers often have more special tokens than
    their models have outputs.
    """

    chars: list[int]
    blanks: list[int]

    def __post_init__(self) -> None:
        every = [*self.chars, *self.blanks]
        if not self.blanks or sorted(every) != list(range(len(every))):
            raise ValueError("the columns of the characters and the blank must count from 0 without a gap")

    @cached_property
    def widths(self) -> range:
        return range(max(*self.chars, self.blanks[0]) + 1, len(self.chars) + len(self.blanks) + 1)


@dataclass(frozen=True)
class Alphabet:
    """A label is an index into `chars`. Only a tokenizer sets `columns`."""

    chars: str
    word_chars: str
    columns: Columns | None = None

    def __post_init__(self) -> None:
        for name in ("chars", "word_chars"):
            if not getattr(self, name):
                raise ValueError(f"`{name}` is empty; pass at least one character")
        counts = Counter(self.chars)
        if repeated := [char for char, count in counts.items() if count > 1]:
            raise ValueError(f"`chars` holds {_listed(repeated)} more than once; give each column its own")
        if missing := [char for char in dict.fromkeys(self.word_chars) if char not in counts]:
            raise ValueError(f"`word_chars` holds {_listed(missing)}, which `chars` lacks")
        if self.columns and len(self.columns.chars) != len(self.chars):
            raise ValueError(f"{len(self.chars)} characters have {len(self.columns.chars)} columns")

    @classmethod
    def from_tokenizer(cls, tokenizer: Any, word_chars: str | None) -> Self:
        """The word delimiter becomes a space, and the special tokens count as the blank."""
        blank = getattr(tokenizer, "pad_token_id", None)
        if blank is None:
            raise ValueError("`tokenizer` has no pad token to serve as the blank; pass a CTC tokenizer")
        delimiter = getattr(tokenizer, "word_delimiter_token", None)
        chars, columns, blanks = [], [], [blank]
        special = set(tokenizer.all_special_tokens)
        for token, column in sorted(tokenizer.get_vocab().items(), key=lambda item: item[1]):
            if column == blank:
                continue
            if token == delimiter or (len(token) == 1 and token not in special):
                chars.append(" " if token == delimiter else token)
                columns.append(column)
            elif token in special:
                blanks.append(column)
            else:
                raise ValueError(
                    f"`tokenizer` has the token {token!r}, but word beam search needs one character a token"
                )
        text = "".join(chars)
        if getattr(tokenizer, "do_lower_case", False):
            text = text.lower()  # As the tokenizer's own `decode` does.
        return cls(text, letters(text) if word_chars is None else word_chars, Columns(columns, blanks))

    def find_columns(self, blank: int | None) -> Columns:
        """Place the blank in this column, or last. Negative numbers count from the end."""
        if self.columns:
            if blank is not None and blank != self.columns.blanks[0]:
                raise ValueError(f"`blank` is {blank!r}, but the tokenizer's is {self.columns.blanks[0]}")
            return self.columns
        width = len(self.chars) + 1
        column = as_integer("blank", -1 if blank is None else blank, -width, width - 1) % width
        return Columns([*range(column), *range(column + 1, width)], [column])

    def adapt(self, text: str) -> str:
        """Put ordinary prose into the model's only letter case, and its apostrophes into the model's form."""
        if self.word_chars.isupper():
            text = text.upper()
        elif self.word_chars.islower():
            text = text.lower()
        if "'" in self.word_chars and "’" not in self.word_chars:
            text = re.sub(r"(?<=\w)’(?=\w)", "'", text)
        return text

    @cached_property
    def word_pattern(self) -> re.Pattern[str]:
        return re.compile(f"[{re.escape(self.word_chars)}]+")

    def forms_words(self) -> np.ndarray:
        """Return a flag for each label."""
        return self.word_labels(self.chars)[:-1] != BREAK

    def word_labels(self, text: str) -> np.ndarray:
        """Return each word character's label, with `BREAK` for the others and after the last."""
        word_codes, codes = _code_points(self.word_chars), _code_points(self.chars)
        kept = np.flatnonzero(np.isin(codes, word_codes))
        table = np.full(word_codes.max() + 2, BREAK, np.int32)
        table[codes[kept]] = kept
        return np.append(table.take(_code_points(text), mode="clip"), np.int32(BREAK))

    def spell(self, labels: list[int]) -> str:
        return "".join([self.chars[label] for label in labels])


def letters(chars: str) -> str:
    """Return the usual word characters among `chars`: letters, combining marks and the apostrophe."""
    return "".join(char for char in chars if char == "'" or unicodedata.category(char)[0] in "LM")


def _code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def _listed(chars: list[str]) -> str:
    return ", ".join(map(repr, chars[:10])) + " and others" * (len(chars) > 10)

"""A `tokenizers` tokenizer over canonical LaTeX tokens."""

from collections.abc import Sequence
from typing import Any, Self

from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import BatchEncoding, TokenizersBackend

from glyphwise.latex.canonical import canonical_tokens
from glyphwise.latex.parsing import LatexError
from glyphwise.latex.vocabulary import END, PAD, START, VOCABULARY
from glyphwise.latex.writing import write_latex

__all__ = ["LatexTokenizer"]


class LatexTokenizer(TokenizersBackend):
    r"""Encodes any spelling of a formula to the same ids, and decodes ids to compact LaTeX.

    There is no token for the unknown: a model that learnt one would write LaTeX that means nothing.

    Example:
        >>> tokenizer = LatexTokenizer.from_vocabulary()
        >>> print(tokenizer.decode(tokenizer(r"{ a \over b }")["input_ids"], skip_special_tokens=True))
        \frac{a}{b}
    """

    model_input_names = ["input_ids", "attention_mask"]  # noqa: RUF012

    @classmethod
    def from_vocabulary(cls, vocabulary: Sequence[str] = VOCABULARY) -> Self:
        backend = Tokenizer(models.WordLevel({token: index for index, token in enumerate(vocabulary)}))
        backend.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
        backend.post_processor = processors.TemplateProcessing(
            single=f"$A {END}", special_tokens=[(END, vocabulary.index(END))]
        )
        return cls(tokenizer_object=backend, pad_token=PAD, bos_token=START, eos_token=END)

    def _canonical(self, latex: str) -> str:
        tokens = canonical_tokens(latex)
        if unknown := [
            token for token in dict.fromkeys(tokens) if self.backend_tokenizer.token_to_id(token) is None
        ]:
            raise LatexError(
                f"the vocabulary has no token for {' '.join(unknown)} in the formula {latex[:200]}"
            )
        return " ".join(tokens)

    def _encode_plus(self, text: Any, *args: Any, **kwargs: Any) -> BatchEncoding:
        if not kwargs.get("is_split_into_words"):
            text = self._canonical(text) if isinstance(text, str) else [self._canonical(one) for one in text]
        return super()._encode_plus(text, *args, **kwargs)

    def _decode(self, token_ids: int | list[int], *args: Any, **kwargs: Any) -> str:
        tokens = super()._decode(token_ids, *args, **kwargs).split()
        # A token by itself is being inspected, so it gets no braces.
        return tokens[0] if isinstance(token_ids, int) and tokens else write_latex(tokens)

    def convert_tokens_to_string(self, tokens: list[str]) -> str:
        return write_latex(tokens)

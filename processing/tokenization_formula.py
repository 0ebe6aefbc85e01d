"""What the canonical and the literal tokenizer share: a closed vocabulary of whole LaTeX tokens."""

from collections.abc import Sequence
from typing import Any, Self

from tokenizers import AddedToken, Tokenizer, models, pre_tokenizers, processors
from transformers import BatchEncoding, TokenizersBackend

from glyphwise.latex.parsing import LatexError


class FormulaTokenizer(TokenizersBackend):
    """Appends the end token. A subclass defines `split_formula` and `convert_tokens_to_string`.

    There is no token for the unknown: a model that learnt one would write LaTeX that means nothing.
    """

    model_input_names = ["input_ids", "attention_mask"]  # noqa: RUF012

    @classmethod
    def _build(cls, vocabulary: Sequence[str], start: str, end: str, pad: str) -> Self:
        backend = Tokenizer(models.WordLevel({token: index for index, token in enumerate(vocabulary)}))
        backend.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
        backend.post_processor = processors.TemplateProcessing(
            single=f"$A {end}", special_tokens=[(end, vocabulary.index(end))]
        )
        return cls(tokenizer_object=backend, pad_token=pad, bos_token=start, eos_token=end)

    def split_formula(self, latex: str) -> list[str]:
        """Return a formula's tokens, whether or not the vocabulary has them."""
        raise NotImplementedError

    def _is_known(self, token: str) -> bool:
        return self.backend_tokenizer.token_to_id(token) is not None

    def _add_tokens(self, new_tokens: Sequence[str | AddedToken], special_tokens: bool = False) -> int:
        r"""Put symbols in the vocabulary itself. As an added token, `\wr` would be cut out of `\wreath`."""
        marked = [token for token in new_tokens if special_tokens or getattr(token, "special", False)]
        symbols = dict.fromkeys(str(token) for token in new_tokens if token not in marked)
        if spaced := [symbol for symbol in symbols if symbol.split() != [symbol]]:
            raise ValueError(f"a token cannot be empty or hold a space, as {spaced[0]!r} does")
        if new := [symbol for symbol in symbols if not self._is_known(symbol)]:
            known = self.get_vocab()
            added = {symbol: index for index, symbol in enumerate(new, len(known))}
            self.backend_tokenizer.model = models.WordLevel(known | added)
        return len(new) + super()._add_tokens(marked, special_tokens)

    def _spaced(self, latex: str) -> str:
        tokens = self.split_formula(latex)
        if unknown := [token for token in dict.fromkeys(tokens) if not self._is_known(token)]:
            raise LatexError(
                f"the vocabulary has no token for {' '.join(unknown)} in the formula {latex[:200]}"
            )
        return " ".join(tokens)

    def _encode_plus(self, text: Any, *args: Any, **kwargs: Any) -> BatchEncoding:
        if not kwargs.get("is_split_into_words"):
            text = self._spaced(text) if isinstance(text, str) else [self._spaced(one) for one in text]
        return super()._encode_plus(text, *args, **kwargs)

    def _decode(self, token_ids: int | list[int], *args: Any, **kwargs: Any) -> str:
        tokens = super()._decode(token_ids, *args, **kwargs).split()
        # A token by itself is being inspected, so it stays as the vocabulary spells it.
        return tokens[0] if isinstance(token_ids, int) and tokens else self.convert_tokens_to_string(tokens)

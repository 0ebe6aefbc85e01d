"""A `tokenizers` tokenizer over the corrector's tokens."""

from typing import Self

from tokenizers import Tokenizer, models, pre_tokenizers, processors

from glyphwise.correcting.tokens import END, MASK, PAD, START, UNKNOWN, VOCABULARY, names_of
from glyphwise.latex.lexing import join_literally
from glyphwise.processing.tokenization_formula import FormulaTokenizer

__all__ = ["LatexBertTokenizer"]


class LatexBertTokenizer(FormulaTokenizer):
    r"""Encodes compact and spaced LaTeX alike. It has an unknown token, which the corrector never edits.

    Example:
        >>> LatexBertTokenizer.from_vocabulary().split_formula(r"\left( \mine \le [MASK]")
        ['\\left(', '[UNK]', '\\leq', '[MASK]']
    """

    @classmethod
    def from_vocabulary(cls) -> Self:
        ids = {token: index for index, token in enumerate(VOCABULARY)}
        backend = Tokenizer(models.WordLevel(ids, UNKNOWN))
        backend.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
        backend.post_processor = processors.BertProcessing((END, ids[END]), (START, ids[START]))
        specials = {"pad": PAD, "cls": START, "sep": END, "mask": MASK, "unk": UNKNOWN}
        return cls(tokenizer_object=backend, **{f"{role}_token": token for role, token in specials.items()})

    def split_formula(self, latex: str) -> list[str]:
        names = [name for part in latex.split(MASK) for name in (MASK, *names_of(part))][1:]
        return [name if self._is_known(name) else UNKNOWN for name in names]

    def convert_tokens_to_string(self, tokens: list[str]) -> str:
        return join_literally(tokens)

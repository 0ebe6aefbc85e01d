"""Bar the tokens that cannot come next."""

import os
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from transformers import LogitsProcessor, PreTrainedTokenizerBase

from glyphwise.latex.grammar import Grammar, State
from glyphwise.latex.vocabulary import ARITY
from glyphwise.modeling.decoding.rules import Rules, load_rules, nests, unpack_rules
from glyphwise.processing.tokenization_latex import LatexTokenizer

__all__ = ["DecodingManager"]

_UNLIKELY = -1e4  # Finite, also in half precision and when summed over a formula.


class DecodingManager(LogitsProcessor):
    """Masks scores by the tokens so far, so one manager serves any batch, beam or thread.

    Padding and the start token are never written. With literal tokens, `}` needs an open brace and the end
    needs none to be open. With canonical tokens, the grammar keeps every reading fit to render.

    Args:
        rules: Tables that bar first tokens and long runs, or a JSON file of them. Tokens that nest have no
            run limit, whatever the tables say, and tokens that the vocabulary lacks are passed over.
    """

    def __init__(self, tokenizer: PreTrainedTokenizerBase, rules: Rules | str | Path | None = None) -> None:
        never_first, limits = unpack_rules(
            load_rules(rules) if isinstance(rules, str | os.PathLike) else rules or {}
        )
        tokens = {index: token for token, index in tokenizer.get_vocab().items()}
        is_canonical = isinstance(tokenizer, LatexTokenizer)
        self._syntax = _Canonical(tokens, tokenizer) if is_canonical else _Braces(tokens, tokenizer)
        self._size = max(tokens) + 1
        self._never_first = np.array([tokens.get(index) in never_first for index in range(self._size)])
        self._limits = np.full(self._size, np.inf)
        for index, token in tokens.items():
            if token in limits and not nests(token) and not (is_canonical and token in ARITY):
                self._limits[index] = limits[token]

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Tensor:  # type: ignore[override]
        """Return `scores` with the barred tokens at minus infinity. Every row keeps a finite score."""
        barred = np.ones(scores.shape, bool)  # A model may score more ids than have a token.
        barred[:, : self._size] = ~self._allowed(input_ids[:, 1:].cpu().numpy())[:, : scores.shape[1]]
        mask = torch.from_numpy(barred).to(scores.device)
        scores = scores.masked_fill(mask, -torch.inf)
        # Every allowed token may have underflowed, or been barred by another processor.
        return scores.masked_fill(scores.amax(1, keepdim=True).isneginf() & ~mask, _UNLIKELY)

    def _allowed(self, written: np.ndarray) -> np.ndarray:
        """Turn ids `(rows, length)` into flags `(rows, vocabulary)`. The tables yield if they leave none."""
        valid = self._syntax.allowed(written)
        if written.shape[1]:
            last, usual = written[:, -1], valid.copy()
            runs = np.logical_and.accumulate(written[:, ::-1] == last[:, None], 1).sum(1)
            usual[np.arange(len(last)), last] &= runs < self._limits[last]
        else:
            usual = valid & ~self._never_first
        return np.where(usual.any(1, keepdims=True), usual, valid)


class _Braces:
    def __init__(self, tokens: Mapping[int, str], tokenizer: PreTrainedTokenizerBase) -> None:
        by_id = [tokens.get(index) for index in range(max(tokens) + 1)]
        self._depths = np.array([(token == "{") - (token == "}") for token in by_id])
        unwritten = (None, tokenizer.bos_token, tokenizer.pad_token)
        self._outside, self._inside = (
            np.array([token not in (*unwritten, barred) for token in by_id])
            for barred in ("}", tokenizer.eos_token)
        )

    def allowed(self, written: np.ndarray) -> np.ndarray:
        return np.where(self._depths[written].sum(1, keepdims=True) > 0, self._inside, self._outside)


class _Canonical:
    def __init__(self, tokens: Mapping[int, str], tokenizer: PreTrainedTokenizerBase) -> None:
        self._grammar, self._end = Grammar(tokens), tokenizer.eos_token_id
        self._recent: dict[tuple[int, ...], State] = {}  # Saves time and decides nothing.

    def allowed(self, written: np.ndarray) -> np.ndarray:
        rows = list(map(tuple, written.tolist()))
        self._recent = states = {row: self._state(row) for row in rows}
        flags = np.array([self._grammar.allowed(states[row]) for row in rows])
        flags[:, self._end] |= not written.shape[1]  # A blank picture has an empty reading.
        return flags

    def _state(self, row: tuple[int, ...]) -> State:
        known = self._recent.get(row[:-1])
        state = known or self._grammar.start
        for token in row[-1:] if known else row:
            state = self._grammar.advance(state, token) or state  # `generate` pads the rows that ended.
        return state

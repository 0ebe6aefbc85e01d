"""ASTER's decoder: stacked LSTM cells with additive attention (Shi et al., 2018)."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from transformers import Cache

from glyphwise.modeling.layers import KeysValues
from glyphwise.modeling.recognizers.configuration_recognizers import RecognizerConfig


class LstmDecoder(nn.Module):
    """In the cache, a cell's hidden states stand for a layer's keys, and its cell states for the values."""

    def __init__(self, config: RecognizerConfig, source_width: int) -> None:
        super().__init__()
        self.width = width = config.decoder_hidden_size
        self.embed = nn.Embedding(config.vocab_size, width)
        self.key = nn.Linear(source_width, width, bias=False)
        self.query = nn.Linear(width, width)
        self.score = nn.Linear(width, 1, bias=False)
        self.cells = nn.ModuleList(
            nn.LSTMCell(width if index else source_width + width, width)
            for index in range(config.decoder_layers)
        )
        self.dropout = nn.Dropout(config.dropout)
        self.head = nn.Linear(width, config.vocab_size)

    def remember(self, encoded: Tensor) -> list[KeysValues]:
        """Project the encoder's output, once for a picture. The cache wants an axis of heads."""
        return [(self.key(encoded)[:, None], encoded[:, None])]

    def forward(self, tokens: Tensor, memories: Sequence[KeysValues], past: Cache | None = None) -> Tensor:
        """Return the logits after each of `tokens`, which follow those in `past` and are added to it."""
        keys, values = (part[:, 0] for part in memories[0])
        embedded, outputs = self.embed(tokens), []
        states: list[Any] = [(embedded.new_zeros(len(tokens), self.width),) * 2] * len(self.cells)
        if past is not None and past.get_seq_length():
            states = [(layer.keys[:, 0, -1], layer.values[:, 0, -1]) for layer in past.layers]  # type: ignore[union-attr,index]
        for previous in embedded.unbind(1):
            scores = self.score(torch.tanh(keys + self.query(states[-1][0])[:, None]))  # (batch, columns, 1)
            x = torch.cat([(scores.softmax(1).mT @ values)[:, 0], previous], -1)
            for index, cell in enumerate(self.cells):
                states[index] = hidden, kept = cell(x, states[index])
                if past is not None:
                    past.update(hidden[:, None, None], kept[:, None, None], index)
                x = self.dropout(hidden)
            outputs.append(x)
        return self.head(torch.stack(outputs, 1))

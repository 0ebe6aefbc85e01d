"""InkReader as the reading engine's two calls, which torch runs and which are exported as the graphs."""

import numpy as np
import torch
from torch import Tensor, nn

from glyphwise.ink.cells import Cells
from glyphwise.modeling.inkreader.modeling_inkreader import InkReaderForConditionalGeneration
from glyphwise.modeling.layers import KeysValues

# Memory and past each list every decoder layer's keys and values, (1, heads, length, head size).
State = tuple[list[Tensor], list[Tensor]]


class _Call(nn.Module):
    def __init__(self, model: InkReaderForConditionalGeneration) -> None:
        super().__init__()
        self.encoder, self.decoder = model.encoder, model.decoder


class Encode(_Call):
    def forward(self, patches: Tensor, positions: Tensor) -> list[Tensor]:
        """Return the memory of one picture's cells."""
        encoded = self.encoder(patches[None], positions[None]).last_hidden_state
        return [tensor for pair in self.decoder.remember(encoded) for tensor in pair]


class Step(_Call):
    def forward(self, tokens: Tensor, memory: list[Tensor], past: list[Tensor]) -> list[Tensor]:
        """Return the log-probabilities after `tokens`, followed by the past with `tokens` in it."""
        present: list[Tensor] = []

        def update_cache(keys: Tensor, values: Tensor, layer_idx: int) -> KeysValues:
            present.append(torch.cat([past[2 * layer_idx], keys], 2))
            present.append(torch.cat([past[2 * layer_idx + 1], values], 2))
            return present[-2], present[-1]

        memories = list(zip(memory[::2], memory[1::2], strict=True))
        logits = self.decoder(tokens[None], memories, None, past[0].shape[2], update_cache)
        return [logits[0].log_softmax(-1), *present]


class TorchBackend:
    """Runs the model itself, on its own device and in its own precision."""

    uses_one_core = False

    def __init__(self, model: InkReaderForConditionalGeneration) -> None:
        self._model, self._encode, self._step = model, Encode(model), Step(model)

    @torch.inference_mode()
    def encode(self, cells: Cells) -> State:
        inputs = (
            torch.tensor(array, device=self._model.device) for array in (cells.patches, cells.positions)
        )
        memory = self._encode(*inputs)
        return memory, [tensor[:, :, :0] for tensor in memory]

    @torch.inference_mode()
    def step(self, state: State, known: int, tokens: list[int]) -> tuple[np.ndarray, State]:
        memory, past = state
        fed = torch.tensor(tokens, device=memory[0].device)
        log_probabilities, *present = self._step(fed, memory, [tensor[:, :, :known] for tensor in past])
        return log_probabilities.cpu().numpy(), (memory, present)

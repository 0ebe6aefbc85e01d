"""The call that the corrector makes of a model in memory, on torch or on ONNX Runtime."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from glyphwise.correcting.folder import onnx_backend
from glyphwise.correcting.opinions import DELETE, REPLACE, Backend
from glyphwise.modeling.corrector.modeling_latex_bert import LatexBertForCorrection


class Opine(nn.Module):
    """Computes what a `Backend` gives. It shares the model's parts, so their weights keep their names."""

    embeddings: Any

    def __init__(self, model: LatexBertForCorrection) -> None:
        super().__init__()
        for name, part in model.named_children():
            self.add_module(name, part)
        self._run = model.forward

    def forward(self, ids: Tensor) -> Tensor:
        output: Any = self._run(ids[None])
        actions = output.action_logits[0].softmax(-1)
        replacements = (
            output.logits[0, :, 1:].softmax(-1) * actions[:, REPLACE, None]
        )  # The pad token is first.
        insertions = output.insertion_logits[0].softmax(-1) * output.gap_logits[0, :, None].sigmoid()
        return torch.stack([torch.cat([actions[:, DELETE, None], replacements], -1), insertions], 1)


def torch_backend(model: LatexBertForCorrection) -> Backend:
    opine = Opine(model)

    @torch.inference_mode()
    def call(ids: np.ndarray) -> np.ndarray:
        return opine(torch.from_numpy(ids).to(model.device)).float().cpu().numpy()

    return call


def fastest_backend(model: LatexBertForCorrection) -> Backend:
    """ONNX Runtime takes a copy of the weights. One formula is too little work for a GPU to win."""
    weights = {name: weight.float().cpu().numpy() for name, weight in model.state_dict().items()}
    return onnx_backend(weights) or torch_backend(model)


def fingerprint(model: LatexBertForCorrection) -> object:
    """Changes with the weights. Fused optimisers leave versions alone, but they move the token head."""
    versions = [(w.data_ptr(), 0 if w.is_inference() else w._version) for w in model.parameters()]
    return versions, model.token_head.bias[:8].tolist()

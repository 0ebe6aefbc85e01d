"""Choose the back end for a model in memory, and keep the fast one in step with its weights."""

import threading
from typing import Any

import torch
from torch import Tensor

from glyphwise.modeling.adapters import adapter_switches, without_adapters
from glyphwise.modeling.inkreader.modeling_inkreader import InkReaderForConditionalGeneration
from glyphwise.modeling.inkreader.steps import TorchBackend
from glyphwise.reading.architecture import Architecture
from glyphwise.reading.graphs import Graphs, find_graphs
from glyphwise.reading.onnx_backend import OnnxBackend
from glyphwise.reading.search import Backend

BACKENDS = ("auto", "onnx", "torch")


class Backends:
    """Holds the ONNX back end's int8 copy of a model's weights, and remakes it when they change."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._identity: list[tuple[int, int]] = []
        self._edges: list[Tensor] = []
        self._seen = torch.empty(0)
        self._onnx: OnnxBackend | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy, such as a worker process gets, starts its own sessions."""
        return Backends, ()

    def choose(self, model: InkReaderForConditionalGeneration, name: str) -> Backend:
        if name == "torch" or (name == "auto" and model.device.type != "cpu"):
            return TorchBackend(model)
        with self._lock:
            self._follow(model)
            if self._onnx is None and name == "onnx":
                raise ValueError("the model has layers that the graphs lack; use the torch back end")
            return self._onnx or TorchBackend(model)

    def _follow(self, model: InkReaderForConditionalGeneration) -> None:
        weights = dict(model.named_parameters())
        identity = [(w.data_ptr(), 0 if w.is_inference() else w._version) for w in weights.values()]
        identity += adapter_switches(model)
        # Fused optimisers and writes to `.data` leave a tensor's version alone, so values are watched too.
        # Reading them all would take longer than a formula does; the edges cross every row and column.
        same_tensors = identity == self._identity
        edges = (
            self._edges if same_tensors else [edge for w in weights.values() for edge in _edges(w.detach())]
        )
        seen = torch.cat(edges)
        if same_tensors and torch.equal(seen, self._seen):
            return
        graphs = find_graphs(Architecture.from_config(model.config.to_dict()))
        self._onnx = _start(graphs, dict(without_adapters(model).named_parameters()))
        self._identity, self._edges, self._seen = identity, edges, seen


def _edges(weight: Tensor) -> list[Tensor]:
    return [weight[0], weight[:, 0]] if weight.ndim == 2 else [weight.flatten()]


def _start(graphs: Graphs, weights: dict[str, Tensor]) -> OnnxBackend | None:
    """Return None for a model with other layers than its config describes."""
    if weights.keys() != graphs.shapes.keys():
        return None
    return OnnxBackend(
        graphs, {name: weight.detach().float().cpu().numpy() for name, weight in weights.items()}
    )

"""The CPU back end: exported graphs on ONNX Runtime, with the model's weights in int8."""

from collections.abc import Mapping

import numpy as np
import onnxruntime as ort

from glyphwise.ink.cells import Cells
from glyphwise.reading.graphs import CODES, SCALES, Graph, Graphs

State = tuple[list[np.ndarray], list[np.ndarray]]  # Memory and past, as the graphs list them.

# x86 processors without VNNI add two products of a byte and a weight in 16 bits, and 2 * 255 * 64 just fits.
_LARGEST_CODE = 64


def quantize(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return an `(outputs, inputs)` matrix as int8 codes `(inputs, outputs)` and a scale for each output."""
    scales = np.maximum(np.abs(matrix).max(1), 1e-12) / _LARGEST_CODE
    return np.ascontiguousarray(np.rint(matrix / scales[:, None]).astype(np.int8).T), scales


def check_weights(weights: Mapping[str, np.ndarray], shapes: Mapping[str, list[int]]) -> None:
    for name, shape in shapes.items():
        if list(weights[name].shape) != shape:
            raise ValueError(f"{name} has shape {list(weights[name].shape)}, but the config implies {shape}")
        if not np.isfinite(weights[name]).all():
            raise ValueError(f"{name} holds NaN or infinite values")


class Session:
    """A graph with a model's weights, on one core."""

    def __init__(self, graph: Graph, weights: Mapping[str, np.ndarray]) -> None:
        tensors = {}
        for name in graph.weights:
            if name.endswith(CODES):
                source = name.removesuffix(CODES)
                tensors[name], tensors[source + SCALES] = quantize(
                    weights[source].astype(np.float32, copy=False)
                )
            elif not name.endswith(SCALES):
                tensors[name] = np.array(weights[name], np.float32, order="C")
        values = [ort.OrtValue.ortvalue_from_numpy(tensor) for tensor in tensors.values()]
        options = ort.SessionOptions()
        options.add_external_initializers(list(tensors), values)  # The session copies them as it starts.
        # The operations are too small to gain from being split, so cores share out whole pictures instead.
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # It would keep a plan for every shape that it has met.
        self._session = ort.InferenceSession(graph.model, options, ["CPUExecutionProvider"])
        self._inputs = [value.name for value in self._session.get_inputs()]
        self._outputs = [value.name for value in self._session.get_outputs()]

    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]:
        return self._session.run(self._outputs, dict(zip(self._inputs, inputs, strict=True)))


class OnnxBackend:
    """A call uses one core and releases the GIL. Several threads may read through one back end at once."""

    uses_one_core = True

    def __init__(self, graphs: Graphs, weights: Mapping[str, np.ndarray]) -> None:
        check_weights(weights, graphs.shapes)
        self._encode = Session(graphs.encode, weights)
        self._step = Session(graphs.step, weights)

    def encode(self, cells: Cells) -> State:
        memory = self._encode(cells.patches, cells.positions)
        return memory, [array[:, :, :0] for array in memory]

    def step(self, state: State, known: int, tokens: list[int]) -> tuple[np.ndarray, State]:
        memory, past = state
        kept = (array[:, :, :known] for array in past)
        log_probabilities, *present = self._step(np.array(tokens, np.int64), *memory, *kept)
        return log_probabilities, (memory, present)

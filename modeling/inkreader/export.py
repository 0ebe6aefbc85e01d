"""Export InkReader's two calls as ONNX graphs with int8 matrix products and no weights.

After a change to the model's code, or to the default model's size, renew the bundled graphs:

    python -m glyphwise.modeling.inkreader.export hub_configs/inkreader/graphs
"""

import argparse
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import onnx_ir as ir
import onnxscript.optimizer
import torch
from onnx_ir.passes.common import ClearMetadataAndDocStringPass
from onnxscript import opset23
from torch import Tensor, nn
from torch.export import Dim

from glyphwise.hub_configs import DEFAULT_READER
from glyphwise.ink.cells import PATCH
from glyphwise.modeling.inkreader.configuration_inkreader import InkReaderConfig
from glyphwise.modeling.inkreader.modeling_inkreader import InkReaderForConditionalGeneration
from glyphwise.modeling.inkreader.steps import Encode, Step
from glyphwise.reading.architecture import HEAD_SIZE, Architecture
from glyphwise.reading.graphs import CODES, SCALES, Graph, Graphs

_IN_FLOAT = ("encoder.stem.fine",)


class _Int8Linear(nn.Module):
    """Exports as ONNX Runtime's product of int8 weights with an input that it quantises as it runs."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.outputs = linear.out_features
        self.register_buffer(
            "weight" + CODES, torch.zeros(linear.in_features, self.outputs, dtype=torch.int8)
        )
        self.register_buffer("weight" + SCALES, torch.ones(self.outputs))

    def forward(self, x: Tensor) -> Tensor:
        return torch.onnx.ops.symbolic(
            "com.microsoft::DynamicQuantizeMatMul",
            (x, self.get_buffer("weight" + CODES), self.get_buffer("weight" + SCALES)),
            dtype=x.dtype,
            shape=(*x.shape[:-1], self.outputs),
            version=1,
        )


def _rms_norm(x: Any, normalized_shape: list[int], weight: None = None, eps: float = 1e-6) -> Any:
    """The exporter's own translation builds a tensor of ones, as large as `x`, on every call."""
    ones: Any = opset23.Constant(value_floats=[1.0] * normalized_shape[-1])
    return opset23.RMSNormalization(x, ones, epsilon=eps)


def export_graphs(architecture: Architecture) -> Graphs:
    model = InkReaderForConditionalGeneration(InkReaderConfig(**asdict(architecture)))
    shapes = {name: list(weight.shape) for name, weight in model.named_parameters()}
    for name, module in list(model.named_modules()):
        if isinstance(module, nn.Linear) and name not in _IN_FLOAT:
            model.set_submodule(name, _Int8Linear(module))

    def keys_and_values(length: int) -> list[Tensor]:
        shape = 1, architecture.hidden_size // HEAD_SIZE, length, HEAD_SIZE
        return [torch.zeros(shape) for _ in range(2 * architecture.decoder_layers)]

    cells, known, fed = Dim("cells"), Dim("known"), Dim("fed")
    memory, past = keys_and_values(11), keys_and_values(7)
    patches, positions = (
        torch.zeros(11, PATCH, PATCH, dtype=torch.uint8),
        torch.zeros(11, 2, dtype=torch.int64),
    )
    encode = _export(Encode(model), (patches, positions), ({0: cells}, {0: cells}))
    step = _export(
        Step(model),
        (torch.zeros(5, dtype=torch.int64), memory, past),
        ({0: fed}, [{2: cells}] * len(memory), [{2: known}] * len(past)),
    )
    return Graphs(architecture, shapes, encode, step)


def _export(call: nn.Module, example: tuple[Any, ...], dynamic_shapes: tuple[Any, ...]) -> Graph:
    program = torch.onnx.export(
        call.eval(),
        example,
        dynamic_shapes=dynamic_shapes,
        opset_version=23,  # The first with attention and RMS normalisation as single operators.
        custom_translation_table={torch.ops.aten.rms_norm.default: _rms_norm},
        optimize=False,
        verbose=False,
    )
    assert program is not None
    model, graph = program.model, program.model.graph
    # While the weights are inputs, the optimiser can neither fold nor merge their placeholder values.
    weights = [graph.initializers.pop(name) for name in call.state_dict() if name in graph.initializers]
    for weight in weights:
        weight.const_value = None
        graph.inputs.append(weight)
    onnxscript.optimizer.optimize(model)
    names = []
    for weight in weights:
        graph.inputs.remove(weight)
        if weight.uses():
            assert weight.name and weight.dtype and weight.shape
            weight.const_value = ir.ExternalTensor(
                "supplied-at-load", None, None, weight.dtype, shape=weight.shape.copy(), name=weight.name
            )
            graph.register_initializer(weight)
            names.append(weight.name)
    ClearMetadataAndDocStringPass()(model)  # The metadata holds stack traces, with local paths.
    return Graph(ir.to_proto(model).SerializeToString(), names)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--sizes", type=json.loads, help="config fields as JSON (default: the default model's)"
    )
    arguments = parser.parse_args()
    sizes = arguments.sizes or InkReaderConfig.from_pretrained(DEFAULT_READER).to_dict()
    export_graphs(Architecture.from_config(sizes)).save(arguments.folder)

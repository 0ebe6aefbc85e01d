"""Export a model's call as an ONNX graph with int8 matrix products and no weights."""

from collections.abc import Collection
from typing import Any

import onnx_ir as ir
import onnxscript.optimizer
import torch
from onnx_ir.passes.common import ClearMetadataAndDocStringPass
from onnxscript import opset23
from torch import Tensor, nn

from glyphwise.reading.graphs import CODES, SCALES, Graph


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


def use_int8(model: nn.Module, but: Collection[str] = ()) -> None:
    for name, module in list(model.named_modules()):
        if isinstance(module, nn.Linear) and name not in but:
            model.set_submodule(name, _Int8Linear(module))


def _rms_norm(x: Any, normalized_shape: list[int], weight: None = None, eps: float = 1e-6) -> Any:
    """The exporter's own translation builds a tensor of ones, as large as `x`, on every call."""
    ones: Any = opset23.Constant(value_floats=[1.0] * normalized_shape[-1])
    return opset23.RMSNormalization(x, ones, epsilon=eps)


def export_call(call: nn.Module, example: tuple[Any, ...], dynamic_shapes: tuple[Any, ...]) -> Graph:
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

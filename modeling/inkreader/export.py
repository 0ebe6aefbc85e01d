"""Export InkReader's two calls as ONNX graphs with int8 matrix products and no weights.

After a change to the model's code, or to the default model's size, renew the bundled graphs:

    python -m glyphwise.modeling.inkreader.export hub_configs/inkreader/graphs
"""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

import torch
from torch import Tensor
from torch.export import Dim

from glyphwise.hub_configs import DEFAULT_READER
from glyphwise.ink.cells import PATCH
from glyphwise.modeling.export import export_call, use_int8
from glyphwise.modeling.inkreader.configuration_inkreader import InkReaderConfig
from glyphwise.modeling.inkreader.modeling_inkreader import InkReaderForConditionalGeneration
from glyphwise.modeling.inkreader.steps import Encode, Step
from glyphwise.reading.architecture import HEAD_SIZE, Architecture
from glyphwise.reading.graphs import Graphs

_IN_FLOAT = ("encoder.stem.fine",)


def export_graphs(architecture: Architecture) -> Graphs:
    model = InkReaderForConditionalGeneration(InkReaderConfig(**asdict(architecture)))
    shapes = {name: list(weight.shape) for name, weight in model.named_parameters()}
    use_int8(model, but=_IN_FLOAT)

    def keys_and_values(length: int) -> list[Tensor]:
        shape = 1, architecture.hidden_size // HEAD_SIZE, length, HEAD_SIZE
        return [torch.zeros(shape) for _ in range(2 * architecture.decoder_layers)]

    cells, known, fed = Dim("cells"), Dim("known"), Dim("fed")
    memory, past = keys_and_values(11), keys_and_values(7)
    patches, positions = (
        torch.zeros(11, PATCH, PATCH, dtype=torch.uint8),
        torch.zeros(11, 2, dtype=torch.int64),
    )
    encode = export_call(Encode(model), (patches, positions), ({0: cells}, {0: cells}))
    step = export_call(
        Step(model),
        (torch.zeros(5, dtype=torch.int64), memory, past),
        ({0: fed}, [{2: cells}] * len(memory), [{2: known}] * len(past)),
    )
    return Graphs(architecture, shapes, encode, step)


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

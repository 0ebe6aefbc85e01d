"""Export the corrector's one call as an ONNX graph with int8 matrix products and no weights.

After a change to the model's code, or to the default model's size, renew the bundled graph:

    python -m glyphwise.modeling.corrector.export hub_configs/latex-corrector/graphs
"""

import argparse
import json
from pathlib import Path

import torch
from torch.export import Dim

from glyphwise.correcting.folder import DEFAULT_CORRECTOR, GRAPH_FILE, INDEX_FILE
from glyphwise.modeling.corrector.backends import Opine
from glyphwise.modeling.corrector.configuration_latex_bert import LatexBertConfig
from glyphwise.modeling.corrector.modeling_latex_bert import LatexBertForCorrection
from glyphwise.modeling.export import export_call, use_int8


def export_graph(config: LatexBertConfig, folder: Path) -> None:
    model = LatexBertForCorrection(config)
    shapes = {name: list(weight.shape) for name, weight in model.state_dict().items()}
    use_int8(model.layers)
    graph = export_call(Opine(model), (torch.zeros(9, dtype=torch.int64),), ({0: Dim("tokens")},))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / GRAPH_FILE).write_bytes(graph.model)
    (folder / INDEX_FILE).write_text(json.dumps({"shapes": shapes, "weights": graph.weights}) + "\n", "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    export_graph(LatexBertConfig.from_pretrained(DEFAULT_CORRECTOR), parser.parse_args().folder)

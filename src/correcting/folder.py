"""Open a corrector's folder on ONNX Runtime, without transformers."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from glyphwise.correcting.corrector import Corrector
from glyphwise.correcting.gates import Gates
from glyphwise.correcting.opinions import Backend, Critic
from glyphwise.hub_configs import DEFAULT_READER
from glyphwise.reading.architecture import check_format
from glyphwise.reading.folder import explained, load_vocabulary, load_weights
from glyphwise.reading.graphs import Graph
from glyphwise.reading.onnx_backend import Session, check_weights

MODEL_TYPE = "latex-bert"
DEFAULT_CORRECTOR = DEFAULT_READER.with_name("latex-corrector")
GRAPH_FILE, INDEX_FILE = "opine.onnx", "index.json"

_GRAPHS = DEFAULT_CORRECTOR / "graphs"


def is_corrector(folder: Path) -> bool:
    try:
        return json.loads((folder / "config.json").read_bytes())["model_type"] == MODEL_TYPE
    except (OSError, ValueError, LookupError, TypeError):  # Whoever opens the folder says what is wrong.
        return False


def onnx_backend(weights: Mapping[str, np.ndarray]) -> Backend | None:
    """Return None unless the model has the sizes of the bundled one, whose graph holds no weights."""
    index = json.loads((_GRAPHS / INDEX_FILE).read_bytes())
    if {name: list(weight.shape) for name, weight in weights.items()} != index["shapes"]:
        return None
    check_weights(weights, index["shapes"])
    session = Session(Graph((_GRAPHS / GRAPH_FILE).read_bytes(), index["weights"]), weights)
    return lambda ids: session(ids)[0]


def load_corrector(folder: Path = DEFAULT_CORRECTOR) -> Corrector | None:
    """Return None for a model of other sizes than the bundled one's, which needs torch."""
    with explained(folder):
        config = json.loads((folder / "config.json").read_bytes())
        if config["model_type"] != MODEL_TYPE:
            raise ValueError(f"its type is {config['model_type']}, and a corrector's is {MODEL_TYPE}")
        check_format(config["format_version"])
        gates = Gates(**config.get("gates") or {})
        backend = onnx_backend(load_weights(folder / "model.safetensors"))
        return Corrector(Critic(backend, load_vocabulary(folder)), gates) if backend else None

import numpy as np
import pytest

from glyphwise.ink.cells import inked_cells
from glyphwise.modeling.inkreader.steps import TorchBackend
from glyphwise.reading.architecture import Architecture
from glyphwise.reading.graphs import BUNDLED, Graphs, find_graphs
from glyphwise.reading.onnx_backend import OnnxBackend, quantize


def test_quantize():
    codes, scales = quantize(np.float32([[64, -32, 0.4], [0, 0, 0], [0.5, -0.25, 0.125]]))
    assert codes.T.tolist() == [[64, -32, 0], [0, 0, 0], [64, -32, 16]]
    assert scales[[0, 2]].tolist() == [1, 1 / 128]


def test_the_bundled_graphs_fit_the_default_and_hold_no_weights_or_paths(model):
    graphs = Graphs.load(BUNDLED)
    assert graphs.architecture == Architecture.from_config(model.config.to_dict())
    for graph in (graphs.encode, graphs.step):
        assert len(graph.model) < 200_000
        assert b".py" not in graph.model


@pytest.mark.parametrize("which", ["model", "tiny_model"])
def test_the_graphs_compute_what_the_model_does(which, request, picture, processor, examples, quadratic):
    """With `model` this checks that the bundled graphs are current, and with `tiny_model` the export."""
    model = request.getfixturevalue(which)
    weights = {name: weight.numpy() for name, weight in model.state_dict().items()}
    graphs = find_graphs(Architecture.from_config(model.config.to_dict()))
    ids = [1, *processor.tokenizer(examples[quadratic])["input_ids"]]
    outputs = []
    for backend in (TorchBackend(model), OnnxBackend(graphs, weights)):
        first, state = backend.step(backend.encode(inked_cells(np.asarray(picture))), 0, [*ids[:4], 99, 99])
        rest, _ = backend.step(state, 4, ids[4:-1])
        outputs.append(np.concatenate([first[:4], rest]))
    exact, rounded = outputs
    # Rounding to int8 leaves a few percent of the logits' spread; a wrong graph leaves about all of it.
    assert np.std(exact - rounded) < 0.06 * np.std(exact)

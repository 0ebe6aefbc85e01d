"""Grow a trained InkReader to a larger size without changing what it computes."""

import math
from dataclasses import astuple

import torch

from glyphwise.modeling.inkreader.configuration_inkreader import InkReaderConfig
from glyphwise.modeling.inkreader.modeling_inkreader import InkReaderForConditionalGeneration
from glyphwise.reading.architecture import Architecture

# Matrices whose rows or columns are several equal blocks, which grow separately: (row blocks, column blocks).
_BLOCKS = {"qkv": (3, 1), "kv": (2, 1), "coarse": (1, 9), "project": (1, 4)}
_WRITE_THE_STREAM = {"out", "down", "place", "embed"}
_READ_THE_STREAM = {"qkv", "kv", "query", "up", "head"}


@torch.no_grad()
def grow(
    model: InkReaderForConditionalGeneration, config: InkReaderConfig
) -> InkReaderForConditionalGeneration:
    """Return a model of `config`'s sizes that gives `model`'s logits, at the larger size's cost.

    The old weights fill a corner of each matrix, and the new units and layers add nothing to their sums.
    """
    pairs = zip(
        *(astuple(Architecture.from_config(one.to_dict())) for one in (model.config, config)), strict=True
    )
    if any(old > new for old, new in pairs) or config.vocab_size != model.config.vocab_size:
        raise ValueError("a model can only grow: keep its vocabulary, and make none of its sizes smaller")
    grown = InkReaderForConditionalGeneration(config).eval()
    # The new part of the residual stream is zero, so normalisation enlarges the old part by this much.
    gain = math.sqrt(config.hidden_size / model.config.hidden_size)
    weights = grown.state_dict()
    for name, old in model.state_dict().items():
        layer = name.split(".")[-2]
        new = weights[name]
        if old.ndim == 1:
            new[: len(old)] = old
            continue
        rows, columns = _BLOCKS.get(layer, (1, 1))
        old, new = (matrix.unflatten(1, (columns, -1)).unflatten(0, (rows, -1)) for matrix in (old, new))
        scale = gain if layer in _WRITE_THE_STREAM else 1 / gain if layer in _READ_THE_STREAM else 1.0
        (new if layer in {*_WRITE_THE_STREAM, "project"} else new[:, : old.shape[1]]).zero_()
        new[:, : old.shape[1], :, : old.shape[3]] = old * scale
    return grown

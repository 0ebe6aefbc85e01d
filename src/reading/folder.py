"""Open a model folder for reading, without transformers."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from safetensors import safe_open
from tokenizers import Tokenizer

from glyphwise.reading.architecture import Architecture, check_format
from glyphwise.reading.calibration import Calibration
from glyphwise.reading.graphs import find_graphs
from glyphwise.reading.onnx_backend import OnnxBackend
from glyphwise.reading.reader import Reader
from glyphwise.reading.search import Lexicon

_FILES = ("config.json", "model.safetensors", "processor_config.json", "tokenizer.json")


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    """While a model folder is opened, turn each fault in its files into a `ValueError` that names it."""
    if not folder.is_dir():
        raise ValueError(f"{folder}: there is no such model folder")
    if missing := [name for name in _FILES if not (folder / name).is_file()]:
        raise ValueError(
            f"{folder}: the model folder lacks {', '.join(missing)}; "
            "write it with `save_pretrained` of both the model and its processor"
        )
    try:
        yield
    except KeyError as error:
        raise ValueError(f"{folder}: the model's files lack {error}") from error
    except Exception as error:  # safetensors, tokenizers and transformers each raise types of their own.
        raise ValueError(f"{folder}: cannot open the model: {error}") from error


def load_reader(folder: Path) -> Reader:
    """Return a reader on the ONNX back end, with the weights that the folder holds now."""
    with explained(folder):
        config = json.loads((folder / "config.json").read_bytes())
        if config["model_type"] != "inkreader":
            raise ValueError(f"this is a {config['model_type']} model, not an InkReader")
        check_format(config["format_version"])
        processor = json.loads((folder / "processor_config.json").read_bytes())
        vocabulary = Tokenizer.from_buffer((folder / "tokenizer.json").read_bytes()).get_vocab()
        weights = _load_weights(folder / "model.safetensors")
        return Reader(
            OnnxBackend(find_graphs(Architecture.from_config(config)), weights),
            Lexicon.of(vocabulary, config["vocab_size"]),
            processor["image_processor"]["glyph_height"],
            Calibration(**config.get("calibration") or {}),
        )


def _load_weights(file: Path) -> Mapping[str, np.ndarray]:
    with safe_open(file, framework="np") as weights:
        names = weights.keys()
        if any(weights.get_slice(name).get_dtype() == "BF16" for name in names):
            import ml_dtypes  # noqa: F401  It teaches numpy bfloat16, but takes longer than all else here.
        return {name: weights.get_tensor(name) for name in names}

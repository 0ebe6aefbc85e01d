"""Open a model folder for reading, without transformers."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from safetensors import safe_open
from tokenizers import Tokenizer

from glyphwise.hub_configs import DEFAULT_READER, has_weights
from glyphwise.latex.vocabulary import END
from glyphwise.reading.architecture import Architecture, check_format
from glyphwise.reading.calibration import Calibration
from glyphwise.reading.graphs import find_graphs
from glyphwise.reading.ink_engine import InkEngine
from glyphwise.reading.onnx_backend import OnnxBackend
from glyphwise.reading.search import Lexicon

_FILES = ("config.json", "model.safetensors", "processor_config.json", "tokenizer.json")


def check_trained(folder: Path) -> None:
    """Refuse a folder that holds a config and no weights, with the command that trains it."""
    if (folder / "config.json").is_file() and not has_weights(folder):
        name = folder.name if folder.resolve().parent == DEFAULT_READER.resolve().parent else folder
        raise ValueError(
            f"{name} is a config without weights (it lacks model.safetensors); train it with: "
            f"glyphwise train --model {name} --data FOLDER --output FOLDER"
        )


def check_folder(folder: Path) -> None:
    if folder.is_file():
        raise ValueError(f"{folder}: this is a file; pass the model's folder, which holds config.json")
    if not folder.is_dir():
        raise ValueError(f"{folder}: there is no such model folder")
    check_trained(folder)
    if (folder / "checkpoints").is_dir() and not (folder / "config.json").exists():
        raise ValueError(f"{folder}: its training has not finished; repeat the `glyphwise train` command")
    if missing := [name for name in _FILES if not (folder / name).is_file()]:
        raise ValueError(
            f"{folder}: the model folder lacks {', '.join(missing)}; "
            "write it with `save_pretrained` of both the model and its processor"
        )


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    """While a model folder is opened, turn each fault in its files into a `ValueError` that names it."""
    check_folder(folder)
    try:
        yield
    except KeyError as error:
        raise ValueError(f"{folder}: the model's files lack {error}") from error
    except Exception as error:  # safetensors, tokenizers and transformers each raise types of their own.
        raise ValueError(f"{folder}: cannot open the model: {error}") from error


def why_torch_is_needed(folder: Path) -> str | None:
    """Return the reason why `load_reader` refuses a model folder, or None if there is none."""
    with explained(folder):
        if (kind := json.loads((folder / "config.json").read_bytes())["model_type"]) != "inkreader":
            return f"this is a {kind} model, not an InkReader"
        if (folder / "adapter_config.json").exists():
            return "the model has an adapter"
        return None if END in load_vocabulary(folder) else "the model's tokens are not the canonical ones"


def load_reader(folder: Path) -> InkEngine:
    """Return a reader on the ONNX back end, with the weights that the folder holds now."""
    if reason := why_torch_is_needed(folder):
        raise ValueError(f"{folder}: {reason}; open it with `pipeline()`")
    with explained(folder):
        config = json.loads((folder / "config.json").read_bytes())
        check_format(config["format_version"])
        processor = json.loads((folder / "processor_config.json").read_bytes())
        weights = load_weights(folder / "model.safetensors")
        return InkEngine(
            OnnxBackend(find_graphs(Architecture.from_config(config)), weights),
            Lexicon.of(load_vocabulary(folder), config["vocab_size"]),
            processor["image_processor"]["glyph_height"],
            calibration=Calibration(**config.get("calibration") or {}),
        )


def load_vocabulary(folder: Path) -> dict[str, int]:
    return Tokenizer.from_buffer((folder / "tokenizer.json").read_bytes()).get_vocab()


def load_weights(file: Path) -> Mapping[str, np.ndarray]:
    with safe_open(file, framework="np") as weights:
        names = weights.keys()
        if any(weights.get_slice(name).get_dtype() == "BF16" for name in names):
            import ml_dtypes  # noqa: F401  It teaches numpy bfloat16, but takes longer than all else here.
        return {name: weights.get_tensor(name) for name in names}

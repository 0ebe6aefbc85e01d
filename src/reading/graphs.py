"""Find the ONNX graphs of an architecture.

The graphs hold no weights: a session takes those from the model when it starts. So they cannot go stale
when a model is trained further, and every model of the default's size runs the ones in the wheel.
"""

import hashlib
import json
import subprocess
import sys
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from glyphwise.hub_configs import DEFAULT_READER
from glyphwise.reading.architecture import Architecture
from glyphwise.user_cache import cache_folder

BUNDLED = DEFAULT_READER / "graphs"
# A matrix in int8 stands in a graph as two tensors, named after it with these endings.
CODES, SCALES = ":codes", ":scales"


@dataclass(frozen=True)
class Graph:
    """A serialised ONNX model, and the names of the weights that it lacks."""

    model: bytes
    weights: list[str]


@dataclass(frozen=True)
class Graphs:
    architecture: Architecture
    shapes: dict[str, list[int]]  # Of the torch model's parameters, by name.
    encode: Graph
    step: Graph

    @classmethod
    def load(cls, folder: Path) -> Self:
        index = json.loads((folder / "index.json").read_bytes())
        parts = (Graph((folder / f"{name}.onnx").read_bytes(), index[name]) for name in ("encode", "step"))
        return cls(Architecture(**index["architecture"]), index["shapes"], *parts)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        index: dict[str, object] = {"architecture": asdict(self.architecture), "shapes": self.shapes}
        for name, graph in (("encode", self.encode), ("step", self.step)):
            (folder / f"{name}.onnx").write_bytes(graph.model)
            index[name] = graph.weights
        (folder / "index.json").write_text(json.dumps(index) + "\n", encoding="utf-8")


def find_graphs(architecture: Architecture) -> Graphs:
    """Return the bundled graphs if they fit, or else cached ones, which are exported the first time."""
    bundled = Graphs.load(BUNDLED)
    if bundled.architecture == architecture:
        return bundled
    # The bundled graphs change whenever the model's code does, so they stand for that code in the key.
    key = hashlib.sha256(repr(architecture).encode() + bundled.encode.model + bundled.step.model).hexdigest()
    folder = cache_folder("graphs") / key[:24]
    if not folder.is_dir():
        _export(architecture, folder)
    return Graphs.load(folder)


def _export(architecture: Architecture, folder: Path) -> None:
    """Export in another process, which keeps torch out of this one, and move the whole result into place."""
    print("glyphwise: exporting graphs for a new model size, which happens once", file=sys.stderr)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        partial = Path(scratch, "graphs")
        module = "glyphwise.modeling.inkreader.export"
        # -P keeps the working directory, which may hold anything, off the import path.
        command = [
            sys.executable,
            "-P",
            "-m",
            module,
            str(partial),
            "--sizes",
            json.dumps(asdict(architecture)),
        ]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
        if done.returncode:
            raise OSError(f"could not export ONNX graphs, so use the torch back end: {done.stderr[-2000:]}")
        try:
            partial.rename(folder)
        except OSError:
            if not folder.is_dir():  # Otherwise another process has just exported the same graphs.
                raise

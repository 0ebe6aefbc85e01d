"""`glyphwise read`: pictures to LaTeX, one result a line."""

import argparse
import json
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from glyphwise.ink.errors import PictureError
from glyphwise.ink.pictures import SUFFIXES, Picture
from glyphwise.reading.search import MAX_TOKENS
from glyphwise.scripts.console import Console, one_line
from glyphwise.scripts.options import add_reader_options, open_reader

MAX_STDIN_BYTES = 512 * 2**20
# A folder's files of these kinds are pictures to their owner, so they get an error and are not passed over.
_UNSUPPORTED = {".heic", ".heif", ".svg", ".jxl"}

Input = tuple[str, Picture | PictureError]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="a picture, a folder, or - for standard input"
    )
    parser.add_argument("--json", action="store_true", help="print file, latex and score, or file and error")
    add_reader_options(parser)


def run(arguments: argparse.Namespace) -> int:
    reader, console = open_reader(arguments), Console()
    inputs = [found for name in arguments.files for found in _expand(name)]
    is_named = len(arguments.files) > 1 or inputs[0][0] != arguments.files[0]
    results = reader.read_many((picture for _, picture in inputs), arguments.threads)
    status = 0
    for (name, _), result in console.track(zip(inputs, results, strict=True), len(inputs)):
        if isinstance(result, PictureError):
            status = 1
            console.problem(name, result)
            if arguments.json:
                console.result(json.dumps({"file": name, "error": str(result)}))
            continue
        if result.get("truncated"):
            status = 1
            console.problem(name, f"the reading was cut at the limit of {MAX_TOKENS} tokens")
        if arguments.json:
            console.result(json.dumps({"file": name, **result}))
        else:
            console.result(f"{one_line(name)}\t{result['latex']}" if is_named else result["latex"])
    return status


def _expand(name: str) -> list[Input]:
    if name == "-":
        return [(name, _standard_input())]
    if not os.path.isdir(name):  # noqa: PTH112  `Path` would take "" for the working directory.
        return [(name, name)]
    return list(_walk(name)) or [(name, PictureError("the folder holds no pictures"))]


def _standard_input() -> bytes | PictureError:
    if sys.stdin is None or sys.stdin.isatty():
        return PictureError("nothing is piped in")
    data = sys.stdin.buffer.read(MAX_STDIN_BYTES + 1)
    if len(data) > MAX_STDIN_BYTES:
        return PictureError(f"standard input is over the limit of {MAX_STDIN_BYTES >> 20} MiB")
    return data


def _walk(folder: str) -> Iterator[Input]:
    """Yield a folder's pictures and then its subfolders', leaving out hidden ones."""
    errors: list[OSError] = []
    visited: set[Path] = set()
    for parent, folders, files in os.walk(folder, onerror=errors.append, followlinks=True):
        if (real := Path(parent).resolve()) in visited:  # Links may form a loop.
            folders.clear()
            continue
        visited.add(real)
        folders[:] = _visible_in_order(folders)
        for file in _visible_in_order(files):
            if Path(file).suffix.lower() in SUFFIXES | _UNSUPPORTED:
                path = str(Path(parent, file))
                yield path, path
    yield from ((error.filename, PictureError(str(error.strerror).lower())) for error in errors)


def _visible_in_order(names: list[str]) -> list[str]:
    """Sort as a file manager does, with page2 before page10."""
    visible = sorted(name for name in names if not name.startswith("."))
    return sorted(visible, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.lower()))

"""Options that several commands share."""

import argparse
import warnings
from pathlib import Path

import cv2
from PIL import Image

from glyphwise.hub_configs import DEFAULT_READER
from glyphwise.reading.folder import load_reader
from glyphwise.reading.parallel import usable_cores
from glyphwise.reading.reader import Reader


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of at least 1")
    return int(text)


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        type=Path,
        default=DEFAULT_READER,
        metavar="FOLDER",
        help="a model (default: the bundled one)",
    )
    parser.add_argument(
        "--threads", type=positive, default=usable_cores(), metavar="N", help="cores to use (default: all)"
    )


def add_reader_options(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument(
        "--backend",
        choices=("onnx", "torch"),
        default="onnx",
        help="ONNX Runtime in int8 (the default), or the torch model, on a GPU if there is one",
    )


def open_reader(arguments: argparse.Namespace) -> Reader:
    cv2.setNumThreads(1)  # The cores already have a picture each.
    warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # Our own, lower limit reports these.
    if arguments.backend == "onnx":
        return load_reader(arguments.model)
    from glyphwise.scripts.pipelines import open_pipeline

    return open_pipeline(arguments.model, arguments.threads, backend="torch").reader("torch")

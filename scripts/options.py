"""Options that several commands share."""

import argparse
import warnings

import cv2
from PIL import Image

from glyphwise.hub_configs import DEFAULT_READER, find_model
from glyphwise.reading.folder import load_reader, why_torch_is_needed
from glyphwise.reading.parallel import usable_cores
from glyphwise.reading.reader import Reader
from glyphwise.reading.results import MAX_BEAM_WIDTH, VOTINGS


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of at least 1")
    return int(text)


def beam_width(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= MAX_BEAM_WIDTH:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 to {MAX_BEAM_WIDTH}")
    return int(text)


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        type=find_model,
        default=DEFAULT_READER,
        metavar="FOLDER",
        help="a model (default: the bundled one)",
    )
    add_threads_option(parser)


def add_threads_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--threads", type=positive, default=usable_cores(), metavar="N", help="cores to use (default: all)"
    )


def add_reader_options(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser)
    add_engine_options(parser)


def add_engine_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--backend",
        choices=("auto", "onnx", "torch"),
        default="auto",
        help="ONNX Runtime in int8 (the default for a lone InkReader), or torch, on a GPU if there is one",
    )
    parser.add_argument(
        "--beam-width",
        type=beam_width,
        metavar="N",
        help="search with N beams (default: greedy, or InkReader's own search)",
    )
    parser.add_argument(
        "--ensemble",
        type=find_model,
        action="append",
        default=[],
        metavar="FOLDER",
        help="a further model that votes with the first; may be repeated",
    )
    parser.add_argument(
        "--voting", choices=VOTINGS, help="average the probabilities (soft, the default), or count readings"
    )


def limit_image_libraries() -> None:
    cv2.setNumThreads(1)  # The cores already have a picture each.
    warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # Our own, lower limit reports these.


def open_reader(arguments: argparse.Namespace) -> Reader:
    """Return the fastest engine that fits the options. A bad folder is refused before torch is imported."""
    limit_image_libraries()
    if arguments.voting and not arguments.ensemble:
        raise ValueError("--voting needs a further model to vote with; add --ensemble FOLDER")
    reasons = [why_torch_is_needed(folder) for folder in (arguments.model, *arguments.ensemble)]
    if not (any(reasons) or arguments.ensemble or arguments.beam_width or arguments.backend == "torch"):
        return load_reader(arguments.model)
    from glyphwise.scripts.pipelines import open_pipeline

    options = {name: getattr(arguments, name) for name in ("backend", "beam_width", "ensemble", "voting")}
    # Options come second, so that a fault in them is not blamed on the model's files.
    return open_pipeline(arguments.model, arguments.threads, backend="torch").reader(**options)

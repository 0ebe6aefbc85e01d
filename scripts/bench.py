"""`glyphwise bench`: the pipeline's time beside a stand-in of PP-FormulaNet-S, taking turns in one run."""

import argparse
import json
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import glyphwise
from glyphwise.labels import Label, read_labels
from glyphwise.latex.canonical import canonical_tokens
from glyphwise.modeling.formula_recognition import FormulaRecognitionPipeline
from glyphwise.modeling.inkreader.configuration_inkreader import SIZES, InkReaderConfig
from glyphwise.modeling.inkreader.growth import grow
from glyphwise.modeling.stand_in import StandIn, export_stand_in
from glyphwise.reading.parallel import run_in_order
from glyphwise.scripts.console import Console
from glyphwise.scripts.options import add_model_options, positive
from glyphwise.scripts.pipelines import open_pipeline

EXAMPLES = Path(glyphwise.__file__).parent / "examples"
LENGTHS = ("short", "typical", "long")


@dataclass(frozen=True)
class Timing:
    """Median milliseconds a picture. Both sides write `tokens` tokens, on average over the pictures."""

    formula: str
    mode: str
    tokens: int
    glyphwise_ms: float
    stand_in_ms: float

    @property
    def ratio(self) -> float:
        return self.stand_in_ms / self.glyphwise_ms


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument("--size", choices=SIZES, help="first grow the model to this size; it reads the same")
    parser.add_argument(
        "--rounds", type=positive, default=7, metavar="N", help="turns for each side (default: 7)"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object a row")


def run(arguments: argparse.Namespace) -> int:
    console = Console()
    pipeline = open_pipeline(arguments.model, arguments.threads, device="cpu")
    name = type(pipeline.model).__name__.removesuffix("ForConditionalGeneration")
    if arguments.size:
        if not isinstance(pipeline.model.config, InkReaderConfig):
            raise ValueError(f"--size grows only an InkReader, and the model is a {name}")
        config = InkReaderConfig(vocab_size=pipeline.model.config.vocab_size, **SIZES[arguments.size])
        pipeline.model = grow(pipeline.model, config)
    if not arguments.json:
        millions = pipeline.model.num_parameters() / 1e6
        console.result(f"{name} ({millions:.1f}M parameters) through pipeline(), file to string, beside a")
        console.result(
            f"stand-in of PP-FormulaNet-S (random weights, model time only). Threads: {arguments.threads}."
        )
        console.result(
            f"\n{'formula':9}{'mode':8}{'tokens':>6}{'glyphwise ms':>14}{'stand-in ms':>13}{'ratio':>7}"
        )
    for row in _timings(pipeline, arguments.threads, arguments.rounds):
        text = f"{row.formula:9}{row.mode:8}{row.tokens:6}{row.glyphwise_ms:14.1f}{row.stand_in_ms:13.1f}"
        console.result(
            json.dumps(asdict(row) | {"ratio": row.ratio}) if arguments.json else f"{text}{row.ratio:7.1f}"
        )
    return 0


def _timings(pipeline: FormulaRecognitionPipeline, threads: int, rounds: int) -> Iterator[Timing]:
    graphs = export_stand_in()
    all_cores, one_core = StandIn(graphs, threads), StandIn(graphs, 1)

    def compare(name: str, labels: list[Label]) -> Iterator[Timing]:
        files = [label.picture for label in labels]
        # The stand-in writes as many tokens as the reading has, so one that stops early gains nothing.
        lengths = [len(canonical_tokens(pipeline(file)["latex"])) + 1 for file in files]
        tokens = round(statistics.mean(lengths))

        def peer_in_turn() -> list[object]:
            return [all_cores.write(length) for length in lengths]

        def peer_at_once() -> list[object]:
            return list(
                run_in_order((partial(one_core.write, length) for length in lengths * threads), threads)
            )

        ours, theirs = _take_turns(rounds, lambda: [pipeline(file) for file in files], peer_in_turn)
        yield Timing(name, "single", tokens, ours, theirs)
        ours, at_once = _take_turns(rounds, lambda: list(pipeline(files * 10 * threads)), peer_at_once)
        yield Timing(name, "bulk", tokens, ours, min(theirs, at_once))  # The peer takes its better way.

    examples = read_labels(EXAMPLES).rows
    for name in LENGTHS:
        yield from compare(name, [label for label in examples if label.picture.name.startswith(name)])


def _take_turns(rounds: int, *sides: Callable[[], list[object]]) -> list[float]:
    """Return each side's median milliseconds a result. A first round warms them up and does not count."""
    times: list[list[float]] = [[] for _ in sides]
    for _ in range(1 + rounds):
        for side, taken in zip(sides, times, strict=True):
            start = time.perf_counter()
            count = len(side())
            taken.append(1000 * (time.perf_counter() - start) / count)
    return [statistics.median(taken[1:]) for taken in times]

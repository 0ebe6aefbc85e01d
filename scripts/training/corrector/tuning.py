"""Tune a corrector's gates on labelled pictures, and store them in its config.

python -m glyphwise.scripts.training.corrector.tuning MODEL FOLDER... [--recognizer MODEL]...
"""

import argparse
import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path

from glyphwise.correcting.corrector import Corrector
from glyphwise.correcting.gates import GATES, Gates
from glyphwise.hub_configs import DEFAULT_READER, find_model
from glyphwise.reading.folder import load_reader
from glyphwise.scripts.correct import open_corrector
from glyphwise.scripts.replacing import replacing
from glyphwise.scripts.training.corrector.trials import Trial, labels_of, outcomes, readings_of, unbalanced

_STEPS = (1.0, 0.99, 0.98, 0.95, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2)
_LOOSEST = Gates(delimiter=_STEPS[-1], symbol=_STEPS[-1], weighed=_STEPS[-1])
# Right formulas are far commoner than the trials' damaged ones, and harm to them is worse than no help.
_HARM = 5


def tune(corrector: Corrector, labels: list[str], readings: list[Trial]) -> tuple[Gates, dict[str, int]]:
    """Return the best gates and each one's merit: formulas mended, less `_HARM` for each one spoilt.

    A label is spoilt by any change. Readings are tried with and without their token probabilities.
    """
    corrector = replace(corrector, critic=cache(corrector.critic))
    loosest = replace(corrector, gates=_LOOSEST)

    def at_stake(trials: Sequence[Trial]) -> list[Trial]:
        return [trial for trial in trials if loosest(trial.latex, trial.doubts)["changed"]]

    clean = at_stake([Trial(label, label) for label in labels])
    damaged = at_stake([trial for trial, _ in unbalanced(labels, seed=0)])
    bare, weighed = at_stake([trial._replace(doubts=None) for trial in readings]), at_stake(readings)

    def merit(gates: Gates, clean: list[Trial], *others: list[Trial]) -> int:
        tried = replace(corrector, gates=gates)
        counts = outcomes(tried, (trial for trials in others for trial in trials))
        return counts["mended"] - _HARM * (counts["broken"] + outcomes(tried, clean)["changed"])

    def best(gates: Gates, field: str, steps: Sequence[float], *trials: list[Trial]) -> Gates:
        """A tie goes to the earlier step, which is the more careful."""
        return max((replace(gates, **{field: step}) for step in steps), key=lambda one: merit(one, *trials))  # type: ignore[arg-type]

    gates = best(Gates(symbol=1), "delimiter", _STEPS, clean, damaged, bare)
    gates = best(gates, "symbol", _STEPS, clean, bare)
    gates = best(gates, "weighed", _STEPS, [], weighed)
    gates = best(gates.choose("bleu"), "bleu", (0.0, *_STEPS[::-1]), clean, damaged, bare, bare)
    merits = {gate: merit(gates.choose(gate), clean, damaged, bare, weighed) for gate in GATES}
    return gates.choose(max(GATES, key=merits.__getitem__)), merits


def tune_folder(
    model: Path, folders: Sequence[Path], recognizers: Sequence[Path], threads: int | None
) -> str:
    """Return a sentence about the result."""
    labels = [label for folder in folders for label in labels_of(folder)]
    readers = [replace(load_reader(recognizer), doubts=True) for recognizer in recognizers]
    readings = [
        trial for reader in readers for folder in folders for trial in readings_of(reader, folder, threads)
    ]
    gates, merits = tune(open_corrector(model), labels, readings)
    store_gates(model, gates)
    return (
        f"On {len(labels):,} labels and {len(readings):,} readings, the confidence gate has a merit of "
        f"{merits['confidence']:,} and the BLEU gate of {merits['bleu']:,}"
    )


def store_gates(model: Path, gates: Gates) -> None:
    config = json.loads((model / "config.json").read_bytes()) | {"gates": asdict(gates)}
    with replacing(model / "config.json") as draft:
        draft.write_text(json.dumps(config, indent=2, sort_keys=True) + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("model", type=find_model)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument(
        "--recognizer", type=find_model, action="append", help="an InkReader; may be repeated"
    )
    parser.add_argument("--threads", type=int)
    given = parser.parse_args()
    print(tune_folder(given.model, given.folders, given.recognizer or [DEFAULT_READER], given.threads))

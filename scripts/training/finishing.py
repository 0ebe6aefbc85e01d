"""Turn a run's best checkpoint into a whole model folder: calibrated, with its card and its log."""

import json
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from transformers.trainer import TRAINER_STATE_NAME

from glyphwise.ink.errors import PictureError
from glyphwise.latex.matching import edit_distance
from glyphwise.processing.data.sources import picture_of
from glyphwise.reading.calibration import Calibration
from glyphwise.scripts.calibrate import store_calibration
from glyphwise.scripts.console import Console
from glyphwise.scripts.pipelines import open_pipeline
from glyphwise.scripts.training.card import write_card
from glyphwise.scripts.training.examples import Examples
from glyphwise.scripts.training.folder import RunFolder
from glyphwise.scripts.training.progress import describe_validation
from glyphwise.scripts.training.recipe import RECIPE_FILE, Recipe, recipe_file
from glyphwise.scripts.training.recognition import RecognitionTrainer
from glyphwise.scripts.training.trainer import OPTIMIZER_FILE

_MOST_TO_CALIBRATE = 1000
# These name files of this machine, which a folder that is shared should not.
_LOCAL: Any = {
    **dict.fromkeys(["network", "prefix", "checkpoint", "teacher"], True),
    "data": {"train", "validation", "token_paths", "drawn", "sources"},
    "pretraining": {"text"},
    "correction": {"recognizers", "readings"},
}


def finish(trainer: RecognitionTrainer, base_weights: Any, examples: Examples, folder: RunFolder) -> int:
    """Return the exit status. An adapter gets its `base_weights`, and so outlives any change to its base."""
    state, recipe = trainer.state, trainer.recipe
    validations = {entry["step"]: entry for entry in state.log_history if "eval_score" in entry}
    assert state.best_global_step is not None
    best = validations[state.best_global_step]
    with folder.finishing() as draft:
        left_out = shutil.ignore_patterns(OPTIMIZER_FILE, TRAINER_STATE_NAME)
        shutil.copytree(folder.checkpoint(state.best_global_step), draft, ignore=left_out)
        if base_weights:
            trainer.model.get_base_model().save_pretrained(draft, state_dict=base_weights)
            _forget_base_path(draft / "adapter_config.json")
        write_records(draft, recipe, state.log_history)
        write_card(draft, recipe, trainer.pictures, len(examples.validation), best, trainer.terms)
        _calibrate(draft, examples, recipe.seed)
    print(f"wrote {folder.path}, from step {state.best_global_step:,}: {describe_validation(best)}")
    if 0 in validations and validations[0]["eval_score"] > best["eval_score"]:
        Console().problem(
            folder.path, "it reads worse than it did at the start; check the labels, or lower --lr"
        )
        return 1
    return 0


def write_records(draft: Path, recipe: Recipe, history: list[dict[str, float]]) -> None:
    """Write the model's own recipe, the settings of this run and its log."""
    if own_recipe := recipe_file(recipe.network):
        shutil.copyfile(own_recipe, draft / RECIPE_FILE)
    (draft / "training.json").write_text(recipe.model_dump_json(indent=2, exclude=_LOCAL), encoding="utf-8")
    log = "".join(json.dumps(entry) + "\n" for entry in history)
    (draft / "log.jsonl").write_text(log, encoding="utf-8")


def _forget_base_path(file: Path) -> None:
    settings = json.loads(file.read_bytes()) | {"base_model_name_or_path": None}
    file.write_text(json.dumps(settings, indent=2) + "\n", encoding="utf-8")


def _calibrate(model: Path, examples: Examples, seed: int) -> None:
    """Read as users will. With few pictures, the line stays near the one that the model started with."""
    reader = open_pipeline(model, torch.get_num_threads()).reader()
    rows = examples.validation.shuffle(seed, keep_in_memory=True)
    rows = rows.take(min(len(rows), _MOST_TO_CALIBRATE))
    readings = replace(reader, calibration=Calibration()).read_many(map(picture_of, rows))
    supports, right = [], []
    for reading, latex in zip(readings, rows["latex"], strict=True):
        if not isinstance(reading, PictureError):
            supports.append(reading["score"])
            right.append(edit_distance(reading["latex"], latex) == 0)
    try:
        store_calibration(model, Calibration.fit(supports, right, reader.calibration))
    except ValueError as error:
        print(f"the score is not calibrated: {error}")

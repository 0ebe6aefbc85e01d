"""Turn a run's best checkpoint into a whole model folder: calibrated, with its card and its log."""

import json
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import ModelCard, ModelCardData
from transformers.trainer import TRAINER_STATE_NAME

from glyphwise.hub_configs import find_model
from glyphwise.ink.errors import PictureError
from glyphwise.latex.matching import edit_distance
from glyphwise.processing.data.sources import picture_of
from glyphwise.reading.calibration import Calibration
from glyphwise.scripts.calibrate import store_calibration
from glyphwise.scripts.pipelines import open_pipeline
from glyphwise.scripts.training.examples import Examples
from glyphwise.scripts.training.folder import RunFolder
from glyphwise.scripts.training.progress import describe_validation
from glyphwise.scripts.training.recipe import RECIPE_FILE, Recipe, recipe_file
from glyphwise.scripts.training.trainer import OPTIMIZER_FILE, RecipeTrainer

_MOST_TO_CALIBRATE = 1000

_CARD = """---
{metadata}
---

# {name}

A formula reader for glyphwise: `{network}`, trained by `glyphwise train` ({mode}) on {training:,} pictures.

```python
import glyphwise
from transformers import pipeline

reader = pipeline("formula-recognition", model="{name}")
```

## Results

On the {validation:,} validation pictures, which also chose this checkpoint and calibrated its score,
greedy decoding gives {results}. `log.jsonl` has the whole run.

## Terms

The terms of the training pictures apply, and those of the models that it started or learnt from{terms}.
"""


def finish(trainer: RecipeTrainer, base_weights: Any, examples: Examples, folder: RunFolder) -> None:
    """With LoRA, `base_weights` are stored beside the adapter, which then outlives any change to its base."""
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
        if own_recipe := recipe_file(recipe.network):
            shutil.copyfile(own_recipe, draft / RECIPE_FILE)
        log = "".join(json.dumps(entry) + "\n" for entry in state.log_history)
        (draft / "log.jsonl").write_text(log, encoding="utf-8")
        (draft / "README.md").write_text(_card(recipe, examples, best), encoding="utf-8")
        _calibrate(draft, examples, recipe.seed)
    print(f"wrote {folder.path}, from step {state.best_global_step:,}: {describe_validation(best)}")
    if 0 in validations and validations[0]["eval_score"] > best["eval_score"]:
        print("That is worse than the model that it started from. Check the labels, or lower --lr.")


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


def _card(recipe: Recipe, examples: Examples, best: dict[str, float]) -> str:
    assert recipe.prefix is not None
    sources = (find_model(model) for model in (recipe.network, recipe.teacher) if model)
    cards = (model / "README.md" for model in sources if any(model.glob("*.safetensors")))
    licences = [
        *dict.fromkeys(filter(None, (ModelCard.load(card).data.license for card in cards if card.is_file())))
    ]
    metadata = ModelCardData(
        license=licences[0] if len(licences) == 1 else None,
        library_name="transformers",
        pipeline_tag="image-to-text",
        tags=["formula-recognition", "latex", "glyphwise"],
    )
    return _CARD.format(
        metadata=metadata.to_yaml(),
        name=recipe.prefix.resolve().name,
        network=recipe.network.resolve().name,
        mode=recipe.train_type + " with LoRA" * bool(recipe.lora),
        training=len(examples.training),
        validation=len(examples.validation),
        results=describe_validation(best),
        terms="".join(f": {licence}" for licence in licences),
    )

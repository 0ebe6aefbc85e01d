"""Turn a corrector's last step into a whole model folder: in half precision, tuned, with its card and log."""

from collections.abc import Mapping
from pathlib import Path

import torch

from glyphwise.hub_configs import find_model
from glyphwise.scripts.training.card import write_corrector_card
from glyphwise.scripts.training.corrector.recipe import CorrectorRecipe
from glyphwise.scripts.training.corrector.stages import EditingTrainer
from glyphwise.scripts.training.corrector.tuning import tune_folder
from glyphwise.scripts.training.finishing import write_records
from glyphwise.scripts.training.folder import RunFolder


def finish(
    trainer: EditingTrainer, recipe: CorrectorRecipe, folder: RunFolder, terms: Mapping[str, str]
) -> None:
    with folder.finishing() as draft:
        halves = {name: weight.half() for name, weight in trainer.model.state_dict().items()}
        trainer.model.save_pretrained(draft, state_dict=halves)  # The config still says to load them in full.
        trainer.processing_class.save_pretrained(draft)
        write_records(draft, recipe, trainer.state.log_history)
        tuning = "Its gates were not tuned, which takes --validation"
        if folders := list(map(Path, recipe.data.validation)):
            recognizers = list(map(find_model, recipe.correction.recognizers))
            tuning = tune_folder(draft, folders, recognizers, torch.get_num_threads())
        write_corrector_card(draft, recipe, f"Training ended with {trainer.last_loss()}. {tuning}.", terms)
    print(f"wrote {folder.path}, with {trainer.last_loss()}. {tuning}.")

"""The two stages on `Trainer`: name masked tokens, and then edit."""

from pathlib import Path
from typing import Any

from torch import Tensor, nn

from glyphwise.scripts.training.corrector.batches import Batches
from glyphwise.scripts.training.corrector.recipe import CorrectorRecipe
from glyphwise.scripts.training.trainer import RecipeTrainer


class EditingTrainer(RecipeTrainer):
    def __init__(self, model: nn.Module, recipe: CorrectorRecipe, folder: Path, batches: Batches) -> None:
        rows = range(recipe.max_steps * recipe.batch_size)
        super().__init__(model, recipe, folder, rows, data_collator=batches.for_editing)
        self.processing_class = batches.processor

    def token_loss(self, model: nn.Module, inputs: dict[str, Any]) -> Tensor:
        return model(**inputs).loss

    def last_loss(self) -> str:
        losses = [entry["loss"] for entry in self.state.log_history if "loss" in entry]
        return f"a loss of {(losses or [self.state.log_history[-1]['train_loss']])[-1]:.3f} a token"


class MaskingTrainer(EditingTrainer):
    """Only masked places have labels."""

    def __init__(self, model: nn.Module, recipe: CorrectorRecipe, folder: Path, batches: Batches) -> None:
        optimizer = recipe.optimizer.model_copy(update={"lr": recipe.correction.masking_lr})
        own = recipe.model_copy(update={"max_steps": recipe.correction.masking_steps, "optimizer": optimizer})
        super().__init__(model, own, folder, batches)
        self.data_collator = batches.for_masking

"""The settings that training a corrector adds to a recipe."""

from typing import Annotated, Self

from pydantic import BaseModel, Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from glyphwise.scripts.training.recipe import Names, Recipe, Share

# All others are about pictures, teachers or adapters.
_APPLYING = {
    "network", "from_scratch", "config", "data", "prefix", "checkpoint", "correction", "max_steps",
    "batch_size", "gradient_accumulation_steps", "optimizer", "scheduler", "max_grad_norm", "precision",
    "seed", "save_steps", "logging_steps", "num_workers", "compile", "report_to", "project_name", "exp_name",
    "data.train", "data.validation", "data.drawn", "data.sources",
}  # fmt: skip


class Correction(BaseModel):
    model_config = Recipe.model_config

    masking_steps: NonNegativeInt = 800
    masking_lr: PositiveFloat = 4e-3
    masked_share: Share = 0.25
    recognizers: Annotated[Names, Field(min_length=1)] = ["inkreader"]
    pictures: PositiveInt = 9000
    readings: Names = []
    real_share: Share = 0.06


class CorrectorRecipe(Recipe):
    """docs/correcting.md explains each key."""

    correction: Correction = Correction()
    max_steps: PositiveInt = 200

    @model_validator(mode="after")
    def _check_drawing(self) -> Self:
        """Takes the place of the recognizers' check of this name."""
        given = self.model_fields_set | {f"data.{key}" for key in self.data.model_fields_set}
        if idle := sorted(given - _APPLYING):
            raise ValueError(f"a corrector has no use for `{'`, `'.join(idle)}`; see docs/correcting.md")
        if not self.data.train:
            raise ValueError("nothing to learn from; name text files of formulas with --data")
        return self

"""Train InkReader on pictures that are drawn as it learns, packed several to a row."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from glyphwise.ink.cells import CELL, cut
from glyphwise.ink.errors import PictureError
from glyphwise.ink.preparation import Ink, find_ink
from glyphwise.latex.vocabulary import CHARACTERS
from glyphwise.modeling.formula_model import IGNORED
from glyphwise.processing.drawing.dice import Dice
from glyphwise.processing.drawing.scenes import scene
from glyphwise.processing.drawing.studio import Studio
from glyphwise.processing.packing import ROW_CELLS, ROW_TOKENS, Sample, pack, trays_of
from glyphwise.scripts.training.examples import Examples
from glyphwise.scripts.training.models import Recognizer
from glyphwise.scripts.training.recipe import Recipe
from glyphwise.scripts.training.recognition import RecognitionTrainer

_SIZE_DEVIATION = 0.15  # In octaves, around the glyph height at which the model reads.
# Some formulas are moved by up to so many rows and columns, so that far positions are learnt too.
_MOVED_SHARE, _FARTHEST = 0.3, (8, 40)
_SCENE_SHARE = 0.004


@dataclass(frozen=True)
class Packer:
    """Draws a batch of packed rows from the seed of its first one."""

    studio: Studio
    processor: Any

    def __call__(self, batch: Sequence[tuple[tuple[int, int], Any]]) -> dict[str, Tensor]:
        rows = pack(self._samples(batch[0][0]), len(batch))
        return {name: torch.from_numpy(array) for name, array in rows.items()}

    def _samples(self, seed: tuple[int, int]) -> Iterator[Sample]:
        tokenizer, random = self.processor.tokenizer, np.random.default_rng(seed)
        for number in count(1):
            height = self.processor.image_processor.glyph_height * 2 ** random.normal(0, _SIZE_DEVIATION)
            with suppress(PictureError):  # It has far more ink than a row holds, or is a scene without any.
                is_scene = random.random() < _SCENE_SHARE
                ink, tokens = (_scene if is_scene else self._formula)((*seed, number))
                cells = cut(ink.fitted(height), tuple(random.integers(CELL, size=2)))
                cells.positions[:] += random.integers(_FARTHEST) * (random.random() < _MOVED_SHARE)
                if 0 < len(cells) <= ROW_CELLS:
                    ids = tokenizer.convert_tokens_to_ids(tokens)
                    yield Sample(cells, [tokenizer.bos_token_id, *ids, tokenizer.eos_token_id])

    def _formula(self, seed: Sequence[int]) -> tuple[Ink, list[str]]:
        drawing = self.studio.draw(seed, longest=ROW_TOKENS - 1)
        return drawing.ink, drawing.tokens


def _scene(seed: Sequence[int]) -> tuple[Ink, list[str]]:
    """A picture of no formula gets a label that cannot be guessed, which teaches a low score."""
    dice = Dice(seed)
    if (ink := find_ink(scene(dice))) is None:
        raise PictureError("the scene is blank")
    return ink, [dice.choice(list(CHARACTERS))]


class DrawnTrainer(RecognitionTrainer):
    """The recipe's `batch_size` counts rows, of seven or eight pictures each."""

    def __init__(
        self, student: Recognizer, studio: Studio, examples: Examples, recipe: Recipe, folder: Path
    ) -> None:
        assert recipe.max_steps is not None
        rows: Any = range(recipe.max_steps * recipe.batch_size)
        super().__init__(student, None, Examples(rows, examples.validation), recipe, folder)
        self._packer = Packer(studio, student.processor)
        self._unlogged = torch.tensor(0, device=self.args.device)
        self.terms = studio.terms
        if recipe.compile:
            # The stem is slower when compiled.
            for layer in (*self.model.encoder.layers, *self.model.decoder.layers):
                layer.compile(dynamic=False)

    def get_train_dataloader(self) -> Any:
        for_validation, self.data_collator = self.data_collator, self._packer
        loader = super().get_train_dataloader()
        self.data_collator = for_validation
        return loader

    def token_loss(self, model: nn.Module, inputs: dict[str, Any]) -> Tensor:
        self._unlogged += (inputs["labels"] == self.model.config.eos_token_id).sum()
        losses = [model(**tray).loss * (tray["labels"] != IGNORED).sum() for tray in trays_of(inputs)]
        return torch.stack(losses).sum() / (inputs["labels"] != IGNORED).sum()

    def prediction_step(self, *args: Any, **kwargs: Any) -> Any:
        with torch.compiler.set_stance("force_eager"):  # Or every new shape would be compiled.
            return super().prediction_step(*args, **kwargs)

    def log(self, logs: dict[str, float], start_time: float | None = None) -> None:
        if "loss" in logs:
            logs["pictures"] = self.pictures + int(self.accelerator.reduce(self._unlogged))
            self._unlogged.zero_()
        super().log(logs, start_time)

    @property
    def pictures(self) -> int:
        counts = (entry["pictures"] for entry in reversed(self.state.log_history) if "pictures" in entry)
        return int(next(counts, 0))

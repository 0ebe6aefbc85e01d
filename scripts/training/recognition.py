"""Train a recognizer: its batches, teacher forcing, distillation and validation."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import EvalPrediction

from glyphwise.ink.errors import PictureError
from glyphwise.modeling.decoding.search import read_tokens
from glyphwise.modeling.formula_model import IGNORED
from glyphwise.processing.augmentation import Augmentations
from glyphwise.processing.data.sources import picture_of
from glyphwise.scores import contest_score, sentence_accuracy, word_error_rate
from glyphwise.scripts.training.batch_norm import SharedStatistics
from glyphwise.scripts.training.examples import Examples
from glyphwise.scripts.training.models import Recognizer
from glyphwise.scripts.training.recipe import Recipe
from glyphwise.scripts.training.schedules import forcing_ratio
from glyphwise.scripts.training.trainer import RecipeTrainer

_METRICS = {"sentence_accuracy": sentence_accuracy, "wer": word_error_rate, "score": contest_score}


@dataclass(frozen=True)
class Collator:
    """Training rows come with a seed, and are augmented. A teacher gets the same change at its own size."""

    processor: Any
    teacher_processor: Any
    augmentations: Augmentations

    def __call__(self, batch: Sequence[Any]) -> dict[str, Any]:
        if isinstance(batch[0], dict):
            return self._prepare(batch, None, None)
        seeds, rows = zip(*batch, strict=True)
        try:
            return self._prepare(rows, [*map(self.augmentations.draw, seeds)], self.teacher_processor)
        except PictureError:  # A change has taken a picture past InkReader's limit of ink.
            return self._prepare(rows, None, self.teacher_processor)

    def _prepare(self, rows: Sequence[Any], changes: Any, teacher_processor: Any) -> dict[str, Any]:
        pictures, formulas = [*map(picture_of, rows)], [row["latex"] for row in rows]
        seen = dict(self.processor(pictures, text=formulas, augment=changes, return_tensors="pt"))
        batch = {"labels": seen.pop("labels"), "student": seen}
        if teacher_processor is not None:
            batch["teacher"] = dict(teacher_processor(pictures, augment=changes, return_tensors="pt"))
        return batch


def divergence(student: Tensor, teacher: Tensor, temperature: float) -> Tensor:
    """Return T² KL(teacher ‖ student) per token, from logits `(tokens, vocabulary)`."""
    own, taught = (F.log_softmax(logits.float() / temperature, -1) for logits in (student, teacher))
    return temperature**2 * F.kl_div(own, taught, reduction="batchmean", log_target=True)


class RecognitionTrainer(RecipeTrainer):
    def __init__(
        self,
        student: Recognizer,
        teacher: Recognizer | None,
        examples: Examples,
        recipe: Recipe,
        folder: Path,
    ) -> None:
        super().__init__(
            student.model,
            recipe,
            folder,
            examples.training,
            eval_dataset=examples.validation,
            data_collator=Collator(student.processor, teacher and teacher.processor, recipe.augmentation),
            processing_class=student.processor,
            compute_metrics=_averages,
        )
        self._teacher = teacher.model.to(self.args.device).eval() if teacher else None
        self.terms = {"The training pictures": "Their owner's"}

    @property
    def pictures(self) -> int:
        """How many different ones the model learns from."""
        return self._row_count

    def _forcing_ratio(self, step: int) -> float:
        ratios = self.recipe.teacher_forcing_ratio
        return forcing_ratio(step, self.args.max_steps, ratios.tf_max, ratios.tf_min)

    def token_loss(self, model: nn.Module, inputs: dict[str, Any]) -> Tensor:
        labels, step = inputs["labels"], self.state.global_step
        if self.recipe.lora:  # An adapter holds no statistics, so the base model's must not move.
            for module in model.modules():
                if isinstance(module, nn.BatchNorm2d):
                    module.eval()
        with SharedStatistics() if self.args.world_size > 1 else nullcontext():
            seen = self._encode(inputs["student"])
        previous = self.model.prepare_decoder_input_ids_from_labels(labels)
        if np.random.default_rng([self.args.seed, step, 1]).random() >= self._forcing_ratio(step):
            previous = self._own_tokens(seen, previous[:, :1], labels.shape[1])
        outputs = model(**seen, decoder_input_ids=previous, labels=labels)
        if self._teacher is None:
            return outputs.loss
        with torch.no_grad(), self.accelerator.autocast():
            taught = self._teacher(**inputs["teacher"], decoder_input_ids=previous).logits
        settings, is_token = self.recipe.distillation, labels != IGNORED
        known = len(self.processing_class.tokenizer)  # An output layer may have spare rows.
        gap = divergence(
            outputs.logits[is_token][:, :known], taught[is_token][:, :known], settings.temperature
        )
        return settings.alpha * gap + (1 - settings.alpha) * outputs.loss

    def _encode(self, pictures: dict[str, Tensor]) -> dict[str, Any]:
        with self.accelerator.autocast():
            encoded = self.model.encoder(**pictures)
        return {"encoder_outputs": encoded, "attention_mask": pictures.get("attention_mask")}

    @torch.no_grad()
    def _own_tokens(self, seen: dict[str, Any], start: Tensor, length: int) -> Tensor:
        """No gradient passes through an argmax, so tokens can be chosen first and scored in one pass."""
        tokens, cache = [start], None
        while len(tokens) < length:
            outputs = self.model(**seen, decoder_input_ids=tokens[-1], cache=cache, use_cache=True)
            tokens.append(outputs.logits.argmax(-1))
            cache = outputs.cache
        return torch.cat(tokens, 1)

    @torch.no_grad()
    def prediction_step(self, model: nn.Module, inputs: dict[str, Any], *_: Any, **__: Any) -> Any:
        """Return each row's own figures, which add up to the same over any number of processes."""
        inputs, tokenizer = self._prepare_inputs(inputs), self.processing_class.tokenizer
        labels, is_token = inputs["labels"], inputs["labels"] != IGNORED
        with self.accelerator.autocast():
            logits = self.model(**inputs["student"], labels=labels).logits.float()
            readings = read_tokens(
                self.model, tokenizer, inputs["student"], max_length=self.recipe.max_sequence
            )
        truths = [tokenizer.convert_ids_to_tokens(row[row != IGNORED][:-1].tolist()) for row in labels]
        scores = [
            [metric([reading], [truth]) for metric in _METRICS.values()]
            for reading, truth in zip(readings, truths, strict=True)
        ]
        losses = F.cross_entropy(logits.transpose(1, 2), labels, reduction="none")
        sums = torch.stack([losses, logits.argmax(-1) == labels, is_token], -1).sum(1)
        return None, torch.tensor(scores, device=labels.device), sums

    def log(self, logs: dict[str, float], start_time: float | None = None) -> None:
        if "loss" in logs:
            logs["teacher_forcing_ratio"] = self._forcing_ratio(self.state.global_step - 1)
        super().log(logs, start_time)


def _averages(rows: EvalPrediction) -> dict[str, float]:
    loss, right, tokens = np.asarray(rows.label_ids, float).sum(0)
    scores = np.asarray(rows.predictions, float).mean(0)
    return {
        "loss": loss / tokens,
        "token_accuracy": right / tokens,
        **dict(zip(_METRICS, scores, strict=True)),
    }

"""What every training shares: the recipe's optimiser and rates, and checkpoints that resume exactly."""

import math
import shutil
import sys
from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.optim.lr_scheduler import LambdaLR
from transformers import (
    PrinterCallback,
    Trainer,
    TrainerCallback,
    TrainerControl,
    TrainerState,
    TrainingArguments,
)
from transformers.trainer import TRAINER_STATE_NAME

from glyphwise.modeling.formula_model import IGNORED
from glyphwise.scripts.replacing import replacing
from glyphwise.scripts.training.muon import Muon
from glyphwise.scripts.training.progress import Progress
from glyphwise.scripts.training.recipe import Recipe
from glyphwise.scripts.training.schedules import cosine_cycles, trapezoid, warm_up

OPTIMIZER_FILE = "optimizer.safetensors"

_SHAPES = {"CustomCosine": cosine_cycles, "Trapezoid": trapezoid, "Constant": warm_up}


class Draws(torch.utils.data.Dataset):
    """All the rows that a run sees, shuffled anew each epoch, as pairs of a seed and a row.

    Batches run on across the ends of epochs. None is short or padded with repeats, so each step gets the same
    rows and seeds, however many processes share it and wherever the run was resumed.
    """

    def __init__(self, rows: Sequence[Any], count: int, seed: int) -> None:
        self._rows, self._count, self._seed = rows, count, seed

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> tuple[tuple[int, int], Any]:
        epoch, place = divmod(index, len(self._rows))
        return (self._seed, index), self._rows[int(_order(len(self._rows), self._seed, epoch)[place])]


@lru_cache(1)
def _order(count: int, seed: int, epoch: int) -> np.ndarray:
    return np.random.default_rng([seed, epoch]).permutation(count)


class _Rhythm(TrainerCallback):
    def on_step_begin(self, args: TrainingArguments, state: TrainerState, *_: Any, **__: Any) -> None:
        """Seed dropout from the step, which leaves a checkpoint no random state to hold."""
        seeds = np.random.SeedSequence([args.seed, state.global_step, args.process_index])
        torch.manual_seed(seeds.generate_state(1).item())

    def on_step_end(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any
    ) -> None:
        """Any validated step may be the best, so it is saved. So is the running loss, by logging it."""
        control.should_save |= control.should_evaluate
        control.should_log |= control.should_save


class _Averaging(TrainerCallback):
    """Before the last step is validated, move its weights `share` of the way back to their start."""

    def __init__(self, model: nn.Module, share: float) -> None:
        self._starts = [(weight, weight.detach().clone()) for weight in model.parameters()]
        self._share = share

    def on_step_end(self, args: TrainingArguments, state: TrainerState, *_: Any, **__: Any) -> None:
        for weight, start in self._starts if state.global_step == state.max_steps else ():
            weight.detach().lerp_(start.to(weight.device), self._share)


class RecipeTrainer(Trainer):
    """A subclass supplies `token_loss`, and to validate, `prediction_step` and metrics with a `score`.

    Args:
        folder: Where checkpoints go.
        rows: The training rows. The collator gets them as `Draws` gives them.
    """

    model: Any
    optimizer: Any
    processing_class: Any
    has_unused_weights = False

    def __init__(
        self, model: nn.Module, recipe: Recipe, folder: Path, rows: Sequence[Any], **parts: Any
    ) -> None:
        self.recipe, self._row_count = recipe, len(rows)
        epoch_steps = math.ceil(len(rows) / recipe.batch_size)
        steps = recipe.max_steps or recipe.num_epochs * epoch_steps
        eval_steps = (recipe.eval_steps or epoch_steps) if "eval_dataset" in parts else None
        arguments = _arguments(recipe, folder, steps, eval_steps)
        arguments.ddp_find_unused_parameters = self.has_unused_weights
        super().__init__(
            model,
            arguments,
            train_dataset=Draws(rows, steps * recipe.batch_size, recipe.seed),
            callbacks=[_Rhythm(), Progress(show_bar=sys.stderr.isatty())],
            **parts,
        )
        self.remove_callback(PrinterCallback)
        if recipe.start_share:
            self.add_callback(_Averaging(model, recipe.start_share))
        self.model_accepts_loss_kwargs = True  # Has Trainer count the label tokens of each whole step.

    def token_loss(self, model: nn.Module, inputs: dict[str, Any]) -> Tensor:
        """Return the batch's loss per label token."""
        raise NotImplementedError

    def compute_loss(
        self,
        model: nn.Module,
        inputs: dict[str, Any],
        return_outputs: bool = False,
        num_items_in_batch: Any = None,
    ) -> Tensor:
        """Weigh every token of a step alike, whichever process or accumulated batch it is in."""
        share = (inputs["labels"] != IGNORED).sum() / num_items_in_batch
        return self.token_loss(model, inputs) * share * self.args.world_size  # Gradients will be averaged.

    def create_optimizer(self, model: Any = None) -> torch.optim.Optimizer:
        """Adam keeps each weight's state apart, so one with two groups is the same as one for each part."""
        settings = self.recipe.optimizer
        if self.recipe.train_type != "dual_opt" and settings.optimizer == "Muon":
            self.optimizer = Muon(self.model, settings.lr, settings.weight_decay)
            return self.optimizer
        if self.recipe.train_type == "dual_opt":
            name, rates = "Adam", {self.model.encoder: settings.enc_lr, self.model.decoder: settings.dec_lr}
        else:
            name, rates = settings.optimizer, {self.model: None}
        groups = [
            {
                "params": [weight for weight in part.parameters() if weight.requires_grad],
                "lr": rate or settings.lr,
            }
            for part, rate in rates.items()
        ]
        self.optimizer = getattr(torch.optim, name)(groups, weight_decay=settings.weight_decay, foreach=True)
        return self.optimizer

    def create_scheduler(self, num_training_steps: int, optimizer: Any = None) -> LambdaLR:
        settings, done = self.recipe.scheduler, self.state.global_step
        cycle_steps = min(
            settings.cycle_steps or num_training_steps, math.ceil(num_training_steps / settings.cycle)
        )
        shapes = [_SHAPES[settings.scheduler], warm_up]  # The second is for the decoder of `dual_opt`.

        def share(shape: Any, step: int) -> float:
            return shape(done + step, cycle_steps, settings.warmup_ratio)

        shares: Any = [partial(share, shape) for shape in shapes[: len(self.optimizer.param_groups)]]
        self.lr_scheduler = LambdaLR(self.optimizer, shares)
        return self.lr_scheduler

    def _clip_grad_norm(self, model: nn.Module) -> Tensor:
        """Clip each group by itself, and return the norm of all before clipping."""
        clip = partial(self.accelerator.clip_grad_norm_, max_norm=self.args.max_grad_norm)
        return torch.stack([clip(group["params"]) for group in self.optimizer.param_groups]).norm()

    def log(self, logs: dict[str, float], start_time: float | None = None) -> None:
        self.state.epoch = self.state.global_step * self.recipe.batch_size / self._row_count
        if not math.isfinite(logs.get("loss", 0)):
            raise ValueError(f"the loss is {logs['loss']} at step {self.state.global_step}; lower the rate")
        super().log(logs, start_time)

    def _determine_best_metric(self, metrics: dict[str, float], trial: Any) -> bool:
        """A tie goes to the later step, which a small validation set cannot tell to be better."""
        is_best = self.state.best_metric is None or metrics["eval_score"] >= self.state.best_metric
        if is_best:
            self.state.best_metric = metrics["eval_score"]
            self.state.best_global_step = self.state.global_step
        return is_best

    def _save_checkpoint(self, model: nn.Module, trial: Any) -> None:
        """Write a checkpoint whole or not at all, with no pickle in it. Then drop all but it and the best."""
        if self.args.should_save:
            folder = Path(str(self.args.output_dir))
            kept = [f"checkpoint-{step}" for step in (self.state.global_step, self.state.best_global_step)]
            with replacing(folder / kept[0]) as draft:
                self.model.save_pretrained(draft, save_embedding_layers=False)  # Or peft may ask the Hub.
                self.processing_class.save_pretrained(draft)
                moments = {
                    f"{index}.{name}": value.contiguous()
                    for index, values in self.optimizer.state_dict()["state"].items()
                    for name, value in values.items()
                }
                save_file(moments, draft / OPTIMIZER_FILE)
                self.state.save_to_json(str(draft / TRAINER_STATE_NAME))
            for checkpoint in folder.glob("checkpoint-*"):
                if checkpoint.name not in kept:
                    shutil.rmtree(checkpoint)
        self.accelerator.wait_for_everyone()

    def _load_optimizer_and_scheduler(self, checkpoint: Any) -> None:
        fresh = self.optimizer.state_dict() | {"state": {}}
        for key, value in load_file(Path(checkpoint, OPTIMIZER_FILE)).items():
            index, name = key.split(".")
            fresh["state"].setdefault(int(index), {})[name] = value
        self.optimizer.load_state_dict(fresh)

    def _load_rng_state(self, checkpoint: str | None) -> None:
        """Every step is seeded anew."""


def _arguments(recipe: Recipe, folder: Path, steps: int, eval_steps: int | None) -> TrainingArguments:
    has_accelerator = torch.accelerator.is_available()
    arguments = TrainingArguments(
        str(folder),
        max_steps=steps,
        gradient_accumulation_steps=recipe.gradient_accumulation_steps,
        max_grad_norm=recipe.max_grad_norm,
        seed=recipe.seed,
        bf16=recipe.precision == "bfloat16",
        use_cpu=not has_accelerator,
        train_sampling_strategy="sequential",
        remove_unused_columns=False,
        dataloader_num_workers=recipe.num_workers,
        dataloader_pin_memory=has_accelerator,
        ddp_broadcast_buffers=False,
        eval_strategy="steps" if eval_steps else "no",
        eval_steps=eval_steps,
        save_steps=recipe.save_steps,
        logging_steps=recipe.logging_steps,
        logging_nan_inf_filter=False,
        report_to=recipe.trackers,
        run_name=recipe.exp_name,
        disable_tqdm=True,
    )
    arguments._n_gpu = min(arguments.n_gpu, 1)  # Several GPUs get a process each, from `accelerate launch`.
    size = recipe.batch_size // (arguments.world_size * recipe.gradient_accumulation_steps)
    arguments.per_device_train_batch_size = arguments.per_device_eval_batch_size = size
    return arguments

"""A run's output folder, which holds its checkpoints while it runs and its model once it ends."""

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from transformers.trainer_utils import get_last_checkpoint

from glyphwise.scripts.replacing import replacing
from glyphwise.scripts.training.examples import Examples
from glyphwise.scripts.training.recipe import Recipe

_RUN_FILE = "run.json"
# These change nothing that is learnt, so they may differ when a run resumes.
_FREE = {
    "prefix", "checkpoint", "save_steps", "logging_steps", "num_workers",
    "report_to", "project_name", "exp_name",
}  # fmt: skip


class RunFolder:
    def __init__(self, recipe: Recipe) -> None:
        assert recipe.prefix is not None
        self.path, self.checkpoints, self._recipe = recipe.prefix, recipe.prefix / "checkpoints", recipe
        if (self.path / "config.json").exists():
            raise ValueError(f"{self.path}: already holds a model; choose another --output")
        is_ours = (self.checkpoints / _RUN_FILE).is_file()
        if not is_ours and self.path.exists() and any(self.path.iterdir()):
            raise ValueError(f"{self.path}: holds other files; choose a new or empty --output")
        newest = get_last_checkpoint(self.checkpoints) if is_ours else None
        self.resume_from = Path(newest) if newest else recipe.checkpoint
        if self.resume_from and not (self.resume_from.parent / _RUN_FILE).is_file():
            raise ValueError(
                f"{self.resume_from}: not a run's checkpoint, such as OUTPUT/checkpoints/checkpoint-500; "
                "to train a finished model further, give it as --model"
            )

    def check_resumable(self, examples: Examples) -> None:
        if self.resume_from:
            before, now = (
                json.loads((self.resume_from.parent / _RUN_FILE).read_bytes()),
                self._identity(examples),
            )
            if changed := [key for key in now if now[key] != before.get(key)]:
                raise ValueError(
                    f"{self.resume_from}: this run began with other {', '.join(changed)}; "
                    "repeat its command, or start anew with another --output"
                )

    def begin(self, examples: Examples) -> None:
        self.checkpoints.mkdir(parents=True, exist_ok=True)
        with replacing(self.checkpoints / _RUN_FILE) as draft:
            draft.write_text(json.dumps(self._identity(examples), indent=2), encoding="utf-8")

    def checkpoint(self, step: int) -> Path:
        """It lies with the run that was resumed, if nothing since has been better."""
        own = self.checkpoints / f"checkpoint-{step}"
        return (
            own
            if own.is_dir() or not self._recipe.checkpoint
            else self._recipe.checkpoint.with_name(own.name)
        )

    @contextmanager
    def finishing(self) -> Iterator[Path]:
        """Give a path for the model. The run can resume until `config.json` is moved, which goes last."""
        draft = self.checkpoints / "model"
        shutil.rmtree(draft, ignore_errors=True)
        yield draft
        for file in sorted(draft.iterdir(), key=lambda file: file.name == "config.json"):
            shutil.copymode(self.checkpoints / _RUN_FILE, file)  # safetensors leaves its files private.
            file.replace(self.path / file.name)
        shutil.rmtree(self.checkpoints)

    def _identity(self, examples: Examples) -> dict[str, Any]:
        labels = json.dumps([examples.training["latex"][:], examples.validation["latex"][:]])
        free: Any = dict.fromkeys(_FREE, True) | {
            "data": {"train", "validation"}
        }  # The labels stand for those.
        return self._recipe.model_dump(mode="json", exclude=free) | {
            "labels": hashlib.sha256(labels.encode()).hexdigest()
        }

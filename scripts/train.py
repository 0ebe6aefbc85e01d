"""`glyphwise train`: train or fine-tune a model. Also `accelerate launch -m glyphwise.scripts.train`."""

import argparse
import sys
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import yaml

from glyphwise.scripts import cli

# A recipe's key -> the flags that set it, what they take, and their help. The contest's have underscores.
_FLAGS = {
    "network": (
        "--model",
        "NAME",
        "a model folder, or a name such as lite-satrn or latex-corrector (default: inkreader)",
    ),
    "data.train": (
        "--data",
        "SOURCE",
        "labelled pictures: a folder, a table, Parquet or a Hub data set; for a corrector, text",
    ),
    "data.validation": (
        "--validation",
        "SOURCE",
        "pictures to validate on (default: a fifth of --data)",
    ),
    "data.drawn": ("--drawn", "FOLDER", "instead of --data, draw pictures from these formulas and strokes"),
    "data.fold": ("--fold", "N", "which fifth, from 0 to 4 (default: 0)"),
    "prefix": (
        "--output",
        "FOLDER",
        "a new folder for the model; repeat the command to resume a stopped run",
    ),
    "num_epochs": ("--epochs", "N", "passes over the data"),
    "batch_size": ("--batch-size --batch_size", "N", "pictures a step, over all processes together"),
    "optimizer.lr": ("--lr", "RATE", "the peak learning rate"),
    "train_type": ("--train-type --train_type", "MODE", "single_opt (the default), dual_opt or distillation"),
    "teacher": ("--teacher-ckpt --teacher_ckpt", "FOLDER", "the model to distil from, or inkreader"),
    "report_to": ("--report-to", "NAME", "also log to wandb, tensorboard or another of Trainer's trackers"),
    "project_name": ("--project-name --project_name", "NAME", "log to this Weights & Biases project"),
    "exp_name": ("--exp-name --exp_name", "NAME", "the run's name in the tracker"),
}
_REPEATABLE = ("data.train", "data.validation", "report_to")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = partial(parser.add_argument, default=argparse.SUPPRESS)
    for key, (flags, metavar, meaning) in _FLAGS.items():
        several: dict[str, Any] = {"action": "extend", "nargs": "+"} if key in _REPEATABLE else {}
        add(*flags.split(), dest=key, metavar=metavar, help=meaning, **several)
    add("--lora", action="store_true", help="train an adapter, and leave the model's own weights as they are")
    parser.add_argument(
        "--config-file", "--config_file", type=Path, metavar="YAML", help="a recipe; flags take precedence"
    )
    parser.add_argument(
        "--set",
        type=_setting,
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="any key of a recipe, as in augmentation.clahe=0.2",
    )
    parser.add_argument(
        "--check", action="store_true", help="report bad rows and new symbols, and do not train"
    )


def _setting(text: str) -> tuple[str, Any]:
    key, is_pair, value = text.partition("=")
    try:
        if is_pair:
            return key.strip(), yaml.safe_load(value)
    except yaml.YAMLError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not KEY=VALUE, with the value in YAML")


def run(arguments: argparse.Namespace) -> int:
    from glyphwise.correcting.folder import is_corrector
    from glyphwise.scripts.training.corrector.recipe import CorrectorRecipe
    from glyphwise.scripts.training.recipe import Recipe, load_recipe

    flags = [(key, value) for key, value in vars(arguments).items() if key in (*_FLAGS, "lora")]
    if "optimizer.lr" in arguments:  # It also replaces a file's rates for `dual_opt`.
        flags += [("optimizer.enc_lr", None), ("optimizer.dec_lr", None)]
    recipe = load_recipe(
        arguments.config_file,
        [*flags, *arguments.set],
        lambda model: CorrectorRecipe if is_corrector(model) else Recipe,
    )
    if not (recipe.data.train or recipe.data.drawn):
        raise ValueError("nothing to learn from; name labelled pictures with --data")
    if not (recipe.prefix or arguments.check):
        raise ValueError("name a new folder for the model with --output")
    task = import_module(
        f"glyphwise.scripts.training.{'corrector.' * isinstance(recipe, CorrectorRecipe)}run"
    )
    return task.check(recipe) if arguments.check else task.train(recipe)


if __name__ == "__main__":
    sys.exit(cli.main(["train", *sys.argv[1:]]))

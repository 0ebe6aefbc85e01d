"""A training run from its recipe to its model folder. Of several processes, the first speaks and writes."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

import torch
import transformers
from accelerate import PartialState
from transformers.integrations import get_available_reporting_integrations

from glyphwise.modeling.adapters import with_lora
from glyphwise.modeling.decoding.rules import common_rules, derive_rules
from glyphwise.processing.tokenization_latex import LatexTokenizer
from glyphwise.processing.tokenization_literal import read_token_files
from glyphwise.scripts.console import one_line
from glyphwise.scripts.training.examples import Checker, Examples
from glyphwise.scripts.training.finishing import finish
from glyphwise.scripts.training.folder import RunFolder
from glyphwise.scripts.training.models import Recognizer, check_vocabularies, open_student, open_teacher
from glyphwise.scripts.training.pretraining import pretrain_decoder
from glyphwise.scripts.training.recipe import Recipe
from glyphwise.scripts.training.recognition import RecognitionTrainer

_SYMBOLS_SHOWN = 20


def check(recipe: Recipe) -> int:
    return int(_Start(recipe).problem_count > 0)


def train(recipe: Recipe) -> int:
    folder, start = RunFolder(recipe), _Start(recipe)
    student, examples, processes = start.student, start.examples, start.processes
    folder.check_resumable(examples)
    processes.wait_for_everyone()  # All have seen the folder as it was.
    if processes.is_main_process:
        folder.begin(examples)
    if folder.resume_from:
        start.say(f"resuming from {folder.resume_from}")
    elif not student.is_trained:
        _give_a_head_start(student, recipe, folder, start.say)
    base_weights = student.model.state_dict() if recipe.lora else None
    if recipe.lora:
        student.model = with_lora(student.model, recipe.lora.rank, recipe.lora.alpha, start.has_new_symbols)
    if recipe.project_name:
        os.environ["WANDB_PROJECT"] = recipe.project_name
    trainer = _trainer(start, recipe, folder.checkpoints)
    trainer.args.eval_on_start = student.is_trained and not folder.resume_from
    trainer.train(str(folder.resume_from) if folder.resume_from else None)
    status = finish(trainer, base_weights, examples, folder) if processes.is_main_process else 0
    processes.destroy_process_group()
    return status


def open_processes(recipe: Recipe) -> PartialState:
    """Join the run's processes, check that the recipe suits them, and seed this one."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    processes = PartialState(cpu=not torch.accelerator.is_available())
    _check_machine(recipe, processes.num_processes)
    transformers.set_seed(recipe.seed)
    return processes


class _Start:
    """The models and rows, with all that is wrong or new in the rows reported."""

    def __init__(self, recipe: Recipe) -> None:
        self.processes = open_processes(recipe)
        self.teacher = open_teacher(recipe.teacher) if recipe.teacher else None
        self.student = open_student(recipe, self.teacher)
        _check_stages(recipe, self.student)
        self.has_new_symbols = self.student.add_symbols(read_token_files(recipe.data.token_paths))
        if self.teacher:
            check_vocabularies(self.student, self.teacher)
        checker = Checker(self.student, self.teacher, recipe)
        try:
            self.examples = checker.examples()
        finally:
            for problem in checker.problems if self.processes.is_main_process else []:
                print(one_line(f"glyphwise: {problem}"), file=sys.stderr)
        self.problem_count = len(checker.problems)
        training = "drawn" if recipe.data.drawn else f"{len(self.examples.training):,}"
        self.say(
            f"{training} pictures train and {len(self.examples.validation):,} validate"
            + f", in {self.processes.num_processes} processes" * (self.processes.num_processes > 1)
            + f"; {self.problem_count:,} problems are named above" * bool(self.problem_count)
        )
        self._fit_to(self.examples)

    def say(self, line: str) -> None:
        self.processes.print(one_line(line), flush=True)

    def _fit_to(self, examples: Examples) -> None:
        symbols, config = examples.new_symbols(self.student.processor.tokenizer), self.student.model.config
        self.has_new_symbols |= self.student.add_symbols(symbols)
        if len(symbols) > _SYMBOLS_SHOWN:
            self.say(f"{len(symbols):,} new symbols: {' '.join(symbols)}")
        else:  # Among so few there may well be a typing mistake.
            for symbol, origin in symbols.items():
                self.say(f"new symbol {symbol} ({origin})")
        if hasattr(config, "decoding_rules"):
            rules = derive_rules(examples.training["tokens"])
            is_trained = self.student.is_trained
            config.decoding_rules = common_rules([config.decoding_rules, rules]) if is_trained else rules


def _trainer(start: _Start, recipe: Recipe, folder: Path) -> RecognitionTrainer:
    if not (data := recipe.data).drawn:
        return RecognitionTrainer(start.student, start.teacher, start.examples, recipe, folder)
    from glyphwise.processing.drawing.studio import open_studio  # Numba is slow to import.
    from glyphwise.scripts.training.drawn import DrawnTrainer

    with start.processes.local_main_process_first():  # The others then find its cache.
        studio = open_studio(data.drawn, sources=data.sources, permissive_only=data.permissive_only)
    return DrawnTrainer(start.student, studio, start.examples, recipe, folder)


def _check_machine(recipe: Recipe, processes: int) -> None:
    if recipe.batch_size % (processes * recipe.gradient_accumulation_steps):
        raise ValueError(
            f"a batch_size of {recipe.batch_size} cannot be shared equally among {processes} "
            f"processes and {recipe.gradient_accumulation_steps} gradient_accumulation_steps"
        )
    for tracker in recipe.trackers:
        if tracker not in get_available_reporting_integrations():
            raise ValueError(f"no tracker named {tracker} is installed; for wandb, run: pip install wandb")


def _check_stages(recipe: Recipe, student: Recognizer) -> None:
    is_inkreader = student.model.config.model_type == "inkreader"
    if recipe.data.drawn and not (is_inkreader and isinstance(student.processor.tokenizer, LatexTokenizer)):
        raise ValueError(
            "--drawn is for InkReader; for another model, draw a folder with `glyphwise synthesize`"
        )
    if recipe.data.permissive_only and student.is_trained:
        raise ValueError("trained weights keep their terms, so `data.permissive_only` needs `from_scratch`")
    if recipe.start_share and (recipe.lora or not student.is_trained):
        raise ValueError("`start_share` averages with trained weights, and does not go with --lora")
    if recipe.lora and not student.is_trained:
        raise ValueError(f"--lora adapts trained weights, and {recipe.network.name} has none")
    if recipe.pretraining and (student.is_trained or not hasattr(student.model.decoder, "fill")):
        raise ValueError(
            "`pretraining` starts the decoder of a SATRN or SwinTRN config that has no weights yet"
        )


def _give_a_head_start(
    student: Recognizer, recipe: Recipe, folder: RunFolder, say: Callable[[str], None]
) -> None:
    if getattr(student.model.config, "pretrained_backbone", None):
        student.model.load_pretrained_backbone()
    if recipe.pretraining:
        first, last = pretrain_decoder(student, recipe, folder.checkpoints)
        say(f"masked pretraining took the decoder's loss from {first:.3f} to {last:.3f}")

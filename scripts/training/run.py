"""A training run from its recipe to its model folder. Of several processes, the first speaks and writes."""

import os
import sys
from collections.abc import Callable

import torch
import transformers
from accelerate import PartialState

from glyphwise.modeling.adapters import with_lora
from glyphwise.modeling.decoding.rules import common_rules, derive_rules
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
    return int(_Start(recipe).bad_rows > 0)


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
    trainer = RecognitionTrainer(student, start.teacher, examples, recipe, folder.checkpoints)
    trainer.args.eval_on_start = student.is_trained and not folder.resume_from
    trainer.train(str(folder.resume_from) if folder.resume_from else None)
    if processes.is_main_process:
        finish(trainer, base_weights, examples, folder)
    processes.destroy_process_group()
    return 0


class _Start:
    """The models and rows, with all that is wrong or new in the rows reported."""

    def __init__(self, recipe: Recipe) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.processes = PartialState(cpu=not torch.accelerator.is_available())
        transformers.set_seed(recipe.seed)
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
        self.bad_rows = len(checker.problems)
        self.say(
            f"{len(self.examples.training):,} pictures train and {len(self.examples.validation):,} validate"
            + f", in {self.processes.num_processes} processes" * (self.processes.num_processes > 1)
            + f"; {self.bad_rows:,} bad rows are left out" * bool(self.bad_rows)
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


def _check_stages(recipe: Recipe, student: Recognizer) -> None:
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

"""A corrector's run from its recipe to its model folder. Of several processes, the first writes."""

import os
import zlib
from collections.abc import Iterable
from pathlib import Path

import torch
from datasets import Dataset
from transformers.trainer_utils import get_last_checkpoint

from glyphwise.correcting.opinions import encode
from glyphwise.correcting.tokens import MAX_TOKENS, names_of
from glyphwise.hub_configs import find_model, has_weights
from glyphwise.labels import read_labels
from glyphwise.modeling.corrector.configuration_latex_bert import LatexBertConfig
from glyphwise.modeling.corrector.modeling_latex_bert import LatexBertForCorrection
from glyphwise.processing.processing_latex_bert import LatexBertProcessor
from glyphwise.reading.folder import explained, load_reader
from glyphwise.scripts.training.corrector.batches import Batches, Pair, Shelf, read_formulas
from glyphwise.scripts.training.corrector.damage import Damage
from glyphwise.scripts.training.corrector.finishing import finish
from glyphwise.scripts.training.corrector.mistakes import load_pairs, read_drawn, save_pairs
from glyphwise.scripts.training.corrector.recipe import CorrectorRecipe
from glyphwise.scripts.training.corrector.stages import EditingTrainer, MaskingTrainer
from glyphwise.scripts.training.examples import Examples
from glyphwise.scripts.training.folder import RunFolder
from glyphwise.scripts.training.models import change_settings
from glyphwise.scripts.training.run import open_processes

_DRAWN_FILE = "readings.jsonl"


def check(recipe: CorrectorRecipe) -> int:
    _Start(recipe)
    return 0


def train(recipe: CorrectorRecipe) -> int:
    folder, start = RunFolder(recipe), _Start(recipe)
    model, processes, settings = start.model, start.processes, recipe.correction
    folder.check_resumable(start.identity)
    processes.wait_for_everyone()  # All have seen the folder as it was.
    if processes.is_main_process:
        folder.begin(start.identity)
    with processes.main_process_first():  # The others then find its readings.
        readings, terms = start.readings(folder.checkpoints / _DRAWN_FILE)
    batches = Batches(
        start.processor,
        Damage(start.vocabulary, (pair for source in readings for pair in source)),
        Shelf([[(ids, ids) for ids in source] for source in start.texts]),
        Shelf(readings) if readings else None,
        settings.real_share,
        settings.masked_share,
    )
    if recipe.project_name:
        os.environ["WANDB_PROJECT"] = recipe.project_name
    for layer in model.layers if recipe.compile else ():
        layer.compile(dynamic=True)
    if folder.resume_from:
        processes.print(f"resuming from {folder.resume_from}")
    elif settings.masking_steps and not start.is_trained:
        masking = MaskingTrainer(model, recipe, folder.checkpoints / "masking", batches)
        masking.train(get_last_checkpoint(masking.args.output_dir))
        processes.print(f"masked modelling ended with {masking.last_loss()}", flush=True)
    trainer = EditingTrainer(model, recipe, folder.checkpoints, batches)
    trainer.train(str(folder.resume_from) if folder.resume_from else None)
    if processes.is_main_process:
        finish(trainer, recipe, folder, terms)
    processes.destroy_process_group()
    return 0


class _Start:
    """The model and the formulas. Whatever the run will need later is opened now, to fail early."""

    def __init__(self, recipe: CorrectorRecipe) -> None:
        self._recipe, self.processes = recipe, open_processes(recipe)
        self.is_trained = has_weights(recipe.network) and not recipe.from_scratch
        self.model = _open_model(recipe, self.is_trained)
        self.processor = LatexBertProcessor.from_pretrained(recipe.network)
        self.vocabulary = self.processor.tokenizer.get_vocab()
        self._engines = [load_reader(find_model(name)) for name in recipe.correction.recognizers]
        for source in recipe.data.validation:
            read_labels(Path(source))
        self.texts = [read_formulas(file, self.vocabulary) for file in _files(recipe.data.train)]
        self._brought = [self._encoded(file) for file in _files(recipe.correction.readings)]
        self.processes.print(
            f"{sum(map(len, self.texts)):,} formulas and {sum(map(len, self._brought)):,} readings train"
            + f", with {recipe.correction.pictures:,} readings of drawn pictures" * bool(recipe.data.drawn),
            flush=True,
        )
        self.identity = Examples(*map(_digests, (recipe.data.train, recipe.correction.readings)))

    def readings(self, drawn_file: Path) -> tuple[list[list[Pair]], dict[str, str]]:
        """Return each source of real readings, and the terms of the drawing's sources."""
        recipe = self._recipe
        if not recipe.data.drawn:
            return self._brought, {}
        from glyphwise.processing.drawing.studio import open_studio  # Numba is slow to import.

        studio = open_studio(recipe.data.drawn, sources=recipe.data.sources)
        if not drawn_file.is_file():
            save_pairs(read_drawn(studio, self._engines, recipe.correction.pictures, recipe.seed), drawn_file)
        return [*self._brought, self._encoded(drawn_file)], studio.terms

    def _encoded(self, file: Path) -> list[Pair]:
        names = ([names_of(latex) for latex in pair] for pair in load_pairs(file))
        fitting = [pair for pair in names if all(0 < len(each) <= MAX_TOKENS for each in pair)]
        if not fitting:
            raise ValueError(f"{file}: the file holds no reading of 1 to {MAX_TOKENS} tokens")
        return [(encode(shown, self.vocabulary), encode(truth, self.vocabulary)) for shown, truth in fitting]


def _open_model(recipe: CorrectorRecipe, is_trained: bool) -> LatexBertForCorrection:
    if not is_trained:
        config = LatexBertConfig.from_pretrained(recipe.network, gates=None)
        change_settings(config, recipe.config)
        return LatexBertForCorrection(config)
    if recipe.config:
        raise ValueError(
            "trained weights keep their sizes; leave out `config`, or add --set from_scratch=true"
        )
    with explained(recipe.network):
        return LatexBertForCorrection.from_pretrained(recipe.network, dtype=torch.float32)


def _files(sources: Iterable[str]) -> list[Path]:
    """A folder stands for its text files."""
    files = []
    for source in map(Path, sources):
        inside = (
            file for file in source.glob("[!.]*") if {".txt", ".jsonl"} & {*map(str.lower, file.suffixes)}
        )
        if not (found := [source] if source.is_file() else sorted(inside)):
            raise ValueError(f"{source}: expected a text file, or a folder of .txt files")
        files += found
    return files


def _digests(sources: Iterable[str]) -> Dataset:
    """These stand for the labels by which a resumed run knows its data."""
    return Dataset.from_dict({"latex": [zlib.crc32(file.read_bytes()) for file in _files(sources)]})

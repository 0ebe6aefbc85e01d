"""The model that a run starts from: a config or trained weights, fitted to the recipe and the labels."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from huggingface_hub.errors import StrictDataclassError
from transformers import AutoConfig, AutoModelForImageTextToText, AutoProcessor

from glyphwise.hub_configs import find_model, has_weights
from glyphwise.modeling.adapters import without_adapters
from glyphwise.processing.tokenization_latex import LatexTokenizer
from glyphwise.processing.tokenization_literal import LiteralTokenizer, read_token_files
from glyphwise.reading.folder import explained
from glyphwise.scripts.training.recipe import Recipe


@dataclass
class Recognizer:
    model: Any
    processor: Any
    is_trained: bool = True

    def add_symbols(self, symbols: Iterable[str]) -> bool:
        """Return whether any was new. The rows of the known ones stay as they are."""
        tokenizer = self.processor.tokenizer
        tokenizer.add_tokens(list(symbols))
        if grows := len(tokenizer) > self.model.config.vocab_size:
            self.model.resize_token_embeddings(len(tokenizer), mean_resizing=self.is_trained)
        return grows


def open_teacher(name: Path) -> Recognizer:
    folder = find_model(name)
    with explained(folder):
        return Recognizer(_load(folder), AutoProcessor.from_pretrained(folder))


def open_student(recipe: Recipe, teacher: Recognizer | None) -> Recognizer:
    folder, data = recipe.network, recipe.data
    config, processor = AutoConfig.from_pretrained(folder), AutoProcessor.from_pretrained(folder)
    is_trained = has_weights(folder) and not recipe.from_scratch
    size = recipe.input_size and recipe.input_size.model_dump()
    pictures = {
        "size": size,
        "num_channels": data.rgb,
        "do_crop": data.crop,
        "do_pad_square": data.pad_square,
    }
    pictures = {name: value for name, value in pictures.items() if value is not None}
    change_settings(processor.image_processor, pictures)
    change_settings(config, {"num_channels": data.rgb} if data.rgb else {})
    change_settings(config, {"image_size": size["height"]} if size and hasattr(config, "image_size") else {})
    change_settings(config, recipe.config)
    if is_trained:
        with explained(folder):
            student = Recognizer(_load(folder, config=config), processor)
    else:
        config.calibration = None
        if tokenizer := _first_tokenizer(recipe, teacher):
            processor.tokenizer, config.vocab_size = tokenizer, len(tokenizer)
            config.bos_token_id = config.decoder_start_token_id = tokenizer.bos_token_id
            config.eos_token_id, config.pad_token_id = tokenizer.eos_token_id, tokenizer.pad_token_id
        student = Recognizer(AutoModelForImageTextToText.from_config(config), processor, is_trained)
    if data.canonical and not isinstance(processor.tokenizer, LatexTokenizer):
        raise ValueError(
            "`data.canonical` cannot change the tokens that a trained model or a teacher has learnt"
        )
    return student


def check_vocabularies(student: Recognizer, teacher: Recognizer) -> None:
    if student.processor.tokenizer.get_vocab() != teacher.processor.tokenizer.get_vocab():
        raise ValueError(
            "the teacher has another vocabulary than the model; distil into a config without weights, "
            "which takes the teacher's, and leave out `data.token_paths` that the teacher lacks"
        )


def _first_tokenizer(recipe: Recipe, teacher: Recognizer | None) -> Any:
    if teacher:
        return teacher.processor.tokenizer
    if recipe.data.canonical:
        return LatexTokenizer.from_vocabulary()
    files = recipe.data.token_paths
    return LiteralTokenizer.from_vocabulary(read_token_files(files)) if files else None


def _load(folder: Path, **options: Any) -> Any:
    """An adapter in the folder is merged, so that training goes on from all that was learnt."""
    opened: Any = AutoModelForImageTextToText.from_pretrained(
        folder, dtype=torch.float32, output_loading_info=True, ignore_mismatched_sizes=True, **options
    )
    model, loaded = opened
    if odd := sorted(
        [*loaded["missing_keys"], *loaded["unexpected_keys"], *(one[0] for one in loaded["mismatched_keys"])]
    ):
        raise ValueError(
            f"its weights, such as {odd[0]}, do not fit the recipe's sizes; "
            "leave those as they are, or add --set from_scratch=true"
        )
    return without_adapters(model)


def change_settings(settings: Any, changes: dict[str, Any]) -> None:
    name = type(settings).__name__
    if unknown := [key for key in changes if not hasattr(settings, key)]:
        raise ValueError(f"the recipe sets {', '.join(unknown)}, which {name} does not have")
    try:
        for key, value in changes.items():
            setattr(settings, key, value)
        if hasattr(settings, "validate"):
            settings.validate()
    except StrictDataclassError as error:
        raise ValueError(f"the recipe does not suit {name}: {error.__cause__}") from error

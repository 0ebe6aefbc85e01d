"""The rows of a run: checked against the model, and split into those that train and those that validate."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from datasets import Dataset, concatenate_datasets

from glyphwise.ink.errors import PictureError
from glyphwise.latex.faults import check_canonical_label, check_label
from glyphwise.latex.parsing import LatexError
from glyphwise.processing.data.folds import stratified_folds
from glyphwise.processing.data.sources import Formulas, load_formulas, picture_of
from glyphwise.processing.image_processing_inkreader import InkReaderImageProcessor
from glyphwise.processing.tokenization_latex import LatexTokenizer
from glyphwise.reading.parallel import run_in_order, usable_cores
from glyphwise.scripts.training.models import Recognizer
from glyphwise.scripts.training.recipe import FOLDS, Recipe


@dataclass(frozen=True)
class Examples:
    """Both sets have the columns of `load_formulas`, and `tokens`."""

    training: Dataset
    validation: Dataset

    def new_symbols(self, tokenizer: Any) -> dict[str, str]:
        """Return where each unknown token first occurs. Their order is the same for every fold."""
        known, found = tokenizer.get_vocab(), dict[str, str]()
        for rows in (self.training, self.validation):
            for tokens, origin in zip(rows["tokens"], rows["origin"], strict=True):
                found |= {token: origin for token in tokens if token not in known and token not in found}
        return dict(sorted(found.items()))


class Checker:
    """Loads the rows that the models can learn from, and lists the others in `problems`."""

    def __init__(self, student: Recognizer, teacher: Recognizer | None, recipe: Recipe) -> None:
        self.problems: list[str] = []
        self._recipe, self._tokenizer = recipe, student.processor.tokenizer
        # Neither a teacher nor the drawing has any use for a new symbol.
        self._closed_vocabulary = (teacher or recipe.data.drawn) and self._tokenizer.get_vocab()
        self._closed_by = "teacher" if teacher else "drawing"
        # Any picture that opens can be resized, but not every one holds a formula's worth of ink.
        seers = (one.processor.image_processor for one in (student, teacher) if one)
        self._ink: Any = next((seer for seer in seers if isinstance(seer, InkReaderImageProcessor)), None)

    def examples(self) -> Examples:
        data = self._recipe.data
        if data.drawn:
            validation = self._load(data.validation, "validation")
            return Examples(validation.take(0), validation)
        rows = self._load(data.train, "training")
        if data.validation:
            validation = self._load(data.validation, "validation")
            learnt = set(map(_identity, rows))
            if shared := next((row["origin"] for row in validation if _identity(row) in learnt), None):
                raise ValueError(
                    f"{shared}: would both train and validate; name a split as SOURCE#validation"
                )
            return Examples(rows, validation)
        folds = np.array(rows["fold"][:])
        if (unplaced := np.flatnonzero(folds < 0)).size:
            rest = rows.select(unplaced)
            folds[unplaced] = stratified_folds(rest["tokens"][:], rest["aspect"][:], FOLDS, self._recipe.seed)
        is_held = folds == data.fold
        if is_held.all() or not is_held.any():
            raise ValueError(
                f"fold {data.fold} holds {is_held.sum()} of the {len(rows)} rows; "
                "add pictures, or name others with --validation"
            )
        return Examples(rows.select(np.flatnonzero(~is_held)), rows.select(np.flatnonzero(is_held)))

    def _load(self, sources: Sequence[str], purpose: str) -> Dataset:
        parts = [*map(_load_split, sources)]
        self.problems += [problem for part in parts for problem in part.problems]
        rows = concatenate_datasets([part.rows for part in parts])
        # A picture that is listed twice could land in two folds.
        rows = rows.select(sorted({_identity(row): at for at, row in enumerate(rows)}.values()))
        threads = usable_cores() if self._ink else 1
        checked = list(run_in_order((partial(self._tokens, row) for row in rows), threads))
        self.problems += [result for result in checked if isinstance(result, str)]
        if not (good := [at for at, result in enumerate(checked) if isinstance(result, list)]):
            raise ValueError(f"{', '.join(sources)}: there is no good row for the {purpose} set")
        rows = rows.add_column("tokens", [one if isinstance(one, list) else [] for one in checked])
        return rows.select(good)

    def _tokens(self, row: dict[str, Any]) -> list[str] | str:
        """Return the row's tokens, or what is wrong with it."""
        try:
            tokens = self._tokenizer.split_formula(row["latex"])
            if not 0 < len(tokens) < self._recipe.max_sequence:
                raise LatexError(
                    f"the formula has {len(tokens)} tokens, and `max_sequence` allows "
                    f"1 to {self._recipe.max_sequence - 1}"
                )
            check_label(row["latex"])
            if isinstance(self._tokenizer, LatexTokenizer):
                check_canonical_label(row["latex"], tokens)
            if self._closed_vocabulary and (unknown := sorted(set(tokens) - self._closed_vocabulary.keys())):
                raise LatexError(f"the {self._closed_by} has no token for {' '.join(unknown)}")
            if self._ink and not self._ink(picture_of(row))["attention_mask"].any():
                raise PictureError("the picture shows no formula")
        except (LatexError, PictureError) as error:
            return f"{row['origin']}: {error.__cause__ or error}"
        return tokens


def _identity(row: dict[str, Any]) -> bytes | Path:
    picture = picture_of(row)
    return hashlib.sha256(picture).digest() if isinstance(picture, bytes) else Path(picture).resolve()


def _load_split(source: str) -> Formulas:
    name, has_split, split = source.rpartition("#")
    if has_split and not Path(source).exists():
        return load_formulas(name, split=split)
    return load_formulas(source)

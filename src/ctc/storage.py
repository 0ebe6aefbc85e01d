"""A decoder as one safetensors file: its words and counts as arrays, and its settings as JSON."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from glyphwise.ctc.alphabet import BREAK, Alphabet, Columns
from glyphwise.ctc.language_model import LanguageModel
from glyphwise.ctc.prefix_tree import build_tree
from glyphwise.ctc.settings import Settings

FILE_NAME = "word_beam_search.safetensors"
FORMAT_VERSION = 1
_ARRAYS = {"spellings": np.int32, "counts": np.int64, "pairs": np.int64, "pair_counts": np.int64}


def save(folder: Path, settings: Settings, alphabet: Alphabet, model: LanguageModel) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    arrays = dict(
        zip(_ARRAYS, (model.tree.spellings, model.counts, model.pairs, model.pair_counts), strict=True)
    )
    header = {"format_version": FORMAT_VERSION, "settings": asdict(settings), "alphabet": asdict(alphabet)}
    # safetensors writes under a temporary name and then renames.
    save_file(arrays, folder / FILE_NAME, {key: json.dumps(value) for key, value in header.items()})


def load(folder: Path) -> tuple[Settings, Alphabet, LanguageModel]:
    file = folder / FILE_NAME
    if not file.is_file():
        raise FileNotFoundError(f"{folder}: it holds no {FILE_NAME}; pass a folder from `save_pretrained`")
    try:
        with safe_open(file, "np") as stored:
            header = {key: json.loads(value) for key, value in (stored.metadata() or {}).items()}
            if (version := header["format_version"]) > FORMAT_VERSION:
                raise ValueError(
                    f"its format version is {version}, above {FORMAT_VERSION}; upgrade glyphwise"
                )
            arrays = [stored.get_tensor(name).astype(kind, casting="safe") for name, kind in _ARRAYS.items()]
        columns = header["alphabet"].pop("columns")
        alphabet = Alphabet(**header["alphabet"], columns=columns and Columns(**columns))
        return Settings.checked(**header["settings"]), alphabet, _rebuild(alphabet, *arrays)
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"{file}: cannot open the decoder: {cause}") from error


def _rebuild(
    alphabet: Alphabet, spellings: np.ndarray, counts: np.ndarray, pairs: np.ndarray, pair_counts: np.ndarray
) -> LanguageModel:
    """The compiled loops check no index, so nothing from a file reaches them unchecked."""
    allowed = np.append(np.flatnonzero(alphabet.forms_words()), BREAK)
    if spellings.ndim != 1 or spellings[-1:].tolist() != [BREAK] or not np.isin(spellings, allowed).all():
        raise ValueError("its words are damaged")
    tree, words = build_tree(spellings, len(alphabet.chars))
    if not (
        len(tree)
        and np.array_equal(words, np.arange(len(tree)))
        and counts.shape == words.shape
        and pairs.shape == pair_counts.shape == (pairs.size,)
        and (np.diff(pairs, prepend=-1, append=len(tree) ** 2) > 0).all()
        and ((pairs >= 0) & (pairs < len(tree) ** 2) & (pair_counts > 0)).all()
        and (counts > 0).all()
    ):
        raise ValueError("its counts do not fit its words")
    return LanguageModel(tree, counts, pairs, pair_counts)

"""`glyphwise decode`: CTC matrices to text, and error rates if the truth is given."""

import argparse
import json
import math
import re
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from glyphwise.ctc.alphabet import letters
from glyphwise.ctc.error_rates import error_rates
from glyphwise.ctc.hypotheses import Hypothesis
from glyphwise.ctc.matrices import VALUES, Batch, best_path
from glyphwise.ctc.matrix_files import read_matrix
from glyphwise.ctc.settings import LM_TYPES, Settings
from glyphwise.ctc.word_beam_search import WordBeamSearch
from glyphwise.labels import read_lines
from glyphwise.scripts.console import Console, one_line
from glyphwise.scripts.options import add_threads_option, positive

_TEXTS = {
    "chars": "the model's characters in column order, without the blank",
    "word_chars": "those that form words (default: the letters and the apostrophe)",
    "corpus": "text that supplies the words and their counts",
    "dictionary": "the only words allowed (default: those of the corpus)",
}
_DEFAULTS = asdict(Settings())


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("matrices", nargs="+", type=Path, metavar="MATRIX", help="a .npy file, or a CSV with a row a frame")
    for name, meaning in _TEXTS.items():
        add(_flag(name), type=Path, metavar="FILE", help=meaning)
    add("--lm-type", metavar="MODE", help=f"{', '.join(LM_TYPES)} (default: {Settings.lm_type})")
    add("--lm-smoothing", type=float, metavar="K", help=f"add-k smoothing (default: {Settings.lm_smoothing})")
    add("--beam-width", type=positive, metavar="N", help=f"texts kept (default: {Settings.beam_width})")
    add("--decoder", type=Path, metavar="FOLDER", help="a saved decoder, in place of the options above")
    add("--values", choices=VALUES, default=VALUES[0], help="what the matrices hold (default: %(default)s)")
    add("--blank", type=int, metavar="COLUMN", help="the blank's column, from 0 (default: the last)")
    add("--batch-first", action="store_true", help="an array of three dimensions has lines before frames")
    add("--truth", nargs="+", type=Path, metavar="FILE", help="a true text for each line, for error rates")
    add("--n-best", type=positive, default=1, metavar="N", help="texts for each line, with --json")
    add("--json", action="store_true", help="print an object a line, with scores and the words' frames")
    add_threads_option(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.n_best > 1 and not arguments.json:
        raise ValueError("--n-best needs --json")
    truths = [line for file in arguments.truth or () for line in _read_text(file).split("\n")]
    console = Console()
    try:
        decoder = _open_decoder(arguments)
        # An empty batch, so that a bad option is reported once and not for each file.
        width = decoder.alphabet.find_columns(None).widths[-1]
        _decode(decoder, np.empty((0, 0, width)), arguments)
    except ValueError as error:
        raise ValueError(_with_flags(error)) from error
    texts: list[tuple[str, str]] = []
    status = 0
    for file in arguments.matrices:
        for line, outcome in enumerate(outcomes := _decode_file(decoder, file, arguments)):
            name = f"{file}[{line}]" if len(outcomes) > 1 else str(file)
            if isinstance(outcome, str):
                console.problem(name, outcome)
                texts.append(("", ""))
                status = 1
                continue
            best, plain = outcome
            texts.append((best[0].text, plain))
            if best[0].score == -math.inf:
                console.problem(
                    name, "every text of the dictionary has probability 0; are the numbers rounded?"
                )
                status = 1
            if arguments.json:
                console.result(
                    json.dumps({"file": str(file), "line": line, "best": list(map(_record, best))})
                )
            else:
                is_alone = len(outcomes) == len(arguments.matrices) == 1
                console.result(f"{one_line(name)}\t" * (not is_alone) + one_line(best[0].text))
    if arguments.truth:
        _report(texts, truths, console, arguments.json)
    return status


def _open_decoder(arguments: argparse.Namespace) -> WordBeamSearch:
    given = {name: value for name in (*_TEXTS, *_DEFAULTS) if (value := getattr(arguments, name)) is not None}
    if arguments.decoder:
        if given:
            raise ValueError(
                f"--decoder has its own texts and settings; leave out {_flag(next(iter(given)))}"
            )
        return WordBeamSearch.from_pretrained(arguments.decoder)
    if not (arguments.chars and (arguments.corpus or arguments.dictionary)):
        raise ValueError("pass --chars with --corpus or --dictionary, or else --decoder")
    given |= {name: _read_text(given[name]) for name in _TEXTS if name in given}
    return WordBeamSearch(**{**_DEFAULTS, "corpus": "", "word_chars": letters(given["chars"]), **given})


def _decode_file(
    decoder: WordBeamSearch, file: Path, arguments: argparse.Namespace
) -> list[tuple[list[Hypothesis], str] | str]:
    """Return for each line what `_decode` does, or else the cause of its failure."""
    try:
        matrix = read_matrix(file, arguments.batch_first)
        Batch(matrix, decoder.alphabet.find_columns(arguments.blank), arguments.values, None, False)
    except OSError as error:
        return [str(error.strerror)]
    except ValueError as error:
        return [_with_flags(error).removeprefix(f"{file}: ")]
    try:
        return list(_decode(decoder, matrix, arguments))
    except ValueError:
        return [_decode_alone(decoder, matrix[:, [line]], arguments) for line in range(matrix.shape[1])]


def _decode_alone(
    decoder: WordBeamSearch, matrix: np.ndarray, arguments: argparse.Namespace
) -> tuple[list[Hypothesis], str] | str:
    try:
        return _decode(decoder, matrix, arguments)[0]
    except ValueError as error:
        return _with_flags(error).removeprefix("the matrix, line 0, ")


def _decode(
    decoder: WordBeamSearch, matrix: np.ndarray, arguments: argparse.Namespace
) -> list[tuple[list[Hypothesis], str]]:
    """Return each line's best texts, and the text of its best path if there is a truth to compare it with."""
    options = {name: getattr(arguments, name) for name in ("values", "blank", "n_best", "threads")}
    found, alphabet = decoder.decode(matrix, **options), decoder.alphabet
    batch = Batch(matrix, alphabet.find_columns(arguments.blank), arguments.values, None, False)
    return [
        (best, alphabet.spell(best_path(batch.probabilities(line))) if arguments.truth else "")
        for line, best in enumerate(found)
    ]


def _report(texts: list[tuple[str, str]], truths: list[str], console: Console, as_json: bool) -> None:
    if len(truths) != len(texts):
        truths = [truth for truth in truths if truth.strip()]
    if len(truths) != len(texts):
        raise ValueError(f"--truth holds {len(truths)} texts, but the matrices hold {len(texts)} lines")
    searched, plain = zip(*texts, strict=True) if texts else ((), ())
    rates = {"word_beam_search": error_rates(searched, truths), "best_path": error_rates(plain, truths)}
    if as_json:
        console.result(json.dumps(rates))
        return
    for name, rate in rates.items():
        console.result(f"{name.replace('_', ' '):18}CER {rate['cer']:.2%}  WER {rate['wer']:.2%}")


def _record(hypothesis: Hypothesis) -> dict[str, Any]:
    # JSON has no infinity.
    fields = {key: None if value == -math.inf else value for key, value in vars(hypothesis).items()}
    return {**fields, "words": [word._asdict() for word in hypothesis.words]}


def _read_text(file: Path) -> str:
    """Remove only the line ends that editors add: a space may be one of the characters."""
    return "\n".join(read_lines(file)).rstrip("\n")


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _with_flags(error: ValueError) -> str:
    """Reword an error of the Python interface for the command line."""
    message = re.sub(r"; if that is padding.*| in `decode`", "", str(error)).replace("`mat`", "the matrix")
    names = "|".join([*_TEXTS, *_DEFAULTS, "values", "blank", "n_best"])
    return re.sub(f"`({names})`", lambda name: _flag(name[1]), message)

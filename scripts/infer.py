"""`glyphwise infer`: the 2021 contest winner's inference command, from input.txt to output.csv."""

import argparse
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from glyphwise.hub_configs import find_model
from glyphwise.ink.errors import PictureError
from glyphwise.labels import find_picture, read_lines
from glyphwise.latex.lexing import split_literally
from glyphwise.latex.writing import write_latex
from glyphwise.reading.folder import check_folder
from glyphwise.reading.results import VOTINGS
from glyphwise.scripts.console import Console
from glyphwise.scripts.options import add_threads_option, beam_width, limit_image_libraries, positive
from glyphwise.scripts.replacing import replacing

_SWITCH = dict.fromkeys(["true", "1", "yes", "on"], True) | dict.fromkeys(["false", "0", "no", "off"], False)
# A file's name, perhaps in quotes and before the further columns of a table that has no tabs.
_NAME = re.compile(r'"?(.+?\.[a-zA-Z]\w{1,4})"?\s*(?:[,;|].*)?')
_FENCE = re.compile(r"\\(?:left|right)\\?\W|\\(?:begin|end)\{\w+\}")  # One token each, in the contest.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    def add(name: str, meaning: str, **settings: Any) -> None:
        spellings = dict.fromkeys([f"--{name}", f"--{name.replace('_', '-')}"])
        parser.add_argument(
            *spellings, help=meaning + " (default: %(default)s)" * ("default" in settings), **settings
        )

    folders = {"nargs": "+", "action": "extend", "type": find_model, "metavar": "FOLDER"}
    count = {"type": positive, "metavar": "N"}
    add("inference_type", "one model or several", choices=("single", "ensemble"), default="single")
    add("checkpoint", "model folders", required=True, **folders)
    add(
        "file_path", "lists the pictures of images/ beside it", type=Path, default="input.txt", metavar="FILE"
    )
    add("output_dir", "receives output.csv", type=Path, default="./result/", metavar="FOLDER")
    add("max_sequence", "the most tokens of a formula, with its end", default=230, **count)
    add("batch_size", "pictures decoded together", default=32, **count)
    add("decode_type", "the search", choices=("greedy", "beam"), default="greedy")
    add("beam_width", "beams of a beam search", type=beam_width, default=3, metavar="N")
    add(
        "decoding_manager",
        "bar impossible tokens",
        type=_switch,
        nargs="?",
        const=True,
        default=True,
        metavar="BOOL",
    )
    add("tokens_path", "token lists that the vocabulary must match", nargs="+", type=Path, metavar="FILE")
    add("max_cache", "batches of an ensemble's encoder output kept on disk", default=50, **count)
    add("voting", "how an ensemble decides", choices=VOTINGS, default="soft")
    add_threads_option(parser)


def _switch(text: str) -> bool:
    if text.lower() not in _SWITCH:
        raise argparse.ArgumentTypeError(f"{text!r} is neither True nor False")
    return _SWITCH[text.lower()]


def run(arguments: argparse.Namespace) -> int:
    if arguments.inference_type == "single" and len(arguments.checkpoint) > 1:
        raise ValueError(
            f"--inference_type single takes one --checkpoint, not {len(arguments.checkpoint)}; "
            "pass --inference_type ensemble to let them vote"
        )
    rows, console, status = _read_input(arguments.file_path), Console(), 0
    for folder in arguments.checkpoint:
        check_folder(folder)  # Before the seconds that importing torch takes.
    limit_image_libraries()
    engine = _open_engine(arguments)
    arguments.output_dir.mkdir(parents=True, exist_ok=True)
    outcomes = engine.transcribe_many(picture for _, _, picture in rows)
    with (
        replacing(arguments.output_dir / "output.csv") as draft,
        draft.open("w", encoding="utf-8", newline="\n") as output,
    ):
        for (line, name, _), outcome in console.track(zip(rows, outcomes, strict=True), len(rows)):
            item, tokens = f"{arguments.file_path}, line {line}: {name}", ()
            if isinstance(outcome, PictureError):
                console.problem(item, outcome)
                status = 1
            else:
                tokens = outcome[0].tokens
                if not outcome[0].finished:
                    console.problem(item, f"the reading was cut at --max_sequence {arguments.max_sequence}")
            output.write(f"{name}\t{_spaced(tokens, engine)}\n")
    return status


def _read_input(file: Path) -> list[tuple[int, str, Path | PictureError]]:
    """Return each row's line, name and picture, leaving out titles, a header and empty rows."""
    if not file.is_file():
        raise ValueError(f"{file}: there is no such file; --file_path names the list of pictures")
    images = next((sub for sub in file.parent.iterdir() if sub.name.lower() == "images"), file.parent)

    def find(name: str) -> Path | None:
        return next(filter(os.path.isfile, [find_picture(name, [images, file.parent])]), None)

    rows: list[tuple[int, str, Path | PictureError]] = []
    for number, line in enumerate(read_lines(file), 1):
        name = line.partition("\t")[0].strip()
        if not find(name) and (named := _NAME.fullmatch(name)):
            name = named[1]
        elif not find(name) and not (rows and line.strip(' \t,;|"')):
            continue
        missing = f"there is no such file in {images}" if name else "the first column holds no file name"
        rows.append((number, name, find(name) or PictureError(missing)))
    if not rows:
        raise ValueError(f"{file}: no line begins with a picture's file name")
    return rows


def _open_engine(arguments: argparse.Namespace) -> Any:
    from glyphwise.modeling.decoding.batch_engine import BatchEngine
    from glyphwise.modeling.decoding.search import check_search
    from glyphwise.scripts.pipelines import open_ensemble

    width = arguments.beam_width if arguments.decode_type == "beam" else 1
    check_search(width, arguments.max_sequence)
    ensemble = open_ensemble(arguments.checkpoint, arguments.threads, arguments.max_cache)
    if arguments.tokens_path:
        _check_tokens(arguments.tokens_path, ensemble.tokenizer)
    manager = ensemble.manager() if arguments.decoding_manager else None
    return BatchEngine(
        ensemble, manager, arguments.voting, width, arguments.batch_size, arguments.max_sequence
    )


def _check_tokens(files: Sequence[Path], tokenizer: Any) -> None:
    from glyphwise.modeling.decoding.ensemble import some_of
    from glyphwise.processing.tokenization_literal import read_token_files

    listed, known = (
        set(tokens) - set(tokenizer.all_special_tokens)
        for tokens in (read_token_files(files), tokenizer.get_vocab())
    )
    lacks = {"the model": listed - known, "the list": known - listed}
    if causes := [f"{side} lacks {some_of(sorted(tokens))}" for side, tokens in lacks.items() if tokens]:
        raise ValueError(
            f"{', '.join(map(str, files))}: these are not the model's tokens: {', and '.join(causes)}; "
            "leave out --tokens_path to use the model's own"
        )


def _spaced(tokens: Sequence[str], engine: Any) -> str:
    special = engine.ensemble.tokenizer.all_special_tokens  # Only the manager keeps them out.
    tokens = [token for token in tokens if token not in special]
    if engine.is_canonical:  # These have no opening braces, so they are written as LaTeX and split again.
        tokens = split_literally(write_latex(tokens), lambda word: bool(_FENCE.fullmatch(word)))
    return " ".join(tokens)


if __name__ == "__main__":
    from glyphwise.scripts.cli import main

    sys.exit(main(["infer", *sys.argv[1:]]))

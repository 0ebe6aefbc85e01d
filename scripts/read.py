"""`glyphwise read`: pictures to LaTeX, one result a line."""

import argparse
import json
import os
import re
import sys
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from PIL import Image

from glyphwise.correcting.folder import DEFAULT_CORRECTOR
from glyphwise.hub_configs import find_model
from glyphwise.ink.errors import PictureError
from glyphwise.ink.pdf import PdfRegion, check_box
from glyphwise.ink.pictures import SUFFIXES, Picture
from glyphwise.latex.formats import FORMATS, add_format
from glyphwise.latex.parsing import LatexError
from glyphwise.reading.results import MAX_TOP_K, Reading
from glyphwise.scripts.console import Console, one_line
from glyphwise.scripts.correct import open_corrector
from glyphwise.scripts.options import add_reader_options, open_reader, positive

MAX_STDIN_BYTES = 512 * 2**20
# A folder's files of these kinds are pictures to their owner, so they get an error and are not passed over.
_UNSUPPORTED = {".heic", ".heif", ".svg", ".jxl"}
_CLIPBOARD = "clipboard"
_CONTEXT = 16  # Characters shown on each side of a doubtful token.

Input = tuple[str, Picture | PictureError]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("input").add_argument
    add(
        "files",
        nargs="*",
        metavar="FILE",
        help="a picture, pen strokes, a PDF, a folder, or - for standard input",
    )
    add("--clipboard", action="store_true", help="read the copied picture or files")
    add("--page", type=positive, metavar="N", help="the page of a PDF, counted from 1")
    add("--box", type=_box, metavar="L,T,R,B", help="a part of that page, in points from its top left corner")
    add = parser.add_argument_group("output").add_argument
    add(
        "--format",
        type=str.lower,
        choices=FORMATS,
        default="latex",
        help="the result's form (default: latex)",
    )
    add("--inline", action="store_true", help="write that form for running text, as in $...$")
    add("--json", action="store_true", help="print file, latex and score, or file and error")
    add("--top-k", type=_top_k, default=1, metavar="N", help=f"show up to N readings (1 to {MAX_TOP_K})")
    add("--doubts", action="store_true", help="show the doubtful tokens")
    add("--copy", action="store_true", help="also put the results on the clipboard")
    add("--report", metavar="OUT.html", help="also write each picture beside its reading, least sure first")
    add_reader_options(parser)
    add = parser.add_argument
    add("--corrector", action="store_true", help="mend each reading with the bundled LaTeX corrector")
    add("--corrector-model", type=find_model, metavar="FOLDER", help="mend with this corrector instead")


def _box(text: str) -> tuple[float, ...]:
    try:
        box = tuple(map(float, text.strip("()[] ").replace(",", " ").split()))
    except ValueError:
        box = ()
    try:
        check_box(box)
    except PictureError as error:
        raise argparse.ArgumentTypeError(f"{text!r}: {error}") from error
    return box


def _top_k(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= MAX_TOP_K:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 to {MAX_TOP_K}")
    return int(text)


def run(arguments: argparse.Namespace) -> int:
    if not arguments.files and not arguments.clipboard:
        raise ValueError("nothing to read; name a FILE, or pass --clipboard")
    if arguments.inline and arguments.format == "latex":
        raise ValueError("--inline needs a --format other than latex, which has no delimiters")
    report = None
    if arguments.report is not None:
        from glyphwise.scripts.report import Report

        report = Report(arguments.report)
    reader = replace(
        open_reader(arguments), top_k=arguments.top_k, doubts=arguments.doubts or report is not None
    )
    if arguments.corrector or arguments.corrector_model:
        reader = replace(reader, corrector=open_corrector(arguments.corrector_model or DEFAULT_CORRECTOR))
    inputs, is_named = _inputs(arguments)
    output = _Output(arguments, is_named)
    results = reader.read_many((picture for _, picture in inputs), arguments.threads)
    for (name, picture), result in output.console.track(zip(inputs, results, strict=True), len(inputs)):
        output.show(name, result)
        if report is not None:
            report.add(name, picture, result)
    if arguments.copy:
        output.copy()
    if report is not None:
        report.write()
    return output.status


class _Output:
    """Prints results as the options ask, and keeps the exit status."""

    def __init__(self, arguments: argparse.Namespace, is_named: bool) -> None:
        self.console, self.status = Console(), 0
        self._options, self._is_named = arguments, is_named
        self._formulas: list[str] = []

    def show(self, name: str, result: Reading | PictureError) -> None:
        options = self._options
        if isinstance(result, PictureError):
            self._fail(name, {}, result)
            return
        shown = {key: value for key, value in result.items() if key != "doubts" or options.doubts}
        if result.get("truncated"):
            self._problem(name, "the reading was cut short, at the length limit or where it began to loop")
        if "equation_numbers" in result and not options.json:
            numbers = " ".join(f"({number})" for number in result["equation_numbers"])
            self.console.problem(name, f"left out {numbers}, as equation numbering")
        try:
            shown = add_format(shown, options.format, inline=options.inline)
        except LatexError as error:
            self._fail(name, shown, f"{result['latex']} cannot be written as {options.format}: {error}")
            return
        formula = str(shown[options.format])
        if options.copy and result["latex"]:
            self._formulas.append(formula)
        if options.json:
            self.console.result(json.dumps({"file": name, **shown}))
            return
        self.console.result(f"{one_line(name)}\t{formula}" if self._is_named else formula)
        if options.top_k > 1 or options.doubts:
            self.console.result("\n".join(_details(shown, options.format)))

    def copy(self) -> None:
        from glyphwise.scripts.clipboard import copy

        if not self._formulas:
            self.console.problem(_CLIPBOARD, "left as it was, because no formula was read")
            return
        try:
            copy("\n".join(self._formulas))
        except OSError as error:
            self._problem(_CLIPBOARD, error)

    def _fail(self, name: str, known: dict[str, Any], cause: object) -> None:
        self._problem(name, cause)
        if self._options.json:
            self.console.result(json.dumps({"file": name, **known, "error": str(cause)}))

    def _problem(self, name: str, cause: object) -> None:
        self.status = 1
        self.console.problem(name, cause)


def _details(reading: dict[str, Any], format: str) -> Iterator[str]:
    """Indented, so that a result is still the only line that starts in the first column."""
    latex = reading["latex"]
    yield f"  score {reading['score']:.2f}"
    if "uncorrected" in reading:
        yield f"  corrected from {reading['uncorrected']}"
    for other in reading.get("alternatives", []):
        yield f"  or    {other['score']:.2f}  {other[format]}"
    for doubt in reading.get("doubts", []):
        before, after = latex[: doubt["start"]][-_CONTEXT:], latex[doubt["end"] :][:_CONTEXT]
        yield f"  doubt {doubt['score']:.2f}  " + f"{before} >>{doubt['token']}<< {after}".strip()


def _inputs(arguments: argparse.Namespace) -> tuple[list[Input], bool]:
    """Return everything to read, and whether results need names to be told apart."""
    sources: list[str | Image.Image | PictureError] = [*arguments.files]
    if arguments.clipboard:
        from glyphwise.scripts.clipboard import paste

        try:
            pasted = paste()
            sources += pasted if isinstance(pasted, list) else [pasted]
        except PictureError as error:
            sources.append(error)
    wants_pdf = bool(arguments.page or arguments.box)
    inputs: list[tuple[str, Any]] = []
    for source in sources:
        inputs += _expand(source, wants_pdf) if isinstance(source, str) else [(_CLIPBOARD, source)]
    is_named = len(sources) > 1 or (isinstance(sources[0], str) and inputs[0][0] != sources[0])
    if wants_pdf:
        inputs = [
            (name, item if isinstance(item, PictureError) else PdfRegion(item, arguments.page, arguments.box))
            for name, item in inputs
        ]
    return inputs, is_named


def _expand(name: str, wants_pdf: bool) -> list[Input]:
    if name == "-":
        return [(name, _standard_input())]
    if not os.path.isdir(name):  # noqa: PTH112  `Path` would take "" for the working directory.
        return [(name, name)]
    if wants_pdf:
        return list(_walk(name, {".pdf"})) or [(name, PictureError("the folder holds no PDFs"))]
    # Beside pictures, such files are mostly papers, labels, or the same formulas again.
    nothing = PictureError("the folder holds no pictures; PDF, InkML and JSON files are read when named")
    return list(_walk(name, SUFFIXES | _UNSUPPORTED)) or [(name, nothing)]


def _standard_input() -> bytes | PictureError:
    if sys.stdin is None or sys.stdin.isatty():
        return PictureError("nothing is piped in")
    data = sys.stdin.buffer.read(MAX_STDIN_BYTES + 1)
    if len(data) > MAX_STDIN_BYTES:
        return PictureError(f"standard input is over the limit of {MAX_STDIN_BYTES >> 20} MiB")
    return data


def _walk(folder: str, suffixes: Collection[str]) -> Iterator[Input]:
    """Yield a folder's pictures and then its subfolders', leaving out hidden ones."""
    errors: list[OSError] = []
    visited: set[Path] = set()
    for parent, folders, files in os.walk(folder, onerror=errors.append, followlinks=True):
        if (real := Path(parent).resolve()) in visited:  # Links may form a loop.
            folders.clear()
            continue
        visited.add(real)
        folders[:] = _visible_in_order(folders)
        for file in _visible_in_order(files):
            if Path(file).suffix.lower() in suffixes:
                path = str(Path(parent, file))
                yield path, path
    yield from ((error.filename, PictureError(str(error.strerror).lower())) for error in errors)


def _visible_in_order(names: list[str]) -> list[str]:
    """Sort as a file manager does, with page2 before page10."""
    visible = sorted(name for name in names if not name.startswith("."))
    return sorted(visible, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.lower()))

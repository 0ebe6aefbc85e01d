"""Check that readings, and random formulas that the grammar allows, compile in KaTeX and in LaTeX."""

import argparse
import dataclasses
import random
import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from compilers import SetupError, katex_errors, latex_errors, parser_errors
from walks import random_walk

from glyphwise import DEFAULT_READER, PictureError
from glyphwise.ink.pictures import SUFFIXES
from glyphwise.latex.writing import write_latex
from glyphwise.reading.folder import load_reader

TOP_K = 5
PREFIXES_A_WALK = 2


def readings(pictures: list[Path]) -> Iterator[tuple[str, str]]:
    """Yield each reading and each of its alternatives, with its picture's name."""
    reader = dataclasses.replace(load_reader(DEFAULT_READER), top_k=TOP_K)
    for picture, reading in zip(pictures, reader.read_many(pictures), strict=True):
        if isinstance(reading, PictureError):
            print(f"no reading: {reading}")
            continue
        for one in [reading, *reading.get("alternatives", [])]:
            yield one["latex"], str(picture)


def walks(count: int, seed: int) -> Iterator[tuple[str, str]]:
    """Yield random formulas, whole and cut short, with their tokens."""
    draw = random.Random(seed)
    for _ in range(count):
        tokens = random_walk(draw)
        for length in [len(tokens), *draw.choices(range(1, len(tokens) + 1), k=PREFIXES_A_WALK)]:
            yield write_latex(tokens[:length]), " ".join(tokens[:length])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="read every picture in and under these")
    parser.add_argument("--katex", type=Path, required=True, help="the folder of the npm package")
    parser.add_argument("--walks", type=int, default=10_000, help="how many random formulas")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if missing := [program for program in ("node", "pdflatex") if not shutil.which(program)]:
        parser.error(f"install {' and '.join(missing)}")
    if not (options.katex / "package.json").is_file():
        parser.error(f"{options.katex} is not an npm package; pass node_modules/katex")
    try:
        latex_errors(["x"])
    except SetupError as error:
        parser.error(str(error))
    pictures = []
    for folder in options.folders:
        if not (found := sorted(file for file in folder.rglob("*") if file.suffix.lower() in SUFFIXES)):
            parser.error(f"{folder} holds no pictures")
        pictures += found

    read = dict(readings(pictures)) if pictures else {}
    walked = dict(walks(options.walks, options.seed))
    print(f"{len(pictures):,} pictures gave {len(read):,} distinct readings")
    print(f"{options.walks:,} walks and their prefixes gave {len(walked):,} distinct formulas")
    sources = walked | read
    compilers = {
        "glyphwise": parser_errors,
        "KaTeX": partial(katex_errors, package=options.katex),
        "LaTeX": latex_errors,
    }
    failures = 0
    for name, find_errors in compilers.items():
        errors = find_errors(list(sources))
        for latex, error in errors.items():
            print(f"{name}: {error}\n  in   {latex}\n  from {sources[latex]}")
        print(f"{name}: {len(errors):,} of {len(sources):,} failed", flush=True)
        failures += len(errors)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())

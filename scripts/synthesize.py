"""`glyphwise synthesize`: draw a labelled folder of training pictures."""

import argparse
import json
from collections import deque
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

from PIL import Image

from glyphwise.processing.drawing.corpus import Corpus
from glyphwise.processing.drawing.errors import UndrawableError
from glyphwise.processing.drawing.notation import PrintShop, read_notation
from glyphwise.processing.drawing.renderer_browser import KatexRenderer, MathjaxRenderer
from glyphwise.processing.drawing.renderer_latex import LatexRenderer
from glyphwise.processing.drawing.renderers import Renderer, printed_corpus
from glyphwise.processing.drawing.sources import BUNDLED_SOURCES, Sources, read_sources
from glyphwise.processing.drawing.studio import LabelledPicture, Studio, open_studio
from glyphwise.processing.drawing.texts import Texts
from glyphwise.scripts.console import Console
from glyphwise.scripts.replacing import replacing

MAX_COUNT = 1_000_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    material = parser.add_mutually_exclusive_group(required=True)
    material.add_argument(
        "--data", type=Path, metavar="FOLDER", help="draw the mix that InkReader learns from"
    )
    material.add_argument("--text", type=Path, metavar="FILE", help="print these formulas, one a line")
    parser.add_argument("--output", type=Path, required=True, metavar="FOLDER", help="a new or empty folder")
    parser.add_argument("--count", type=int, default=1000, help="how many pictures (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0, help="another seed gives other pictures")
    parser.add_argument(
        "--recombine", action="store_true", help="with --text: also make new formulas of parts"
    )
    parser.add_argument(
        "--renderer",
        choices=("latex", "katex", "mathjax"),
        help="print with this installed program (default: glyphwise's own layout)",
    )
    parser.add_argument(
        "--font",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="with --text: print in this font; may be repeated",
    )
    parser.add_argument(
        "--sources", type=Path, default=BUNDLED_SOURCES, metavar="YAML", help="another list of sources"
    )
    parser.add_argument("--permissive-only", action="store_true", help="leave out sources that restrict use")


def run(arguments: argparse.Namespace) -> int:
    output = arguments.output.resolve()
    if not 1 <= arguments.count <= MAX_COUNT:
        raise ValueError(f"--count must be from 1 to {MAX_COUNT:,}, not {arguments.count}")
    if arguments.data and (arguments.recombine or arguments.font):
        raise ValueError("--recombine and --font go with --text, not with --data")
    if arguments.renderer and arguments.font:
        raise ValueError("--font goes with glyphwise's own layout, not with --renderer")
    if output.exists() and (not output.is_dir() or any(output.iterdir()) or output == Path.cwd()):
        raise ValueError(f"{arguments.output}: it exists already; give --output a new folder")
    job = _Job(arguments)
    if arguments.renderer:
        pictures = job.rendered()
    else:
        pictures = job.from_text() if arguments.text else job.from_data()
    output.parent.mkdir(parents=True, exist_ok=True)
    with replacing(output) as draft:
        (draft / "images").mkdir(parents=True)
        with (draft / "labels.tsv").open("w", encoding="utf-8") as table:
            wanted = job.console.track(islice(pictures, arguments.count), arguments.count)
            for number, picture in enumerate(wanted):
                name = f"{number:06}-{picture.kind}.png"
                Image.fromarray(picture.grey).save(draft / "images" / name)
                table.write(f"{name}\t{picture.latex}\n")
        (draft / "terms.json").write_text(json.dumps(job.terms, indent=2) + "\n", encoding="utf-8")
    job.console.result(f"{arguments.output}: {arguments.count:,} labelled pictures")
    return int(job.has_refused)


def _open_renderer(name: str, permissive_only: bool) -> Renderer:
    if name == "latex":
        return LatexRenderer(permissive_only)
    return KatexRenderer() if name == "katex" else MathjaxRenderer()


class _Job:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self._arguments = arguments
        self.console, self.has_refused = Console(), False
        self.terms: dict[str, str] = {}

    def from_data(self) -> Iterator[LabelledPicture]:
        given = self._arguments
        return self._drawn(
            open_studio(given.data, sources=given.sources, permissive_only=given.permissive_only)
        )

    def from_text(self) -> Iterator[LabelledPicture]:
        given = self._arguments
        formulas = self._formulas()
        shop = PrintShop(self._sources(), given.font)
        if shop.note:
            self.console.problem("typefaces left out", shop.note)
        if given.recombine:
            return self._drawn(shop.recombining(list(formulas.values())))
        return self._in_turn(shop, formulas)

    def rendered(self) -> Iterator[LabelledPicture]:
        given = self._arguments
        renderer = _open_renderer(given.renderer, given.permissive_only)
        if given.data:
            corpus, terms = printed_corpus(given.data, self._sources())
            self.terms = terms | renderer.terms
            return renderer.recombining(corpus, given.count, given.seed)
        formulas = self._formulas()
        self.terms = {"the formulas": "not stated"} | renderer.terms
        if given.recombine:
            return renderer.recombining(Corpus([Texts.of(formulas.values())], [1]), given.count, given.seed)
        return self._rendered_in_turn(renderer, formulas)

    def _sources(self) -> Sources:
        sources = read_sources(self._arguments.sources)
        return sources.only_permissive() if self._arguments.permissive_only else sources

    def _formulas(self) -> dict[int, list[str]]:
        given = self._arguments
        formulas, problems = read_notation(given.text)
        for line, cause in problems.items():
            self._refuse(line, cause)
        if not formulas:
            raise self._nothing_to_draw()
        if given.count < len(formulas) and not given.recombine:
            self.console.problem(given.text, f"--count reaches {given.count:,} of {len(formulas):,} formulas")
        return formulas

    def _rendered_in_turn(
        self, renderer: Renderer, formulas: dict[int, list[str]]
    ) -> Iterator[LabelledPicture]:
        yield from renderer.in_turn(formulas, self._arguments.count, self._arguments.seed, self._refuse)
        raise self._nothing_to_draw()

    def _drawn(self, studio: Studio) -> Iterator[LabelledPicture]:
        self.terms = studio.terms
        return (studio.picture((self._arguments.seed, number)) for number in count())

    def _in_turn(self, shop: PrintShop, formulas: dict[int, list[str]]) -> Iterator[LabelledPicture]:
        waiting, numbers = deque(formulas), count()
        while waiting:
            line = waiting.popleft()
            studio = shop.copying(formulas[line])
            try:
                picture = studio.picture((self._arguments.seed, next(numbers)))
            except UndrawableError as error:
                self._refuse(line, error)
            else:
                self.terms = studio.terms
                waiting.append(line)
                yield picture
        raise self._nothing_to_draw()

    def _refuse(self, line: int, cause: object) -> None:
        self.has_refused = True
        self.console.problem(f"{self._arguments.text}, line {line}", cause)

    def _nothing_to_draw(self) -> ValueError:
        return ValueError(f"{self._arguments.text}: the file holds no formula that can be drawn")

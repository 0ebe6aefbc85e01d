"""Set formulas with pdflatex, one a page."""

import re
import tempfile
from bisect import bisect
from collections.abc import Sequence
from contextlib import closing
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pypdfium2

from glyphwise.processing.drawing.renderers import (
    MAX_SIDE,
    TOO_LARGE,
    Order,
    Proof,
    Renderer,
    find_program,
    run_program,
)

_PACKAGES = "texlive-latex-base texlive-fonts-recommended"
_EM = 10 * 72 / 72.27  # In a PDF's points.


class _Typeface(NamedTuple):
    share: float
    terms: str
    preamble: str
    misprints: tuple[str, ...] = ()  # Patterns of what comes out wrong, or just like another symbol.


_DEFAULT = "Computer Modern"
_BOLD_GREEK = r"\\mathbf\{[^}]*\\"  # A black box, in a text font.
_SANS = r"""\renewcommand\familydefault{FAMILY}
\DeclareSymbolFont{upright}{OT1}{FAMILY}{m}{n} \SetSymbolFont{upright}{bold}{OT1}{FAMILY}{bx}{n}
\DeclareSymbolFont{slanted}{OT1}{FAMILY}{m}{sl} \SetSymbolFont{slanted}{bold}{OT1}{FAMILY}{bx}{sl}
\DeclareSymbolFontAlphabet\mathrm{upright}
\def\operator@font{\mathgroup\symupright}
\def\move#1#2{\@tfor\letter:=#2\do{\global\mathcode\expandafter`\letter=
  \numexpr"7000+256*#1+\expandafter`\letter\relax}}
\move\symupright{0123456789} \move\symslanted{abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ}
"""
_TYPEFACES = {
    _DEFAULT: _Typeface(50, "SIL OFL 1.1", ""),
    # Its own \mathcal is the script that \mathscr stands for.
    "mathptmx": _Typeface(
        12,
        "GPL with a font exception",
        r"\usepackage{mathptmx}\DeclareMathAlphabet\mathcal{OMS}{cmsy}{m}{n}",
        (_BOLD_GREEK, r"\\(boldsymbol|epsilon|varrho|jmath|coprod)"),
    ),
    "mathpazo": _Typeface(10, "GPL with a font exception", r"\usepackage{mathpazo}", (_BOLD_GREEK,)),
    "txfonts": _Typeface(13, "GPL", r"\usepackage{txfonts}"),
    "pxfonts": _Typeface(7, "GPL", r"\usepackage{pxfonts}"),
    "helvet": _Typeface(8, "GPL with a font exception", _SANS.replace("FAMILY", "phv")),
}
# What mathrsfs does. That package is in a much larger part of TeX Live than its font.
_SCRIPT = r"""\DeclareFontFamily{U}{rsfs}{\skewchar\font127 }
\DeclareFontShape{U}{rsfs}{m}{n}{<-6>rsfs5<6-8>rsfs7<8->rsfs10}{}
\DeclareMathAlphabet\mathscr{U}{rsfs}{m}{n}
"""
# A glyph that its font lacks is an error. Unlike amsmath, bm makes up for a missing bold font.
# What amsmath remembers of one formula's stacked accents would shift the next one's.
_START = r"""\usepackage{bm}
\tracinglostchars=3 \pdfcompresslevel=0 \pdfobjcompresslevel=0
\newcommand\page[1]{\setbox0\hbox{\kern1em$#1$\kern1em}%
  \setbox0\vbox{\kern1em\box0\kern1em}%
  \pdfhorigin=0pt \pdfvorigin=0pt \pdfpagewidth=\wd0 \pdfpageheight=\ht0 \pdfprimitive\shipout\box0
  \global\let\macc@kerna\undefined \global\let\macc@kernb\undefined}
\makeatother
\begin{document}
"""
_MARK = "glyphwise formula"


class LatexRenderer(Renderer):
    """pdflatex, in those typefaces that are installed, or with `permissive_only` in Computer Modern alone."""

    name = "latex"
    batch = 4000

    def __init__(self, permissive_only: bool = False) -> None:
        self._program = find_program(["pdflatex"], _PACKAGES)
        self._script = "" if permissive_only else _SCRIPT
        trial = [Order(r"x+\boldsymbol{\alpha}\sum\mathbf{1}", 12, True, 0, 0)]
        if isinstance(cause := self._run(_DEFAULT, trial)[0], str):
            raise ValueError(f"pdflatex fails ({cause}); on Debian, run: apt-get install {_PACKAGES}")
        others = [] if permissive_only else [name for name in _TYPEFACES if name != _DEFAULT]
        self._names = [_DEFAULT, *(name for name in others if not isinstance(self._run(name, trial)[0], str))]
        self.terms = {name: _TYPEFACES[name].terms for name in self._names}
        if self._script:
            self.terms["Ralph Smith's Formal Script"] = "not stated in the Debian package"

    def typeset(self, orders: Sequence[Order]) -> list[Proof]:
        chosen = [self._typeface_of(order) for order in orders]
        proofs: dict[int, Proof] = {}
        for name in reversed(self._names):
            # The default comes last, and takes over the formulas that fail in another typeface.
            places = [at for at, own in enumerate(chosen) if at not in proofs and name in (own, _DEFAULT)]
            for at, proof in zip(places, self._run(name, [orders[at] for at in places]), strict=True):
                if name == _DEFAULT or not isinstance(proof, str):
                    proofs[at] = proof
        return [proofs[at] for at in range(len(orders))]

    def _typeface_of(self, order: Order) -> str:
        shares = list(accumulate(_TYPEFACES[name].share for name in self._names))
        name = self._names[bisect(shares, order.typeface * shares[-1])]
        is_misprinted = any(re.search(pattern, order.latex) for pattern in _TYPEFACES[name].misprints)
        return _DEFAULT if is_misprinted else name

    def _run(self, typeface: str, orders: Sequence[Order]) -> list[Proof]:
        """Pictures come only from a run without errors, as TeX's recovery may disturb later pages."""
        errors: dict[int, str] = {}
        pages: dict[int, Proof] = {}
        while not pages and (places := [at for at in range(len(orders)) if at not in errors]):
            waiting = [orders[at] for at in places]
            with tempfile.TemporaryDirectory() as folder:
                if faults := self._compile(typeface, waiting, Path(folder)):
                    errors |= {places[at]: cause for at, cause in faults.items()}
                else:
                    pages = dict(zip(places, _pages(Path(folder, "batch.pdf"), waiting), strict=True))
        return [errors.get(at) or pages[at] for at in range(len(orders))]

    def _compile(self, typeface: str, orders: Sequence[Order], folder: Path) -> dict[int, str]:
        """Write batch.pdf, and return the errors by the place of their formula."""
        parts = ["\\documentclass{article}\\usepackage{amsmath,amssymb}\\makeatletter\n"]
        parts += [_TYPEFACES[typeface].preamble, self._script, _START]
        for order in orders:
            style = "\\displaystyle " * order.is_display
            parts.append(f"\\typeout{{{_MARK}}}\\page{{{style}{order.latex}}}\n")
        (folder / "batch.tex").write_text("".join(parts) + "\\end{document}\n", encoding="utf-8")
        options = ["-no-shell-escape", "-interaction=nonstopmode", "-no-mktex=tfm"]
        done = run_program([self._program, *options, "batch.tex"], folder)
        start, *logs = re.split(f"^{_MARK}$", done.stdout, flags=re.MULTILINE)
        if not logs or _error(start):
            return dict.fromkeys(range(len(orders)), _error(start) or "it does not start")
        errors = {at: error for at, log in enumerate(logs) if (error := _error(log))}
        if done.returncode and not errors:
            raise OSError(f"pdflatex stopped with status {done.returncode}")
        return errors


def _error(log: str) -> str:
    found = re.search(r"^! ?(.+)", log, re.MULTILINE)
    return found[1] if found else ""


def _pages(file: Path, orders: Sequence[Order]) -> list[Proof]:
    proofs: list[Proof] = []
    with closing(pypdfium2.PdfDocument(file)) as document:
        for page, order in zip(document, orders, strict=True):
            with closing(page):
                if max(page.get_size()) * (scale := order.em / _EM) > MAX_SIDE:
                    proofs.append(TOO_LARGE)
                    continue
                with closing(page.render(scale, grayscale=True)) as bitmap:
                    proofs.append(np.array(bitmap.to_numpy()).reshape(bitmap.height, bitmap.width))
    return proofs

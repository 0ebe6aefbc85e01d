"""Compile formulas as display maths. Each function returns the error of every formula that fails."""

import json
import re
import subprocess
import tempfile
from pathlib import Path

from glyphwise.latex.parsing import LatexError, parse

_KATEX = """
const katex = require(process.argv[1]);
const errors = {};
for (const latex of JSON.parse(require("fs").readFileSync(0, "utf8"))) {
    try {
        katex.renderToString(latex, {displayMode: true, throwOnError: true, strict: "error"});
    } catch (error) {
        errors[latex] = error.message;
    }
}
console.log(JSON.stringify(errors));
"""
# A glyph that its font lacks is an error too. A formula passes once TeX is back outside all groups.
# What amsmath remembers of one formula's stacked accents would hide a fault in the next one's.
_PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath,amssymb,mathrsfs}
\tracinglostchars=3 \hbadness=10000 \hfuzz=\maxdimen
\makeatletter
\newcommand\passed[1]{\ifnum\currentgrouplevel=0 \typeout{passed #1}\fi
  \global\let\macc@kerna\undefined \global\let\macc@kernb\undefined}
\makeatother
\begin{document}
\typeout{ready}
"""
_BATCH = 2000
_SECONDS_A_BATCH = 120


class SetupError(RuntimeError):
    """A compiler fails whatever the formula."""


def parser_errors(formulas: list[str]) -> dict[str, str]:
    errors = {}
    for latex in formulas:
        try:
            parse(latex)
        except LatexError as error:
            errors[latex] = str(error)
    return errors


def katex_errors(formulas: list[str], package: Path) -> dict[str, str]:
    command = ["node", "-e", _KATEX, str(package.resolve())]
    done = subprocess.run(command, input=json.dumps(formulas).encode(), stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout)


def latex_errors(formulas: list[str]) -> dict[str, str]:
    """A run stops at its first error and the next starts there. Only a run's first formula is ever blamed."""
    errors = {}
    done = 0
    while done < len(formulas):
        passed, error = _run_pdflatex(formulas[done : done + _BATCH])
        if not passed:
            errors[formulas[done]] = error
        done += passed or 1
    return errors


def _run_pdflatex(formulas: list[str]) -> tuple[int, str]:
    """Return how many formulas passed before the first that did not, and why that one failed."""
    body = "".join(
        f"\\setbox0\\vbox{{\\[{latex}\\]}}\n\\passed{{{at}}}\n" for at, latex in enumerate(formulas)
    )
    command = ["pdflatex", "-draftmode", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "batch.tex").write_text(_PREAMBLE + body + "\\end{document}\n", encoding="utf-8")
        try:
            output = subprocess.run(
                [*command, "batch.tex"], cwd=folder, capture_output=True, timeout=_SECONDS_A_BATCH
            ).stdout
        except subprocess.TimeoutExpired as timeout:
            output = (timeout.stdout or b"") + b"\n! pdflatex ran out of time"
    log = output.decode(errors="replace")
    passes = set(re.findall(r"^passed (\d+)$", log, re.MULTILINE))
    passed = next(at for at in range(len(formulas) + 1) if str(at) not in passes)
    error = re.search(r"^! (.*)", log, re.MULTILINE)
    if "ready" not in log.splitlines():
        raise SetupError(f"pdflatex cannot start: {error[1] if error else log}")
    return passed, error[1] if error else "a group stays open"

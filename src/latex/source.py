"""Tidy LaTeX that a person may have typed or pasted, without changing what it shows."""

import re

_COMMENT = re.compile(r"(\\.)|%.*")
_DELIMITED = re.compile(r"\$\$([^$]*)\$\$|\$([^$]*)\$|\\\[(.*)\\\]|\\\((.*)\\\)")
_STRUCTURE = re.compile(r"\\(?:begin|end)(?![a-zA-Z])|\\.|[{}&]")


def bare_formula(latex: str) -> str:
    """Return a formula on one line, without comments or dollar signs, with loose rows in an environment."""
    latex = " ".join(_COMMENT.sub(lambda found: found[1] or "", latex).split())
    if delimited := _DELIMITED.fullmatch(latex):
        latex = next(group for group in delimited.groups() if group is not None).strip()
    depth, outermost = 0, set()
    for token in _STRUCTURE.findall(latex):
        depth += (token in ("{", "\\begin")) - (token in ("}", "\\end"))
        if not depth:
            outermost.add(token)
    if "\\\\" in outermost:
        name = "aligned" if "&" in outermost else "gathered"
        return f"\\begin{{{name}}}{latex}\\end{{{name}}}"
    # What is left of a final `\ ` would escape whatever follows the formula.
    return latex.removesuffix("\\") if (len(latex) - len(latex.rstrip("\\"))) % 2 else latex

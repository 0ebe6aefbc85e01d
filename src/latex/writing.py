"""Write canonical tokens back as LaTeX, in one style."""

import re
from collections.abc import Sequence

from glyphwise.latex.vocabulary import ARITY, CLOSING, GRIDS, INTEGRALS, OPENING, SUMS

_BARS = ("|", "\\|")
_TALL = {"\\frac", "\\binom", "\\matrix", *SUMS, *INTEGRALS}
_SPACE = re.compile(r"(\\[a-zA-Z]+ (?=[a-zA-Z]))| ")


def write_latex(tokens: Sequence[str]) -> str:
    r"""Return compact LaTeX. Delimiters around tall content grow, and open arguments are closed.

    Example:
        >>> print(write_latex(["\\sin", "x", "(", "\\frac", "1", "}", "2", "}", ")"]))
        \sin x\left(\frac{1}{2}\right)
    """
    sizes: dict[int, str] = {}
    for left, right in _delimiter_pairs(tokens):
        if not _TALL.isdisjoint(tokens[left:right]):
            sizes |= {left: "\\left", right: "\\right"}
    words: list[str] = []
    closers: list[str] = []
    for at, token in enumerate(tokens):
        if token == "}":
            words += [closers.pop()] if closers else []
        elif token in GRIDS:
            name = "gathered" if token == "\\aligned" else "matrix"
            if name == "matrix" and words[-1:] == ["\\{"]:
                name = "cases"
                words.pop()
            words.append(f"\\begin{{{name}}}")
            closers.append(f"\\end{{{name}}}")
        elif token == "\\root":
            words.append("\\sqrt[")
            closers += ["}", "]{"]
        elif token in ARITY:
            words.append(token + "{")
            closers += ["}", "}{"][: ARITY[token]]
        else:
            if words[-1:] == ["\\\\"] and token in ("[", "*") and at not in sizes:
                words.append("{}")  # The row break would take these as its options.
            words.append(sizes.get(at, "") + token)
    # The only spaces that stay are those between a command and a letter.
    return _SPACE.sub(lambda space: space[1] or "", " ".join(words + closers[::-1]))


def _delimiter_pairs(tokens: Sequence[str]) -> list[tuple[int, int]]:
    """Return the indices of opening and closing delimiters that share an argument and a cell."""
    pairs = []
    levels: list[list[int]] = [[]]
    for at, token in enumerate(tokens):
        waiting = levels[-1]
        if token in ARITY:
            levels += [[] for _ in range(ARITY[token])]
        elif token == "}" and len(levels) > 1:
            levels.pop()
        elif token in ("&", "\\\\"):
            waiting.clear()
        elif token in CLOSING:
            # A lone bar inside brackets means "given" or "such that", but one before an angle opens a ket.
            while waiting and tokens[waiting[-1]] in _BARS and token != "\\rangle":
                waiting.pop()
            if waiting:
                pairs.append((waiting.pop(), at))
        elif token in _BARS and waiting and tokens[waiting[-1]] == token:
            pairs.append((waiting.pop(), at))
        elif token in OPENING or token in _BARS:
            waiting.append(at)
    return pairs

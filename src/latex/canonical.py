"""One spelling for all the LaTeX that gives the same picture."""

from glyphwise.latex.parsing import Atom, parse
from glyphwise.latex.vocabulary import WIDE


def canonical_tokens(latex: str) -> list[str]:
    r"""Return a formula's canonical tokens. A command outside the vocabulary stays as it is.

    An argument has no opening brace, and `}` ends it.

    Example:
        >>> canonical_tokens(r"{a \over b}\,\le x^2")
        ['\\frac', 'a', '}', 'b', '}', '\\leq', 'x', '^', '2', '}']
    """
    return _flatten(parse(latex))


def _tidy(atoms: list[Atom]) -> list[Atom]:
    """Drop spaces and empty bases that show nothing, and join three dots."""
    kept: list[Atom] = []
    for atom in atoms:
        last = kept[-1] if kept else Atom("&")
        idle = (
            atom.head == "{}"
            or (atom.head == "\\quad" and last.head in ("\\quad", "&", "\\\\"))
            or (atom.head == "~" and (last.style != "\\mathrm" or last.head == "~" or bool(last.scripts)))
        )
        if idle and not atom.scripts:
            continue
        if last.head == "~" and atom.style != "\\mathrm":
            kept.pop()
        kept.append(atom)
        if atom.head in (".", "\\cdot") and [(a.head, a.scripts) for a in kept[-3:]] == [(atom.head, {})] * 3:
            kept[-3:] = [Atom("\\ldots" if atom.head == "." else "\\cdots")]
    while kept and kept[-1].head in ("~", "\\quad"):
        kept.pop()
    return kept


def _flatten(atoms: list[Atom]) -> list[str]:
    """Write atoms as tokens. Neighbours of one style share its command, until a script ends the run."""
    tokens: list[str] = []
    style = ""

    def switch_to(wanted: str) -> None:
        nonlocal style
        if wanted != style:
            tokens.extend(["}"] * bool(style) + [wanted] * bool(wanted))
            style = wanted

    for atom in _tidy(atoms):
        switch_to(atom.style)
        is_wide = atom.head in WIDE and len(_tidy(atom.arguments[0])) > 1
        tokens.append(WIDE[atom.head] if is_wide else atom.head)
        for argument in atom.arguments:
            tokens += [*_flatten(argument), "}"]
        for side in "_^":
            if side in atom.scripts:
                switch_to("")
                tokens += [side, *_flatten(atom.scripts[side]), "}"]
    switch_to("")
    return tokens

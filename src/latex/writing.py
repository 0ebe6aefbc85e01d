"""Write canonical tokens back as the LaTeX that a person would type."""

from collections.abc import Callable, Sequence

from glyphwise.latex.accents import write_accent
from glyphwise.latex.delimiters import grow_delimiters
from glyphwise.latex.draft import SCRIPTS, Draft, Group
from glyphwise.latex.grids import write_grid
from glyphwise.latex.vocabulary import ACCENTS, CLOSING, FUNCTIONS, GRIDS, OPENING, PUNCTUATION

Span = tuple[int, int]

_NEGATED = {"=": "\\neq", "\\in": "\\notin"}
# Upright letters are a name or a unit, unless they hold a space or spell one of these.
_PROSE = {"and", "else", "for", "if", "or", "otherwise", "then", "when", "where", "with"}
_GAPS = {"\\quad", "&", "\\\\"}
_NO_SPACE_AFTER = {*_GAPS, *OPENING}
_NO_SPACE_BEFORE = {*_GAPS, *CLOSING, *PUNCTUATION, *SCRIPTS, "."}


def write_latex(tokens: Sequence[str]) -> str:
    r"""Return compact LaTeX. It renders if the grammar allows the tokens, even as the start of a formula.

    Example:
        >>> print(write_latex(["\\sin", "x", "(", "\\frac", "1", "}", "2", "}", ")"]))
        \sin x\left(\frac{1}{2}\right)
    """
    return write_with_spans(tokens)[0]


def write_with_spans(tokens: Sequence[str]) -> tuple[str, list[Span]]:
    r"""Return the LaTeX, and the start and end in it of each token's text.

    Spans are in order and never overlap. A token with no text of its own gets an empty one.

    Example:
        >>> write_with_spans(["f", "^", "\\prime", "}", "\\in", "C"])
        ("f'\\in C", [(0, 1), (1, 1), (1, 2), (2, 2), (2, 5), (6, 7)])
    """
    draft = Draft(tokens)
    grown = grow_delimiters(draft)
    for group in reversed(draft.groups):
        if group.command in GRIDS:
            write_grid(draft, group, grown)
        elif group.command in _RULES:
            _RULES[group.command](draft, group)
    for group in draft.groups:
        if group.command == "\\root":  # Last, because it depends on how its index is written.
            _write_root(draft, group)
    if "\\not" in tokens:
        _write_negations(draft)
    latex, spans = _join(draft)
    return latex, spans[: len(tokens)]


def _join(draft: Draft) -> tuple[str, list[Span]]:
    """Run the words together, with a space only between a command and a letter, which `@` is to KaTeX."""
    latex, last, spans = "", "", []
    for at, word in enumerate(draft.words):
        if at in draft.leads:
            last = draft.leads[at]
            latex += last
        if word:
            if (word[0].isalpha() or word == "@") and "\\" in last and last[-1].isalpha():
                latex += " "
            last = word
        start = len(latex)
        latex += word
        spans.append((start, len(latex)))
    return latex, spans


def _write_negations(draft: Draft) -> None:
    for at, token in enumerate(draft.tokens):
        if token == "\\not" and draft.token(at + 1) in _NEGATED:
            draft.replace(at, at + 2, _NEGATED[draft.tokens[at + 1]])


def _write_primes(draft: Draft, script: Group) -> None:
    """The primes that start a superscript become apostrophes, which TeX merges with the rest of it."""
    rest = script.start
    while draft.tokens[rest] == "\\prime" and draft.tokens[rest + 1] not in (*SCRIPTS, "{}"):
        draft.words[rest] = "'"
        rest += 1
    if rest == script.start:
        return
    if draft.tokens[max(script.start - 3, 0) : script.start] == ["^", "{}", "^"]:
        draft.words[script.start - 2] = ""  # Its author typed `x^{'}`.
    if rest == script.end:
        draft.enclose(script, "", "")
    else:
        draft.enclose(script, "", "}")
        draft.leads[rest] = "^{"


def _write_root(draft: Draft, index: Group) -> None:
    content = set(draft.content(index))
    if not content.isdisjoint(GRIDS):
        braces = 2  # LaTeX strips one pair, and would then take an `&` for the end of a cell around the root.
    elif not content.isdisjoint(("]", "\\root")) or draft.words[index.start].startswith("{"):
        braces = 1  # A bracket would end the index, and KaTeX would take a leading brace for this one.
    else:
        braces = 0
    draft.enclose(index, "\\sqrt[" + "{" * braces, "}" * braces + "]{")


def _write_labelled_arrow(draft: Draft, label: Group) -> None:
    base = draft.arguments[label.start - 1][1]
    if draft.content(base) == ["\\longrightarrow"]:
        draft.enclose(label, "\\xrightarrow{", "}")
        draft.replace(base.start, base.end + 1, "")


def _write_upright(draft: Draft, letters: Group) -> None:
    text = "".join(draft.content(letters))
    if not text.replace("~", "").isalnum():  # Text has no Greek.
        return
    if "\\" + text in FUNCTIONS:
        draft.replace(letters.start - 1, letters.end + 1, "\\" + text)
    elif text == "mod" and draft.token(letters.end + 1) not in SCRIPTS:
        draft.replace(letters.start - 1, letters.end + 1, "\\bmod")
    elif "~" in text or text in _PROSE:
        _write_text(draft, letters)


def _write_text(draft: Draft, letters: Group) -> None:
    """Write words with their spaces, and with one towards each symbol that would touch them."""
    at = letters.start - 1
    neighbours = letters.parent.heads if letters.parent else [at]
    before = at != neighbours[0] and draft.token(at - 1) not in _NO_SPACE_AFTER
    after = at != neighbours[-1] and draft.token(letters.end + 1) not in _NO_SPACE_BEFORE
    draft.enclose(letters, "\\text{" + " " * before, " " * after + "}")
    for at in letters.heads:
        draft.words[at] = draft.words[at].replace("~", " ")


_RULES: dict[str, Callable[[Draft, Group], None]] = {
    "^": _write_primes,
    "\\overset": _write_labelled_arrow,
    "\\mathrm": _write_upright,
    **dict.fromkeys(ACCENTS, write_accent),
}

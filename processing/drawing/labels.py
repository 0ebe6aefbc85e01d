"""Accept only the labels that a reader could give: canonical, in its vocabulary and within its grammar."""

from collections.abc import Collection, Sequence

from glyphwise.latex.canonical import canonical_tokens
from glyphwise.latex.grammar import Grammar
from glyphwise.latex.parsing import LatexError
from glyphwise.latex.vocabulary import END, STYLES, VOCABULARY
from glyphwise.latex.writing import write_latex
from glyphwise.processing.drawing.errors import UndrawableError

IDS = {token: number for number, token in enumerate(VOCABULARY)}

_GRAMMAR = Grammar(dict(enumerate(VOCABULARY)))


def check_tokens(tokens: Sequence[str]) -> None:
    if not tokens:
        raise UndrawableError("it holds no symbol")
    state, advance = _GRAMMAR.start, _GRAMMAR.advance
    for token in (*tokens, END):
        if token not in IDS:
            raise UndrawableError(f"{token} is not in the vocabulary")
        if (following := advance(state, IDS[token])) is None:
            fault = {END: "it stops too early", "}": "an argument is empty or unfinished"}.get(token)
            raise UndrawableError(fault or f"{token} is out of place, or nested too deeply")
        state = following


def tokens_of(latex: str) -> list[str]:
    try:
        tokens = canonical_tokens(latex)
    except LatexError as error:
        raise UndrawableError(str(error)) from error
    check_tokens(tokens)
    return tokens


def unstyled(tokens: Sequence[str], kept_styles: Collection[str] = ()) -> list[str]:
    """Return the tokens as a hand shows them, which has no upright or bold letters."""
    kept, is_styled = [], False
    for token in tokens:
        if (token in STYLES and token not in kept_styles) or (is_styled and token in ("}", "~")):
            is_styled = token != "}"
        else:
            kept.append(token)
    return kept if len(kept) == len(tokens) else respelt(kept)


def respelt(tokens: Sequence[str]) -> list[str]:
    """Return recombined tokens in their canonical form, in which three dots that have met are one token."""
    check_tokens(tokens)
    return tokens_of(write_latex(tokens))

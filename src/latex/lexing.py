"""Split LaTeX into tokens as they are typed, and join them again."""

import re
from collections.abc import Callable, Iterable

from glyphwise.latex.parsing import TOKEN

_ENVIRONMENT = re.compile(r"\\(?:begin|end)\s*\{[^{}]{0,80}\}")
_ENDS_IN_COMMAND = re.compile(r"\\[a-zA-Z]+$")
# A bare `%` would hide the rest of the formula, and a bare backslash would swallow the next token.
_WRITTEN = {"%": "\\%", "\\": "\\ "}


def split_literally(latex: str, is_known: Callable[[str], bool]) -> list[str]:
    r"""Return the same tokens for plain and spaced LaTeX. A known word between spaces stays whole.

    Example:
        >>> split_literally(r"\left(x^{10} \roman1", {r"\left(", r"\roman1"}.__contains__)
        ['\\left(', 'x', '^', '{', '1', '0', '}', '\\roman1']
    """
    tokens: list[str] = []
    for word in _ENVIRONMENT.sub(lambda found: "".join(found[0].split()), latex).split():
        for piece in [word] if is_known(word) else TOKEN.findall(word):
            # A letter never joins a command, or `\in t` would become `\int`.
            if tokens and not piece[0].isalpha() and _is_command(tokens[-1]) and is_known(tokens[-1] + piece):
                tokens[-1] += piece
            else:
                tokens.append("%" if piece == "\\%" and not is_known(piece) and is_known("%") else piece)
    return tokens


def join_literally(tokens: Iterable[str]) -> str:
    r"""Return compact LaTeX, with a space only where two tokens would otherwise read as one.

    Example:
        >>> print(join_literally(["\\sin", "x", "^", "{", "2", "}"]))
        \sin x^{2}
    """
    words, last = [], ""
    for token in tokens:
        joins_command = (token[:1].isalpha() or token == "@") and _ENDS_IN_COMMAND.search(last)
        if joins_command or (last == "\\\\" and token in ("[", "*")):
            words.append(" ")
        words.append(_WRITTEN.get(token, token))
        last = token
    return "".join(words)


def _is_command(token: str) -> bool:
    return _ENDS_IN_COMMAND.match(token) is not None

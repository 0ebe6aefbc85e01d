"""A formula on its way from tokens to LaTeX: its structure, and the text that each token stands for."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from glyphwise.latex.vocabulary import ARITY

SCRIPTS = ("_", "^")


@dataclass(slots=True, eq=False)
class Group:
    """The whole formula, or an argument. Its content is `tokens[start:end]`, and `tokens[end]` closes it."""

    command: str  # Empty for the formula and for a second argument.
    parent: "Group | None"
    start: int = 0
    end: int = 0
    heads: list[int] = field(default_factory=list)  # Where its own tokens are, without their arguments.

    def is_all_of(self, other: "Group") -> bool:
        """Whether `other` holds nothing but this argument's command."""
        return other.heads == [self.start - 1]


class Draft:
    """Tokens, with a `}` added for each open argument, and their literal LaTeX for the writer to refine.

    Attributes:
        words: The text of each token.
        leads: Text that goes before a token, by its index, and is no part of it.
        arguments: The arguments of each command, by its index.
        groups: The formula and all arguments, in the order of their starts.
    """

    def __init__(self, tokens: Sequence[str]) -> None:
        self.tokens = list(tokens)
        self.words = list(tokens)
        self.leads: dict[int, str] = {}
        self.arguments: dict[int, list[Group]] = {}
        self.formula = Group("", None)
        self.groups = [self.formula]
        self._open = [self.formula]
        for at, token in enumerate(tokens):
            if token == "}":
                self._close(at)
                continue
            self._open[-1].heads.append(at)
            if token in ARITY:
                self._begin(at)
        while len(self._open) > 1:
            self.tokens.append("}")
            self.words.append("}")
            self._close(len(self.tokens) - 1)
        self.formula.end = len(self.tokens)

    def token(self, at: int) -> str:
        """Return the token at an index, or "" beyond either end."""
        return self.tokens[at] if 0 <= at < len(self.tokens) else ""

    def content(self, group: Group) -> list[str]:
        return self.tokens[group.start : group.end]

    def enclose(self, group: Group, opening: str, closing: str) -> None:
        self.words[group.start - 1], self.words[group.end] = opening, closing

    def replace(self, start: int, stop: int, word: str) -> None:
        """Write a run of tokens as one word, which counts as the first one's."""
        self.words[start:stop] = [word] + [""] * (stop - start - 1)

    def _begin(self, at: int) -> None:
        command, parent = self.tokens[at], self._open[-1]
        self.words[at] += "{"
        arguments = self.arguments[at] = [Group(command, parent, at + 1)]
        if ARITY[command] == 2:
            arguments.append(Group("", parent))
        self.groups.append(arguments[0])
        self._open += arguments[::-1]

    def _close(self, at: int) -> None:
        if len(self._open) == 1:
            self.words[at] = ""
            return
        group = self._open.pop()
        group.end = at
        if ARITY.get(group.command) == 2:
            self.words[at] = "}{"
            self._open[-1].start = at + 1
            self.groups.append(self._open[-1])

"""Parse LaTeX, as forgivingly as its authors typed it, into a tree of what shows in the picture."""

import re
from dataclasses import dataclass, field

from glyphwise.latex import spellings, vocabulary

MAX_CHARACTERS = 20_000
MAX_DEPTH = 100

TOKEN = re.compile(r"\\(?:begin|end)\s*\{[^}]*\}|\\[a-zA-Z]+|\\.|\S")
_PLAIN_TEXT = re.compile(r"\\(?:text|textrm|mbox)\{[^{}\\$]*\}")
_NOT_ORDINARY = {
    *vocabulary.INTEGRALS, *vocabulary.SUMS, *vocabulary.FUNCTIONS, *vocabulary.BINARY, *vocabulary.RELATION,
    *vocabulary.OPENING, *vocabulary.PUNCTUATION, *vocabulary.DOTS, "\\not",
}  # fmt: skip


class LatexError(ValueError):
    """LaTeX that is past a limit, or that a tokenizer has no tokens for."""


@dataclass
class Atom:
    """A symbol or command, with its arguments and its `_` and `^` scripts."""

    head: str
    style: str = ""
    arguments: list[list["Atom"]] = field(default_factory=list)
    scripts: dict[str, list["Atom"]] = field(default_factory=dict)


def parse(latex: str) -> list[Atom]:
    """Return a formula's atoms. Several lines become one `\\aligned` atom, whatever environment held them."""
    if len(latex) > MAX_CHARACTERS:
        raise LatexError(f"the formula has {len(latex):,} characters, and the limit is {MAX_CHARACTERS:,}")
    atoms = _Parser(latex).row("", until=None)
    if len(atoms) == 1 and atoms[0].head in vocabulary.GRIDS and not atoms[0].scripts:
        cells = atoms[0].arguments[0]
        heads = [atom.head for atom in cells]
        # A bare array of up to three columns is how `eqnarray` lines look.
        if heads.count("&") <= 2 * (1 + heads.count("\\\\")):
            atoms = cells
    return _grid(atoms, "\\aligned")


def _styled(token: str, style: str) -> Atom:
    """A style stays only where it changes the glyph."""
    if token.isascii() and token.isalpha():
        return Atom(token, style if token.isupper() or style not in ("\\mathcal", "\\mathscr") else "")
    if style in ("\\mathbf", "\\boldsymbol") and (token.isdigit() or token in vocabulary.CAPITAL_GREEK):
        return Atom(token, "\\mathbf")
    return Atom(token, style if style == "\\boldsymbol" and token in vocabulary.GREEK else "")


def _grid(atoms: list[Atom], head: str) -> list[Atom]:
    """Wrap cells in a grid, unless there is only one. Alignment points of `\\aligned` do not show."""
    while atoms and atoms[-1].head in ("\\\\", "&", "\\quad"):
        atoms.pop()
    if head == "\\aligned":
        atoms = [atom for atom in atoms if atom.head != "&"]
    return [Atom(head, arguments=[atoms])] if any(atom.head in ("\\\\", "&") for atom in atoms) else atoms


def _function(atoms: list[Atom]) -> list[Atom]:
    """Turn a group of upright letters that spell a function into its command."""
    letters = (atom.head if atom.style == "\\mathrm" and not atom.scripts else "?" for atom in atoms)
    name = "\\" + "".join(letters).replace("~", "")
    return [Atom(name)] if name in vocabulary.FUNCTIONS else atoms


class _Parser:
    def __init__(self, latex: str) -> None:
        latex = _PLAIN_TEXT.sub(lambda text: text[0].replace(" ", "~"), latex)
        tokens = TOKEN.findall(spellings.INVISIBLE_TEXT.sub(" ", latex))
        self.stack = [spellings.SYNONYMS.get(token, token) for token in reversed(tokens)]
        self.depth = 0

    def takes(self, token: str) -> bool:
        found = self.stack[-1:] == [token]
        if found:
            self.stack.pop()
        return found

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise LatexError(f"the formula nests groups and commands more than {MAX_DEPTH} deep")

    def argument(self, style: str) -> list[Atom]:
        atoms: list[Atom] = []
        if self.stack and self.stack[-1] != "}":
            self.add(atoms, self.stack.pop(), style)
        return atoms

    def row(self, style: str, until: str | None = "}") -> list[Atom]:
        atoms: list[Atom] = []
        while self.stack:
            token = self.stack.pop()
            if until and token.startswith(until):
                break
            if token in ("\\over", "\\choose"):
                self.descend()
                below = self.row(style, until)
                self.depth -= 1
                return [Atom("\\frac" if token == "\\over" else "\\binom", arguments=[atoms, below])]
            if token in spellings.STYLE_SWITCHES:
                style = spellings.STYLE_SWITCHES[token]
            else:
                self.add(atoms, token, style)
        return atoms

    def add(self, atoms: list[Atom], token: str, style: str) -> None:
        self.descend()
        if token in ("_", "^", "'"):
            self.script(atoms, token, style)
        else:
            atoms += self.expand(token, style)
        self.depth -= 1

    def expand(self, token: str, style: str) -> list[Atom]:
        """Return the atoms that `token` stands for, taking its arguments from the stack."""
        if token == "{":
            return _function(self.row(style)) or [Atom("{}")]
        if token in spellings.STYLE_COMMANDS:
            self.takes("*")
            return self.argument(spellings.STYLE_COMMANDS[token])
        if token.startswith("\\begin") and "{" in token:
            return self.environment(token[token.index("{") + 1 : -1].strip(" *"), style)
        if token in ("\\left", "\\right"):
            return [Atom("\\langle")] if self.takes("<") else [Atom("\\rangle")] if self.takes(">") else []
        if token == "\\sqrt" and self.takes("["):
            return [Atom("\\root", arguments=[self.row(style, "]"), self.argument(style)])]
        if token == "\\xrightarrow":
            return [Atom("\\overset", arguments=[self.argument(style), [Atom("\\longrightarrow")]])]
        if token == "\\matrix":
            return _grid(self.argument(style), token)
        if token in vocabulary.ARITY:
            return [Atom(token, arguments=[self.argument(style) for _ in range(vocabulary.ARITY[token])])]
        if token in ("\\bmod", "\\mod", "\\pmod"):
            word = [Atom(letter, "\\mathrm") for letter in "mod"]
            return [Atom("("), *word, *self.argument(style), Atom(")")] if token == "\\pmod" else word
        if token == "\\not":
            return [Atom("\\neq" if self.takes("=") else "\\notin" if self.takes("\\in") else token)]
        if token in ("~", "\\ ") and style == "\\mathrm":
            return [Atom("~", style)]
        return [] if token == "}" or spellings.INVISIBLE_TOKEN.match(token) else [_styled(token, style)]

    def script(self, atoms: list[Atom], token: str, style: str) -> None:
        side, content = ("^", [Atom("\\prime")]) if token == "'" else (token, self.argument(style))
        content = [atom for atom in content if atom.head not in ("{}", "~", "\\quad") or atom.scripts]
        if not content:
            return
        if len(atoms) > 1 and atoms[-1].head == "{}" and not atoms[-1].scripts:
            # `x{}^2` looks like `x^2`, but the script of `={}^2x` belongs to what follows.
            base = atoms[-2]
            if list(base.scripts) == [side] or (not base.scripts and base.head not in _NOT_ORDINARY):
                atoms.pop()
        if not atoms or atoms[-1].head in ("&", "\\\\", "\\quad", "~"):
            atoms.append(Atom("{}"))
        atoms[-1].scripts.setdefault(side, []).extend(content)

    def environment(self, name: str, style: str) -> list[Atom]:
        columns = self.argument("") if name in ("array", "subarray", "tabular") else []
        is_matrix = "matrix" in name or name == "cases" or bool(columns)
        inner = _grid(self.row(style, "\\end"), "\\matrix" if is_matrix else "\\aligned")
        left, right = spellings.FENCED_ENVIRONMENTS.get(name, ("", ""))
        return [atom for atom in (Atom(left), *inner, Atom(right)) if atom.head]

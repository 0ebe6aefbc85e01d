"""Real formulas, recombined so that hardly any is seen twice and rare notation is seen often."""

import math
from collections.abc import Iterable, Sequence
from itertools import accumulate
from string import ascii_letters, ascii_uppercase, digits

from glyphwise.latex import vocabulary as words
from glyphwise.processing.drawing import subjects
from glyphwise.processing.drawing.dice import Dice
from glyphwise.processing.drawing.errors import UndrawableError
from glyphwise.processing.drawing.labels import respelt
from glyphwise.processing.drawing.texts import Texts

Tokens = list[str]

_LETTERS = list(ascii_letters)
_VARIABLES = [*_LETTERS, *words.GREEK, *words.CAPITAL_GREEK, "\\ell", "\\partial", "\\nabla", "\\hbar"]
_OPERANDS = {*_VARIABLES, *digits}
_FAMILIES: list[Iterable[str]] = [
    *(digits, _VARIABLES, words.BINARY, words.RELATION, words.FUNCTIONS[len(words.LIMITS) :]),
    *(words.LIMITS, words.SUMS, words.INTEGRALS, words.ACCENTS),
]
_ALIKE = {token: family for family in map(list, _FAMILIES) for token in family}
_SYMBOLS = list(words.CHARACTERS)
_RARE = [token for token in words.ORDINARY if token not in ("\\&", "\\prime")]
_BRACKETS = [
    *zip(words.OPENING, words.CLOSING, strict=True),
    *(("|", "|"), ("\\|", "\\|"), ("[", ")"), ("(", "]")),
]
_MATRIX_BRACKETS = _BRACKETS[:2]
_ALPHABETS: dict[str, Sequence[str]] = {
    **dict.fromkeys(words.STYLES, _LETTERS),
    **dict.fromkeys(["\\mathcal", "\\mathscr", "\\mathbb"], ascii_uppercase),
    "\\boldsymbol": [*_LETTERS, *words.GREEK],
}
_DEPTH_STEP = words.ARITY | {"}": -1}
_ENDS_PIECE = {"}", "&", "\\\\", "~"}
_STARTS_NO_PIECE = {*_ENDS_PIECE, "_", "^", "\\quad", "\\aligned"}

# Shares of all formulas, for shapes that real ones have too few of.
_LOPSIDED, _COVERED, _REPEATED, _SPACED = 0.012, 0.012, 0.03, 0.03
_SINGLE, _CHEMICAL, _WORDED = 0.015, 0.02, 0.015
# Shares of the rest. What remains is a real formula alone.
_GRID, _PIECE, _CONTINUED = 0.07, 0.10, 0.08
# How often any of the rest is then changed.
_SPLICED, _RENAMED = 0.3, 0.5


class Corpus:
    def __init__(self, texts: Sequence[Texts], shares: Sequence[float]) -> None:
        self._texts, self._shares = texts, list(accumulate(shares))

    def real(self, dice: Dice) -> Tokens:
        return dice.choices(self._texts, cum_weights=self._shares)[0].pick(dice)

    def formula(self, dice: Dice, longest: float = math.inf) -> Tokens:
        """Return canonical tokens. Raises `UndrawableError` if the parts do not fit together."""
        tokens, is_real = _Composer(self, dice).formula()
        if len(tokens) > longest:
            raise UndrawableError(f"it has more than {longest} tokens")
        return tokens if is_real else respelt(tokens)

    def exercise(self, dice: Dice) -> Tokens:
        """Return a real formula, perhaps with other digits, so that it keeps the idiom of its source."""
        others = {digit: dice.choice(digits[1:]) for digit in digits[1:] if dice.chance(0.25)}
        return [others.get(token, token) for token in self.real(dice)]


def _with_arguments(command: str, *arguments: Tokens) -> Tokens:
    return [command, *(token for argument in arguments for token in (*argument, "}"))]


def _grid(command: str, cells: list[Tokens], columns: int) -> Tokens:
    body = [token for at, cell in enumerate(cells, 1) for token in (*cell, "&" if at % columns else "\\\\")]
    return _with_arguments(command, body[:-1])


class _Composer:
    def __init__(self, corpus: Corpus, dice: Dice) -> None:
        self.corpus, self.dice = corpus, dice

    def formula(self) -> tuple[Tokens, bool]:
        """Return tokens, and whether they are a real formula's, unchanged."""
        dice = self.dice
        shapes = (
            (_LOPSIDED, self.lopsided),
            (_COVERED, self.covered),
            (_REPEATED, self.repeated),
            (_SPACED, self.spaced),
            (_SINGLE, lambda: [dice.choice(_SYMBOLS)]),
            (_CHEMICAL, lambda: subjects.reaction(dice)),
            (_WORDED, lambda: subjects.worded(self.piece(10), self.piece(10), dice)),
        )
        for share, shape in shapes:
            if dice.chance(share):
                return shape(), False
        roll, real = dice.random(), None
        if roll < _GRID:
            tokens = self.grid()
        elif roll < _GRID + _PIECE:
            tokens = self.piece(25)
        else:
            tokens = real = self.corpus.real(dice)
            if roll < _GRID + _PIECE + _CONTINUED and tokens[0] != "\\aligned":
                tokens = [*tokens, *dice.choice(([",", "\\quad"], ["\\quad"], ["="], ["+"])), *self.line()]
        if dice.chance(_SPLICED):
            tokens = self.spliced(tokens)
        if dice.chance(_RENAMED):
            tokens = self.renamed(tokens)
        return tokens, tokens == real

    def piece(self, longest: int) -> Tokens:
        """A run of whole atoms from any depth of a real formula, of about `longest` tokens at most."""
        tokens = self.corpus.real(self.dice)
        start = end = self.dice.randrange(len(tokens))
        if tokens[start] in _STARTS_NO_PIECE:
            return [self.dice.choice(_VARIABLES)]
        depth, enough = 0, start + self.dice.randint(1, longest)
        for token in tokens[start:]:
            if not depth and (token in _ENDS_PIECE or (end >= enough and token not in ("_", "^"))):
                break
            depth += _DEPTH_STEP.get(token, 0)
            end += 1
        while tokens[end - 1] in ("\\quad", "\\not") and end > start + 1:
            end -= 1
        return tokens[start:end]

    def line(self) -> Tokens:
        tokens = self.corpus.real(self.dice)
        if tokens[0] != "\\aligned" and self.dice.chance(0.6):
            return tokens
        return [*self.piece(10), self.dice.choice("==<+"), *self.piece(30)]

    def left_side(self, longest: int, probability: float) -> Tokens:
        return [*self.piece(longest), "="] if self.dice.chance(probability) else []

    def grid(self) -> Tokens:
        """A derivation, cases or a matrix."""
        dice = self.dice
        roll, rows = dice.random(), dice.choice((2, 2, 2, 3, 3, 4, 5))
        if roll < 0.35:
            return _grid("\\aligned", [self.line() for _ in range(min(rows, 4))], 1)
        if roll < 0.6:
            columns = dice.choice((1, 2))
            cells = [self.piece(12) for _ in range(rows * columns)]
            return [*self.left_side(5, 0.7), "\\{", *_grid("\\matrix", cells, columns)]
        columns, longest = dice.choice((1, 2, 2, 3, 3, 4, 5)), dice.choice((1, 1, 3, 6))
        of_digits = dice.chance(0.4)
        cells = [
            ["-"] * dice.chance(0.2) + [dice.choice("0000111123456789")] if of_digits else self.piece(longest)
            for _ in range(rows * columns)
        ]
        left, right = dice.choice([*_MATRIX_BRACKETS * 5, ("|", "|")])
        return [*self.left_side(5, 0.7), left, *_grid("\\matrix", cells, columns), right]

    def lopsided(self) -> Tokens:
        """A fraction whose long bar could pass for a ruled line."""

        def fraction() -> Tokens:
            sides = [[*self.piece(9), "+", *self.piece(14)], self.piece(1)]
            return _with_arguments("\\frac", *sides[:: self.dice.choice((1, 1, -1))])

        return fraction() if self.dice.chance(0.75) else _with_arguments("\\frac", fraction(), fraction())

    def covered(self) -> Tokens:
        """A whole formula under one accent."""
        pick = self.dice.choice
        accent = pick([*["\\overline"] * 3, "\\widetilde", "\\overrightarrow", "\\widehat"])
        return _with_arguments(accent, [pick(_VARIABLES), *self.piece(pick((2, 6, 12)))])

    def repeated(self) -> Tokens:
        """True repeats, which have to be counted."""
        dice, pick = self.dice, self.dice.choice
        if dice.chance(0.35):
            rows, columns, filled = dice.randint(2, 8), dice.randint(2, 8), pick((0, 0.1, 0.3))
            cells = [[pick("1123ab") if dice.chance(filled) else "0"] for _ in range(rows * columns)]
            left, right = pick(_MATRIX_BRACKETS)
            return [left, *_grid("\\matrix", cells, columns), right]
        unit = pick(([pick(digits)], [pick(_LETTERS)], self.piece(2), self.piece(4)))
        joint: Tokens = pick(([], [], ["+"], ["+"], [","], ["\\times"], ["-"]))
        result = ["=", *self.piece(4)] if dice.chance(0.3) else []
        return [*self.left_side(4, 0.5), *unit, *(joint + unit) * dice.randint(2, 10), *result]

    def spaced(self) -> Tokens:
        third = ["\\quad", *self.piece(8)] if self.dice.chance(0.3) else []
        return [*self.piece(12), "\\quad", *self.piece(12), *third]

    def novelty(self) -> Tokens:
        """One atom of a kind that real formulas have too few of."""
        dice, pick = self.dice, self.dice.choice
        roll = dice.random()
        if roll < 0.3:
            style = pick(words.STYLES)
            return [style, pick(_ALPHABETS[style]), "}"]
        if roll < 0.42:
            return [pick(words.ACCENTS), pick(_VARIABLES), "}"]
        if roll < 0.52:
            return [pick(_RARE)]
        if roll < 0.62:
            return [*str(round(dice.random() * 10 ** dice.randint(1, 6), pick((None, 1, 2, 4))))]
        if roll < 0.74:
            left, right = pick(_BRACKETS)
            return [left, *self.piece(12), right]
        if roll < 0.88:
            command = pick(["\\frac", "\\frac", "\\binom", "\\root", "\\overset", "\\underset"])
            return _with_arguments(command, *map(self.piece, (10, 10) if command == "\\frac" else (2, 3)))
        command = pick([*words.WIDE.values(), *["\\sqrt"] * 2, "\\underline", "\\underbrace", "\\overbrace"])
        side = {"\\underbrace": "_", "\\overbrace": "^"}.get(command)
        note = _with_arguments(side, self.piece(4)) if side else []
        return _with_arguments(command, [pick(_VARIABLES), *self.piece(10 if note else 2)]) + note

    def spliced(self, tokens: Tokens) -> Tokens:
        """Replace a few plain symbols, at any depth, with other material."""
        dice, result, is_styled = self.dice, [], False
        rate = dice.uniform(0.8, 2.5) / len(tokens)
        for token in tokens:
            is_styled = token in _ALPHABETS or (is_styled and token != "}")
            if not is_styled and token in _OPERANDS and dice.chance(rate):
                result += self.novelty() if dice.chance(0.55) else self.piece(7)
            else:
                result.append(token)
        return result

    def renamed(self, tokens: Tokens) -> Tokens:
        """Swap symbols for others of their family, the same way throughout or one by one."""
        dice, result, style = self.dice, [], ""
        rate, is_steady = dice.choice((0.15, 0.4, 0.8)), dice.chance(0.7)
        keeps_words = rate < 0.5
        chosen: dict[tuple[str, str], str] = {}
        for token in tokens:
            if token in _ALPHABETS or token == "}":
                style = "" if token == "}" else token
            elif style and (token not in _LETTERS or (style == "\\mathrm" and keeps_words)):
                pass
            elif token in _ALIKE:
                if (style, token) not in chosen or not is_steady:
                    changes = dice.chance(rate if token in _OPERANDS else 0.35 * rate)
                    family = _ALPHABETS[style] if style else _ALIKE[token]
                    chosen[style, token] = dice.choice(family) if changes else token
                token = chosen[style, token]
            result.append(token)
        return result

"""Which token may come next, so that a search only finds formulas that render."""

from collections.abc import Mapping, Set
from enum import IntEnum, auto
from functools import cache
from string import ascii_letters, ascii_uppercase, digits
from typing import NamedTuple

import numpy as np

from glyphwise.latex.vocabulary import ACCENTS, ARITY, CAPITAL_GREEK, END, GREEK, GRIDS, PAD, START, WIDE

# How deep arguments may nest. LaTeX sets some arguments two or four times, so that its time grows
# exponentially with their depth, and those count as several levels.
MAX_NESTING = 24
_LEVELS = {
    **dict.fromkeys([*GRIDS, *ACCENTS, *WIDE.values(), "\\overset", "\\underset"], 3),
    **dict.fromkeys(["\\root", "\\overrightarrow"], 5),
}

# What each style can set. The decorative fonts have other symbols, or none, in the remaining places.
_LETTER_LIKE = {*ascii_letters, *digits, *GREEK, *CAPITAL_GREEK, "\\nabla", "\\partial", "\\ell"}
_STYLED: dict[str, Set[str]] = {
    **dict.fromkeys(["\\mathrm", "\\mathbf", "\\boldsymbol"], _LETTER_LIKE),
    **dict.fromkeys(["\\mathcal", "\\mathscr", "\\mathbb"], frozenset(ascii_uppercase)),
    "\\mathfrak": set(ascii_letters),
}
# Inside one of these, amsmath can set another only directly on top. The writer widens the other accents.
_NEVER_WIDE = set(ACCENTS) - set(WIDE)
_SEPARATORS = {"\\matrix": ("&", "\\\\"), "\\aligned": ("\\\\",)}
_MAY_BE_EMPTY = "\\underline"  # A blank to fill in.
_WITH_RULES = {*_STYLED, *_NEVER_WIDE, *_SEPARATORS, _MAY_BE_EMPTY}


class _Last(IntEnum):
    """What a level ends with so far."""

    NOTHING = auto()
    GAP = auto()  # A space, or the start of a cell.
    SYMBOL = auto()  # Or a command with its arguments.
    SUBSCRIPT = auto()
    SUPERSCRIPT = auto()
    EMPTY_BASE = auto()
    NOT = auto()


class _Level(NamedTuple):
    """The formula itself, or an argument that has yet to close."""

    command: str  # Empty unless its content has rules of its own.
    room: int  # For further nesting.
    last: _Last = _Last.NOTHING
    accented: bool = False  # Inside an accent that is never wide.


State = tuple[_Level, ...]
"""The open levels, innermost last."""


class Grammar:
    r"""A pushdown automaton over a model's token ids. Threads may share one.

    Args:
        tokens: The model's table of ids. A token outside the vocabulary counts as a plain symbol.
        width: How many ids the model scores, if more than the table holds. The rest are never allowed.

    Example:
        >>> grammar = Grammar({0: "</s>", 1: "x", 2: "^", 3: "}"})
        >>> grammar.allowed(grammar.advance(grammar.start, 1))
        array([ True,  True,  True, False])
    """

    start: State = (_Level(START, MAX_NESTING),)

    def __init__(self, tokens: Mapping[int, str], width: int | None = None) -> None:
        self._tokens = [tokens.get(index, PAD) for index in range(width or max(tokens) + 1)]
        # Only the innermost level decides, and levels come in a bounded number of kinds.
        self._rules: dict[_Level, tuple[list[State | None], np.ndarray]] = {}

    def advance(self, state: State, token_id: int) -> State | None:
        """Return the state after a token, or None if the token is not allowed."""
        levels = (self._rules.get(state[-1]) or self._learn(state[-1]))[0][token_id]
        return None if levels is None else state[:-1] + levels

    def allowed(self, state: State) -> np.ndarray:
        """Return a read-only flag for each id. At least one is set."""
        return (self._rules.get(state[-1]) or self._learn(state[-1]))[1]

    def _learn(self, level: _Level) -> tuple[list[State | None], np.ndarray]:
        moves = [_move(level, token) for token in self._tokens]
        flags = np.array([move is not None for move in moves])
        flags.flags.writeable = False
        return self._rules.setdefault(level, (moves, flags))


def _move(level: _Level, token: str) -> State | None:
    """Return the levels that replace the innermost one after `token`, or None if it may not come next."""
    command, room, last, accented = level
    if command == END:
        return (level,) if token == END else None
    if command in _STYLED:
        return _move_in_style(level, token)
    if token in (PAD, START, "~"):
        return None
    if token in ("_", "^"):
        has_base = last in (_Last.SYMBOL, _Last.EMPTY_BASE) or (last == _Last.SUBSCRIPT and token == "^")
        return _opened(level, token) if has_base else None
    if last == _Last.EMPTY_BASE:
        return None
    if last == _Last.NOT and token in (END, "}", "&", "\\\\", "\\quad", "{}", "\\not", *GRIDS):
        return None
    if token == END:
        return (_Level(END, 0),) if command == START and last != _Last.NOTHING else None
    if token == "}":
        return () if command != START and (last != _Last.NOTHING or command == _MAY_BE_EMPTY) else None
    if token in ("&", "\\\\"):
        return _ending(level, _Last.GAP) if token in _SEPARATORS.get(command, ()) else None
    if token == "\\quad":
        return _ending(level, _Last.GAP) if last not in (_Last.NOTHING, _Last.GAP) else None
    if token == "{}":
        return _ending(level, _Last.EMPTY_BASE) if room else None
    if accented and token in _NEVER_WIDE and (command not in _NEVER_WIDE or last != _Last.NOTHING):
        return None
    if token in ARITY:
        return _opened(level, token)
    return _ending(level, _Last.NOT if token == "\\not" else _Last.SYMBOL)


def _move_in_style(level: _Level, token: str) -> State | None:
    if token in _STYLED[level.command]:
        return _ending(level, _Last.SYMBOL)
    if level.last != _Last.SYMBOL:
        return None
    if token == "~" and level.command == "\\mathrm":
        return _ending(level, _Last.GAP)
    return () if token == "}" else None


@cache
def _ending(level: _Level, last: _Last) -> State:
    return (level._replace(last=last),)


def _opened(level: _Level, command: str) -> State | None:
    """Return the level as it will be once `command` has its arguments, and a level for each of them."""
    room = level.room - _LEVELS.get(command, 1)
    if room < 0:
        return None
    last = {"_": _Last.SUBSCRIPT, "^": _Last.SUPERSCRIPT}.get(command, _Last.SYMBOL)
    accented = level.accented or command in _NEVER_WIDE
    argument = _Level(command if command in _WITH_RULES else "", room, accented=accented)
    return _ending(level, last) + (argument,) * ARITY[command]

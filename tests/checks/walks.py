"""Random formulas that the grammar allows."""

import random

from glyphwise.latex.grammar import Grammar
from glyphwise.latex.vocabulary import ARITY, END, VOCABULARY

_GRAMMAR = Grammar(dict(enumerate(VOCABULARY)))
_IDS = {token: index for index, token in enumerate(VOCABULARY)}
# What the writer treats specially, and single tokens would seldom spell.
_SPECIAL = r"""
    ( ; ) ; [ ; ] ; \{ ; \} ; | ; \| ; \langle ; \rangle ; * ; = ; : ; + ; . ; @ ; \in ; \not ; \quad ; {} ;
    ~ ; _ ; ^ ; & ; \\ ; & & & & ; \\ [ ; \prime ; ^ \prime ; ^ \prime } ; \sum ; \matrix ; \aligned ; \root ;
    \frac ; ( \matrix ; \{ \matrix ; [ \matrix ; | \matrix ; \{ \aligned ; _ \matrix ; } ) ; } \} ; } ] ;
    } | ; } ^ ; } _ ; \hat ; \dot ; \dot \bar ; \hat x } ; \mathscr A } ; \mathrm i f } ; \mathrm a ~ b ;
    \mathrm m o d } ; \mathrm s i n } ; \overset a } \longrightarrow }
"""
_PHRASES = [phrase.split() for phrase in _SPECIAL.split(";")]


def random_walk(draw: random.Random) -> list[str]:
    """Return a whole formula's tokens. Each has a small palette, so that rare things meet and nest."""
    palette = [
        *draw.sample(_PHRASES, draw.randint(2, 12)),
        *([token] for token in draw.sample(list(ARITY), draw.randint(0, 3))),
        *([token] for token in draw.sample(VOCABULARY, draw.randint(1, 6))),
        *[["x"], ["A"]],
        *[["}"]] * draw.randint(0, 6),
    ]
    tokens: list[str] = []
    state = _GRAMMAR.start

    def take(token):
        nonlocal state
        following = None if token == END else _GRAMMAR.advance(state, _IDS[token])
        if following:
            state = following
            tokens.append(token)
        return following

    for phrase in draw.choices(palette, k=draw.choice([3, 6, 12, 25, 50, 100])):
        all(map(take, phrase))
    while not _GRAMMAR.allowed(state)[_IDS[END]]:
        if not any(map(take, ["}", "A", "^"])):
            raise AssertionError(f"the grammar cannot finish {' '.join(tokens)}")
    return tokens

import doctest

import numpy as np
import pytest

from glyphwise.labels import read_labels
from glyphwise.latex import grammar as grammar_module
from glyphwise.latex.canonical import canonical_tokens
from glyphwise.latex.grammar import Grammar
from glyphwise.latex.parsing import parse
from glyphwise.latex.vocabulary import ARITY, END, VOCABULARY
from glyphwise.latex.writing import write_latex

UNKNOWN = len(VOCABULARY)
IDS = {token: index for index, token in enumerate(VOCABULARY)}
GRAMMAR = Grammar(dict(enumerate([*VOCABULARY, r"\mymacro"])))


def after(tokens):
    """The state after the tokens, or None if one is refused."""
    state = GRAMMAR.start
    for token in tokens:
        state = state and GRAMMAR.advance(state, IDS.get(token, UNKNOWN))
    return state


@pytest.mark.parametrize(
    "latex",
    [
        r"x_i^2+f''+g'^2",
        r"{}_a^b X+{}^{14}C",
        r"\sqrt[3]{\frac{a}{b}}\binom{n}{k}",
        r"\begin{pmatrix}&a\\\\b&\\c&d\end{pmatrix}^T",
        r"\begin{align}a&=b\\&=c\quad\text{for all }x\end{align}",
        r"a\not\equiv b\not\hat{p}",
        r"\dot{\bar{\psi}_{\hat a}}\ddot{\dot x}\bar{\psi_{\dot\alpha}}",
        r"\mathbf{0}\boldsymbol{\mu}\mathbb{R}\mathfrak{g}",
        r"x=\underline{\quad}",
        r"\mymacro^2",
        r"1+\frac{1}{" * 20 + "x" + "}" * 20,
    ],
)
def test_formulas_are_allowed(latex):
    assert after([*canonical_tokens(latex), END])


@pytest.mark.parametrize(
    ("allowed", "refused"),
    [
        ("", "</s> <pad> <s> } ^ _ & \\\\ ~ \\quad"),
        ("x", "<pad> <s> } & \\\\ ~"),
        ("x ^ 2", "</s>"),
        ("x ^ \\prime }", "^"),
        ("x _ i }", "_"),
        ("x _ i } ^ 2 }", "_ ^"),
        ("x \\quad", "\\quad ^"),
        ("{}", "x </s>"),
        ("\\frac", "} ^"),
        ("\\frac a }", "} </s>"),
        ("a \\not", "</s> \\not ^ \\quad"),
        ("\\matrix a \\not", "} & \\\\"),
        ("\\matrix \\frac a", "& \\\\"),
        ("\\matrix a &", "^ </s>"),
        ("\\aligned a", "&"),
        ("\\mathrm", "~ }"),
        ("\\mathrm a", "\\frac ^ + \\mathbf"),
        ("\\mathrm a ~", "~ }"),
        ("\\mathbb", "a 1 \\alpha"),
        ("\\mathcal A", "a ~"),
        ("\\dot a", "\\dot \\check"),
        ("x </s>", "x }"),
    ],
)
def test_what_cannot_come_next(allowed, refused):
    assert after(allowed.split())
    assert [token for token in refused.split() if after([*allowed.split(), token])] == []


@pytest.mark.parametrize("command", ARITY)
def test_nesting_stops_within_the_parsers_limit(command):
    step = ["x", command] if command in ("_", "^") else [command]
    deepest = next(step * depth for depth in range(100) if not after(step * (depth + 1)))
    assert deepest
    parse(write_latex(deepest))


def test_the_flags_agree_with_the_moves_and_leave_a_way_on(walks):
    for tokens in walks[:100]:
        state = after(tokens[: len(tokens) // 2])
        flags = GRAMMAR.allowed(state)
        assert flags.any() and not flags.flags.writeable
        assert flags.tolist() == [GRAMMAR.advance(state, index) is not None for index in range(len(flags))]


def test_ids_are_the_models_own_and_those_without_a_token_are_refused():
    grammar = Grammar({0: "x", 2: END, 3: "}"}, width=6)
    assert np.flatnonzero(grammar.allowed(grammar.start)).tolist() == [0]
    assert grammar.allowed(grammar.advance(grammar.start, 0)).tolist() == [True, False, True] + [False] * 3


def test_states_forget_what_is_closed():
    assert len({after(["x"]), after(["y", "+", "\\frac", "a", "}", "b", "}"])}) == 1


def test_every_dev_label_is_allowed(shared):
    labels = [row.latex for folder in shared.glob("formulas/dev/*") for row in read_labels(folder).rows]
    assert len(labels) > 2000
    assert [latex for latex in labels if not after([*canonical_tokens(latex), END])] == []


def test_docstring_example():
    failed, attempted = doctest.testmod(grammar_module)
    assert attempted and not failed

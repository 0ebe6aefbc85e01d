import contextlib

import pytest

from glyphwise.latex.canonical import canonical_tokens
from glyphwise.latex.writing import write_latex
from glyphwise.processing.drawing.corpus import Corpus
from glyphwise.processing.drawing.dice import Dice
from glyphwise.processing.drawing.errors import UndrawableError
from glyphwise.processing.drawing.labels import respelt, tokens_of
from glyphwise.processing.drawing.layout import lay_out
from glyphwise.processing.drawing.texts import Texts

AWKWARD = [
    r"\left.\frac{\partial f}{\partial x}\right|_{x=0}\quad\text{for all }n\not\equiv 1.5",
    r"{}^{14}_6\mathrm{C}\cdot\cdot\overline{AB}(^2x)\underbrace{a+b}_{n}\sqrt[3]{\hat{\bar y}}",
    r"\begin{aligned}a&=\begin{cases}1&x>0\\&y\end{cases}\\&=\|\lim_{k}\int_0^1\boldsymbol\mu\|\end{aligned}",
]


def test_recombined_formulas_are_new_and_canonical_and_can_be_laid_out(modern):
    corpus, made = Corpus([Texts.of(map(tokens_of, AWKWARD))], [1]), []
    for number in range(1000):
        with contextlib.suppress(UndrawableError):
            tokens = corpus.formula(dice := Dice([number]))
            lay_out(tokens, modern, dice)
            made.append(tokens)
    assert len(made) > 900
    assert len(set(map(tuple, made))) > 500
    assert [tokens for tokens in made if canonical_tokens(write_latex(tokens)) != tokens] == []


def test_a_text_without_a_share_is_never_drawn_from():
    corpus = Corpus([Texts.of([["a"]]), Texts.of([["b"]])], [0, 1])
    assert {corpus.real(Dice([number]))[0] for number in range(50)} == {"b"}


def test_parts_that_meet_take_their_canonical_form():
    assert respelt([".", ".", "."]) == ["\\ldots"]
    assert respelt(["\\bar", "a", "b", "}"]) == ["\\overline", "a", "b", "}"]
    with pytest.raises(UndrawableError, match=r"\^ is out of place"):
        respelt(["a", "^", "1", "}", "^", "2", "}"])


@pytest.mark.parametrize(
    ("latex", "cause"),
    [
        (r"a\wr b", r"\\wr is not in the vocabulary"),
        (r"\frac{a}{}", "an argument is empty"),
        (r"\,", "no symbol"),
        ("{" * 500, "nests"),
    ],
)
def test_what_no_reader_could_give_is_refused(latex, cause):
    with pytest.raises(UndrawableError, match=cause):
        tokens_of(latex)

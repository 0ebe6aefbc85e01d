import pytest

from glyphwise.correcting.balance import faults, loose_delimiters
from glyphwise.correcting.screening import why_skipped
from glyphwise.correcting.tokens import lex, names_of


@pytest.mark.parametrize(
    ("latex", "names"),
    [
        (r"\left(x^{10}\right\vert", r"\left( x ^ { 1 0 } \right|"),
        (r"\left ( x ^ { 1 0 } \right |", r"\left( x ^ { 1 0 } \right|"),
        (r"$$a\le\mine\;α$$", r"a \leq \mine \, \alpha"),
        (r"\leftarrow\left<\right x", r"\leftarrow \left\langle \right x"),
        (r"\begin {array}{c}\end{arr", r"\begin{array} { c } \end { a r r"),
    ],
)
def test_spellings_share_their_names(latex, names):
    assert names_of(latex) == [token.name for token in lex(latex)] == names.split()


@pytest.mark.parametrize(
    ("latex", "hard", "loose"),
    [
        (r"\left\{x^{2}\right.", 0, 0),
        ("x^{2", 1, 0),
        ("}x{", 2, 0),
        (r"{\left(x}\right)", 2, 0),
        (r"\left(x\right", 1, 0),
        ("f(x", 0, 1),
        (")x(|", 0, 3),
        ("f(x]", 0, 2),
        ("[0,f(1))", 0, 0),
        (r"]a,b[\cup(c,d]", 0, 0),
        ("x[a]+1,y[b]", 0, 0),
    ],
)
def test_unpaired_tokens_are_counted(latex, hard, loose):
    assert (faults(names_of(latex)), loose_delimiters(names_of(latex))) == (hard, loose)


@pytest.mark.parametrize(
    ("latex", "reason"),
    [
        ("", "it is empty"),
        (" $$ \n", "it is empty"),
        ("See the proof (in the appendix", "it is prose, not a formula"),
        ("Let $x^{2$ be given.", "it is prose, not a formula"),
        ("这是一个句子（不是公式", "it is prose, not a formula"),
        ("x+" * 256 + "{", "it has 513 tokens, and the limit is 512"),
        ("x" * 20_001, "it has 20,001 characters, and the limit is 20,000"),
        ("x+" * 256, None),
        (r"\text{for all real numbers } x^{2", None),
        ("sin x cos y dx dy", None),
        ("ax + by = (c", None),
    ],
    ids=range(11),
)
def test_what_is_skipped(latex, reason):
    assert why_skipped(latex) == reason

import pytest

from glyphwise.latex.canonical import canonical_tokens
from glyphwise.latex.parsing import MAX_CHARACTERS, MAX_DEPTH, LatexError


@pytest.mark.parametrize(
    ("latex", "tokens"),
    [
        (r"x^2_i", "x _ i } ^ 2 }"),
        (r"\dfrac12", r"\frac 1 } 2 }"),
        (r"{a \over b}", r"\frac a } b }"),
        (r"f''", r"f ^ \prime \prime }"),
        (r"\operatorname { s i n } x", r"\sin x"),
        (r"{\cal L} \mathbf{ab}", r"\mathcal L } \mathbf a b }"),
        (r"\left( a \right) \, \big[ b \bigr]", "( a ) [ b ]"),
        (r"a \not= b \le c", r"a \neq b \leq c"),
        (r"1, . . . , n", r"1 , \ldots , n"),
        (r"\overline{x} \bar{xy}", r"\bar x } \overline x y }"),
        (r"\sqrt[3]{x}", r"\root 3 } x }"),
        (r"\begin{pmatrix}a&b\\c&d\\\end{pmatrix}", r"( \matrix a & b \\ c & d } )"),
        (r"\begin{align}a&=b\\[2pt]&=c\end{align}", r"\aligned a = b \\ = c }"),
        (r"\text{if } x", r"\mathrm i f } x"),
        ("α≤β", r"\alpha \leq \beta"),
        (r"\mymacro x", r"\mymacro x"),
        ("", ""),
    ],
)
def test_spellings(latex, tokens):
    assert canonical_tokens(latex) == tokens.split()


@pytest.mark.parametrize("opener", ["{", "x^{", r"\sqrt", r"a\over ", r"\begin{matrix}"])
def test_nesting_is_limited(opener):
    assert "y" in canonical_tokens(opener * (MAX_DEPTH // 2 - 1) + " y")
    with pytest.raises(LatexError, match="deep"):
        canonical_tokens(opener * 1000)


def test_length_is_limited():
    assert len(canonical_tokens("x" * MAX_CHARACTERS)) == MAX_CHARACTERS
    with pytest.raises(LatexError, match="20,001 characters"):
        canonical_tokens("x" * (MAX_CHARACTERS + 1))

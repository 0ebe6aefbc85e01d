"""The bundled corrector on notation that only looks damaged."""

import pytest

from glyphwise.correcting.folder import load_corrector

VALID = r"""
\left\lgroup a+b \right\rgroup
\left\llbracket x \right\rrbracket = \left\uparrow y \right\backslash
1) 2x+3=7
a) x=1 \quad b) x^2-4=0
x \in [0;1[
t \in (0,1\rangle
[A,B\} = AB \pm BA
5\overline{)125}
F(x)]_a^b = F(b)-F(a)
\frac{a}{b} % old: \right)
x=\verb|{|
x=1\text{ use \{ here}
E=mc^2\label{eq:a(1}
\def\lp{\left(} x+1
f（x)=1
[a,b) \cup (c,d]
\left⟨ x \right⟩
3.) y = mx+b
x^2 % a comment {
""".strip().splitlines()


@pytest.fixture(scope="module")
def corrector():
    return load_corrector()


@pytest.mark.parametrize("latex", VALID)
def test_it_comes_back_untouched(corrector, latex):
    assert corrector(latex)["latex"] == corrector(latex, [])["latex"] == latex


@pytest.mark.parametrize(
    ("latex", "mended"),
    [
        (r"2\left(x+1", r"2\left(x+1\right)"),
        (r"\left\lfloor x/2", r"\left\lfloor x/2\right\rfloor"),
        (r"\left{ a \right} + \frac{1}{2", r"\left\{ a \right\} + \frac{1}{2}"),
        (r"50% + \frac{1}{2", r"50% + \frac{1}{2}"),
    ],
)
def test_a_repair_keeps_the_sense(corrector, latex, mended):
    assert corrector(latex)["latex"] == mended

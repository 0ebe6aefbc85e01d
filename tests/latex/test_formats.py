import doctest
import re
import unicodedata
from xml.etree.ElementTree import fromstring

import pytest
import typst

from glyphwise.latex import formats
from glyphwise.latex.formats import FORMATS, add_format, convert
from glyphwise.latex.parsing import LatexError
from glyphwise.latex.vocabulary import ARITY, CHARACTERS, FUNCTIONS, VOCABULARY
from glyphwise.latex.writing import write_latex

MATHML = "{http://www.w3.org/1998/Math/MathML}"
PRINTED = CHARACTERS | {name: name[1:] for name in FUNCTIONS}


def outline(latex):
    """The MathML as `tag(children)`, with each token as its text."""

    def write(element):
        tag = element.tag.removeprefix(MATHML)
        is_token = tag in ("mi", "mn", "mo", "mtext")
        return element.text or "" if is_token else f"{tag}({' '.join(map(write, element))})"

    return " ".join(map(write, fromstring(convert(latex, "mathml"))))


def plain(text):
    return re.sub(r"[\s\u2061\ufe00-\ufe0f]", "", unicodedata.normalize("NFKD", text))


def typeset(sources):
    """The characters that Typst itself sets for each formula."""
    page = typst.compile("\n".join(sources).encode(), format="html", ignore_system_fonts=True).decode()
    return [plain("".join(fromstring(math).itertext())) for math in re.findall("<math.*?</math>", page, re.S)]


def test_the_docstring_example():
    assert doctest.testmod(formats) == (0, 1)


def test_every_symbol_prints_its_character_in_mathml_and_in_typst():
    formulas = [write_latex(["\\sqrt", "1", token, "2", "}"]) for token in PRINTED]
    expected = [plain(f"1{character}2") for character in PRINTED.values()]
    assert [plain("".join(fromstring(convert(f, "mathml")).itertext())) for f in formulas] == expected
    assert typeset(convert(formula, "typst") for formula in formulas) == expected


def test_every_command_keeps_its_arguments_in_mathml_and_in_typst():
    tokens = [token for token in VOCABULARY[6:] if token not in PRINTED]
    formulas = [write_latex(["a", token, *["X", "Y", "}"] * ARITY.get(token, 0), "b"]) for token in tokens]
    expected = ["a" + "XY" * ARITY.get(token, 0) + "b" for token in tokens]
    in_mathml = [plain("".join(fromstring(convert(formula, "mathml")).itertext())) for formula in formulas]
    for texts in (in_mathml, typeset(convert(formula, "typst") for formula in formulas)):
        assert [re.sub("[^a-zA-Z]", "", text) for text in texts] == expected


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"\sqrt[3]{x}", "mroot(x 3)"),
        (r"\left(\frac{a}{b}\right.", "mrow(( mfrac(a b) )"),
        (r"\begin{aligned}a&=b\\&<c\end{aligned}", "mtable(mtr(mtd(a) mtd(= b)) mtr(mtd() mtd(< c)))"),
        (r"\begin{gathered}a\\b\end{gathered}", "mtable(mtr(mtd(a)) mtr(mtd(b)))"),
        (r"\begin{cases}1&x\\0&y\end{cases}", "mrow({ mtable(mtr(mtd(1) mtd(x)) mtr(mtd(0) mtd(y))) )"),
        (r"\not\equiv\not p\not\hat{q}", "≢ p\u0338 mover(q\u0338 ^)"),
        (r"a\quad b~c", "a \N{EM SPACE} b \xa0 c"),
        (r"\mu*\ldots", "μ ∗ …"),
        # Browsers ignore `mathvariant`, so each style is its own character.
        (r"\mathbf{x}\boldsymbol{\alpha}\mathcal{L}\mathscr{A}\mathbb{R}\mathfrak{g}", "𝐱 𝜶 ℒ 𝒜 ℝ 𝔤"),
        # Word takes a sum's operand from the row after it.
        (r"\sum_{i}a(b+c)+d", "munder(∑ i) mrow(a ( b + c )) + d"),
        (r"\left(\int_{0}\int_{1}f\right)", "mrow(( msub(∫ 0) mrow(msub(∫ 1) mrow(f)) ))"),
        (r"\xrightarrow{f}", "mrow(mspace() mover(→ mrow(f)) mspace())"),
        # As people type it
        ("$$a % note\n+b$$", "a + b"),
        (r"a\\b", "mtable(mtr(mtd(a)) mtr(mtd(b)))"),
        (r"\begin{align}a&=b\end{align}", "mtable(mtr(mtd(a) mtd(= b)))"),
    ],
)
def test_mathml_structure(latex, expected):
    assert outline(latex) == expected


def test_mathml_has_the_form_that_word_takes():
    start = '<math xmlns="http://www.w3.org/1998/Math/MathML" display='
    assert convert(r"\alpha", "mathml") == start + '"block"><mi>&#945;</mi></math>'
    assert convert("x", "mathml", inline=True) == start + '"inline"><mi>x</mi></math>'
    cells = fromstring(convert(r"a&=b\\c&=d", "mathml")).iter(MATHML + "mtd")
    assert [cell.get("columnalign") for cell in cells] == ["right", "left"] * 2
    line = fromstring(convert(r"\underline{x}", "mathml"))[0]
    assert (line.get("accentunder"), line[0].tag) == ("false", MATHML + "mrow")


@pytest.mark.parametrize("command", ["text", "textbf", "operatorname"])
def test_markup_stays_text(command):
    math = fromstring(convert(f"\\{command}{{<script>x</script>}}", "mathml"))
    assert "".join(math.itertext()) == "<script>x</script>"
    assert all(element.tag.startswith(MATHML + "m") for element in math.iter())


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"x=\frac{-b\pm\sqrt{b^{2}-4ac}}{2a}", "x = frac(-b plus.minus sqrt(b^2 - 4 a c), 2 a)"),
        (r"x_{i}(t)+y^{(n)}f''", "x_i (t) + y^((n)) f''"),
        (r"\frac{a,b}{(c;}", r"frac(a\, b, \( c\;)"),
        (r"\sqrt{f(a,b)}/2", r"sqrt(f(a, b)) \/ 2"),
        (r"a<-b", "a < -b"),
        (r"P(a|b)", "P(a|b)"),
        (r"\wp\emptyset\Re\ell", "℘ emptyset Re ell"),
        (r"\left(\frac{1}{2}\right)^{2}", "(frac(1, 2))^2"),
        (r"\left[x,1\right)", r"lr(\[ x\, 1\))"),
        (r"\left.f\right|_{0}", 'lr(""f|)_0'),
        (r"{}^{14}C", '""^14 C'),
        (r"\sqrt[3]{x}\binom{n}{k}", "root(3, x) binom(n, k)"),
        (r"\sum_{i}\int\limits_{0}\lim_{n}a\sin x", "sum_i limits(integral)_0 lim_n a sin x"),
        (r"\operatorname{tr}A\not p", 'op("tr") A cancel(p)'),
        (r"\underbrace{a+b}_{n}\overset{d}{=}\overset{a}{x}", "underbrace(a + b, n) =^d limits(x)^a"),
        (r"\mathbf{x}\mathcal{L}\mathscr{L}\mathrm{d}", "bold(upright(x)) cal(L) scr(L) upright(d)"),
        (r"\begin{aligned}a&=b\\&=c\end{aligned}", r"a & = b \ & = c"),
        (r"\begin{bmatrix}1&2\\&4\end{bmatrix}", 'mat(delim: "[", 1, 2; "", 4)'),
        (r"\begin{cases}1,&\text{if }x\\0\end{cases}", r'cases(1\, & quad "if "x, 0)'),
        (r"\text{\#f()}\#", r'"#f()"\#'),
    ],
)
def test_typst(latex, expected):
    assert convert(latex, "typst") == f"$ {expected} $"
    assert convert(latex, "typst", inline=True) == f"${expected}$"
    assert len(typeset([f"$ {expected} $"])) == 1


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        ("x_{i}^{2}", "x_{i}^{2}"),
        # CommonMark would see escapes, emphasis, a tag and a link in these.
        (r"\{a\}\|", r"\lbrace a\rbrace\Vert"),
        (r"\begin{matrix}a\\b\end{matrix}", r"\begin{matrix}a\cr b\end{matrix}"),
        (r"\bar{a}_{i}b_{j}*c*", r"\bar{a}_ {i}b_{j}\ast c\ast"),
        ("a<b>[c](d)", "a< b>[c] (d)"),
        (r"\text{a*b}\operatorname*{f}", r"\text{a*b}\operatorname*{f}"),
        ("a % note\n+b~", r"a +b\ {}"),
    ],
)
def test_markdown(latex, expected):
    assert convert(latex, "markdown") == f"$${expected}$$"
    assert convert(latex, "markdown", inline=True) == f"${expected}$"


def test_a_blank_reading_has_no_delimiters():
    assert [convert("", format) for format in ("latex", "markdown", "typst")] == ["", "", ""]


@pytest.mark.parametrize("format", ["mathml", "typst"])
@pytest.mark.parametrize(
    ("latex", "cause"),
    [
        (r"\foo x", r'unknown command "\\foo"'),
        (r"\frac{a", "expected closing"),
        ("x^a^b", "duplicate"),
        ("a\ud800", r"U\+D800"),
        (r"\operatorname{\&}", "cannot take"),
        (r"\def\a{\a\a}\a", "write the macro out"),
        ("x" * 20_001, "limit is 20,000"),
        (r"\sqrt" * 150 + " x", "100 deep"),
        (r"\sqrt" * 3900 + " x", "more than 300"),
        ("(" * 5000 + ")" * 5000, "more than 300"),
        (r"\langle" * 40, "unclosed"),
        ("{(}" * 40, "unclosed"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_what_cannot_be_converted_names_its_cause(latex, cause, format):
    with pytest.raises(LatexError, match=cause):
        convert(latex, format)


def test_the_limits_count_each_row_by_itself():
    rows = [r"(\frac{a}{b}\left[\sin x\right]"] * 200
    assert convert(r"\\".join(rows), "typst").count("frac") == 200


def test_an_unknown_format_lists_the_known_ones():
    with pytest.raises(LatexError, match=", ".join(FORMATS)):
        convert("x", "word")


def test_a_format_is_added_beside_the_latex():
    others = [{"latex": "y", "score": 0.2}, {"latex": r"\foo", "score": 0.1}]
    reading = {"latex": "x", "score": 0.5, "alternatives": others}
    assert add_format(reading, "typst") == {
        "latex": "x",
        "score": 0.5,
        "typst": "$ x $",
        "alternatives": [{"latex": "y", "score": 0.2, "typst": "$ y $"}],
    }
    assert add_format(reading, "latex") == reading == {"latex": "x", "score": 0.5, "alternatives": others}

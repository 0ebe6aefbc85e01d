import random
from itertools import pairwise

import pytest

from glyphwise.latex.canonical import canonical_tokens
from glyphwise.latex.matching import edit_distance
from glyphwise.latex.vocabulary import ARITY, VOCABULARY
from glyphwise.latex.writing import write_latex, write_with_spans

ELEVEN = "&".join("abcdefghijk")


@pytest.mark.parametrize(
    "latex",
    [
        r"x\in Z",
        r"\alpha2\beta @",
        r"a\quad b",
        r"\sqrt[3]{x}",
        r"A\xrightarrow{f}B\overset{f}{=}C",
        r"a\bmod n",
        # Primes
        r"f'g_{i}''h'^{2}x^{2\prime}y^{'}",
        r"x^{\prime_{a}}",
        # Delimiters
        r"\left(\frac{a}{b}\right)(c)",
        r"\left[\frac{a}{b}\right)^{2}",
        r"\frac{(}{\sum)}",
        r"\left\{x|\frac{a}{b}\right\}",
        r"f|_{a}=\frac{1}{2}g|_{b}",
        r"\begin{matrix}(\frac{a}{b}&c)\end{matrix}x",
        # Words
        r"a\text{ for all }b",
        r"a\quad\text{if }b\text{ otherwise},",
        r"\text{m s}^{-1}\mathrm{Tr}",
        r"\frac{\text{no slip}}{2}",
        # Matrices
        *(rf"\begin{{{kind}matrix}}a&b\\c&d\end{{{kind}matrix}}^{{T}}" for kind in ["", *"pbBvV"]),
        r"\left(x\begin{matrix}a\\b\end{matrix}\right)",
        r"\left(\begin{matrix}a\\b\end{matrix}\right]",
        r"\left.\begin{matrix}a\\b\end{matrix}\right\}=c",
        r"\left[\begin{matrix}a\\b\end{matrix}\right.",
        rf"\begin{{pmatrix}}{ELEVEN[:-2]}\end{{pmatrix}}",
        rf"\left(\begin{{array}}{{ccccccccccc}}{ELEVEN}\end{{array}}\right)",
        r"\begin{cases}a&b\\c&d\end{cases}",
        r"\left(\begin{cases}a\\b\end{cases}\right)",
        r"\left\{\begin{array}{lll}a&=&b\\c&=&d\end{array}\right.",
        r"\sum_{\substack{i<n\\j<m}}",
        r"x\begin{matrix}a\\{}[b]\\{}*\end{matrix}",
        r"x\begin{matrix}a=b\\c=d\end{matrix}",
        # Lines
        r"\begin{aligned}a&=b=c\\&\leq d\\&\quad+e\end{aligned}",
        r"\begin{aligned}&-a+b\\&=c\end{aligned}",
        r"\begin{aligned}P(x=1)_{i=0}&:=a\\1:2&\not\equiv b\\c&\overset{!}{=}d\end{aligned}",
        r"\begin{aligned}{}[a]&=b\\&[c]\end{aligned}",
        r"\begin{gathered}{}[a]\\b\end{gathered}",
        r"\left\{\begin{aligned}a&=b\\c&=d\end{aligned}\right.",
        # What only compiles with care
        r"\sqrt[{[a]}]{x}",
        r"\sqrt[{\sqrt[3]{a}}]{x}",
        r"\sqrt[{{}^{a}}]{x}",
        r"\sqrt[{{\begin{matrix}a&b\end{matrix}}}]{x}",
        r"\dot{\bar{x}}_{i}",
        r"\overline{x_{\dot{a}\dot{b}}}",
        r"\dot{\widehat{a}\widehat{b}}",
        r"{\dot{\vec{r_{i}}}}_{j}",
        r"\dot{\dot{{\mathscr{A}}x}}",
    ],
)
def test_latex_in_the_written_style_comes_back_unchanged(latex):
    assert write_latex(canonical_tokens(latex)) == latex


@pytest.mark.parametrize(
    ("tokens", "latex"),
    [
        (r"a \not = b \not \in c \not < d", r"a\neq b\notin c\not<d"),
        (r"\mathrm s i n } x", r"\sin x"),
        (r"\mathrm \mu m ~ s }", r"\mathrm{\mu m~s}"),
        (r"\matrix a = b \\ = c }", r"\begin{aligned}a&=b\\&=c\end{aligned}"),
        (r"\matrix a \\ b }", r"\begin{matrix}a\\b\end{matrix}"),
        (r"\frac a", r"\frac{a}{}"),
        (r"( \matrix a & \root", r"\left(\begin{matrix}a&\sqrt[]{}\end{matrix}\right."),
        (r"f ^ \prime", "f'"),
        ("a } b", "ab"),
        ("", ""),
    ],
)
def test_tokens_that_no_label_has(tokens, latex):
    assert write_latex(tokens.split()) == latex


def test_the_examples_are_in_the_written_style(examples):
    assert [write_latex(canonical_tokens(latex)) for latex in examples.values()] == list(examples.values())


def test_delimiters_grow_only_as_deep_as_tex_can_follow():
    latex = write_latex(["("] * 300 + ["\\sum"] + [")"] * 300)
    assert latex == r"\left(" * 50 + "(" * 250 + r"\sum" + ")" * 250 + r"\right)" * 50


def spelled_out(tokens):
    """The tokens as LaTeX, with no regard for style."""
    special = {
        "\\root": ["\\sqrt[{", "}]{", "}"],
        "\\matrix": ["\\begin{matrix}", "\\end{matrix}"],
        "\\aligned": ["\\begin{gathered}", "\\end{gathered}"],
    }
    words, closers = [], []
    for token in tokens:
        if token in ARITY:
            opening, *rest = special.get(token) or [token + "{", *["}{", "}"][-ARITY[token] :]]
            words.append(opening)
            closers += rest[::-1]
        else:
            words.append(closers.pop() if token == "}" else token)
    return " ".join(words).replace("\\\\ [", "\\\\ {}[")


def test_style_never_changes_exact_match(walks):
    assert [tokens for tokens in walks if edit_distance(write_latex(tokens), spelled_out(tokens))] == []


def test_any_token_sequence_is_written_with_balanced_braces_and_parses():
    draw = random.Random(0)
    for _ in range(500):
        latex = write_latex(draw.choices([*VOCABULARY[3:], *["}"] * 30], k=draw.randint(1, 40)))
        bare = latex.replace("\\\\", "").replace(r"\{", "").replace(r"\}", "")
        assert bare.count("{") == bare.count("}")
        canonical_tokens(latex)


@pytest.mark.parametrize(
    ("tokens", "texts"),
    [
        (r"\sin x ( \frac a } b } )", [r"\sin", "x", r"\left(", r"\frac{", "a", "}{", "b", "}", r"\right)"]),
        (r"\aligned a \not = b", [r"\begin{aligned}", "a", r"\neq", "", "b"]),
        (r"[ \matrix a } ]", ["", r"\begin{bmatrix}", "a", r"\end{bmatrix}", ""]),
        (r"} f ^ \prime 2 }", ["", "f", "", "'", "2", "}"]),
    ],
)
def test_spans_hold_each_tokens_text(tokens, texts):
    latex, spans = write_with_spans(tokens.split())
    assert [latex[start:end] for start, end in spans] == texts


def test_spans_are_in_order_and_find_every_symbol(walks):
    for tokens in walks:
        latex, spans = write_with_spans(tokens)
        edges = [0, *(edge for span in spans for edge in span), len(latex)]
        assert all(first <= second for first, second in pairwise(edges))
        for token, (start, end) in zip(tokens, spans, strict=True):
            assert token != "A" or latex[start:end] == "A"

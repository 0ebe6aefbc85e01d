import pytest

from glyphwise.latex.canonical import canonical_tokens
from glyphwise.latex.writing import write_latex
from glyphwise.reading.results import doubts_of
from glyphwise.reading.transcripts import Transcript, discounted, equation_number, join_rows


def read(latex, score=1.0):
    tokens = tuple(canonical_tokens(latex))
    return Transcript(tokens, (1.0,) * len(tokens), score)


def test_rows_are_joined_and_their_scores_multiplied():
    two = read(r"\begin{aligned}c&=d\\e&=f\end{aligned}", 0.5)
    found = join_rows([[read("a=b", 0.8), read("a=6", 0.1)], [two, read("g<h", 0.25)]])
    assert [(write_latex(one.tokens), one.score) for one in found] == [
        (r"\begin{aligned}a&=b\\c&=d\\e&=f\end{aligned}", 0.4),
        (r"\begin{aligned}a&=b\\g&<h\end{aligned}", 0.2),
        (r"\begin{aligned}a&=6\\c&=d\\e&=f\end{aligned}", 0.05),
    ]


def test_a_row_that_was_stopped_does_not_swallow_the_next():
    stopped = Transcript(("a", "=", "\\sqrt", "b"), (1.0,) * 4, 0.0, finished=False)
    (joined,) = join_rows([[stopped], [read("c=d")]])
    assert write_latex(joined.tokens) == r"\begin{aligned}a&=\sqrt{b}\\c&=d\end{aligned}"
    assert not joined.finished


@pytest.mark.parametrize(
    ("latex", "number"),
    [
        ("(1)", "1"),
        (r"(\mathrm{A}.12)", "A.12"),
        ("(3.4b)", "3.4b"),
        ("(x)", None),
        ("(1,2)", None),
        ("(2x)", None),
        ("(0.5)", None),
        (r"(3\cdot2)", None),
        ("(n+1)", None),
    ],
)
def test_equation_numbers(latex, number):
    assert equation_number(read(latex)) == number


@pytest.mark.parametrize("latex", [r"\text{Hello world}", "Introduction", r"\text{In 1905, Einstein wrote}"])
def test_prose_is_discounted(latex):
    assert discounted([read(latex)])[0].score < 0.1


@pytest.mark.parametrize(
    "latex", ["dxdydz", "ABCDE", "abc", r"\text{profit}=\text{revenue}-\text{cost}", "2ab"]
)
def test_letters_in_a_formula_are_not(latex):
    assert discounted([read(latex)])[0].score == 1


@pytest.mark.parametrize(
    ("latex", "is_stray"),
    [
        ("x+1|", True),
        (r"\|a=b", True),
        ("|x|", False),
        (r"|0\rangle", False),
        ("P(a|b)", False),
        ("f|_{0}", False),
    ],
)
def test_a_lone_bar_at_either_end_is_discounted(latex, is_stray):
    assert (discounted([read(latex)])[0].score < 0.5) == is_stray


def test_doubts_point_into_the_latex():
    transcript = Transcript(("\\alpha", "^", "2", "}", "\\leq", "b"), (0.3, 1.0, 0.9, 1.0, 0.5, 1.0), 0.1)
    assert doubts_of(transcript) == [  # In \alpha^{2}\leq b
        {"token": "\\alpha", "start": 0, "end": 6, "score": 0.3},
        {"token": "\\leq", "start": 10, "end": 14, "score": 0.5},
    ]

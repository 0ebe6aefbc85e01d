"""Expected places are worked by hand from TeX's rules, for a face whose every glyph is 0.5 em square."""

import numpy as np
import pytest

from glyphwise.latex.canonical import canonical_tokens
from glyphwise.latex.vocabulary import ARITY, CHARACTERS, FUNCTIONS, STYLES
from glyphwise.processing.drawing.dice import Dice
from glyphwise.processing.drawing.errors import UndrawableError
from glyphwise.processing.drawing.habits import Habits
from glyphwise.processing.drawing.kernels import scribble, stamp
from glyphwise.processing.drawing.layout import lay_out
from glyphwise.processing.drawing.marks import LEFT, RULE, SHAPE, TOP, Glyph

SQUARE = Glyph(0, 0.5, 0, 0, 0.5, 0.5)


class Squares:
    is_pen, wobble = False, 0

    def glyph(self, token, style="", is_small=False):
        return SQUARE

    def tall(self, token, height):
        return SQUARE

    def stretchy(self, token):
        return Glyph(1, 0, 0, 0, 0.2, 0.1)

    def rule(self, length, thickness):
        return RULE, thickness


class Middling(Dice):
    """Whatever is likelier than not happens."""

    def random(self):
        return 0.5


def boxes(latex):
    return lay_out(canonical_tokens(latex), Squares(), Middling([0]), Habits())[:, LEFT : TOP + 1]


@pytest.mark.parametrize(
    ("latex", "lefts"),
    [
        ("a+b", [0, 0.5 + 4 / 18, 1 + 8 / 18]),
        ("a=-b", [0, 0.5 + 5 / 18, 1 + 10 / 18, 1.5 + 10 / 18]),  # The minus is unary.
        ("a,b", [0, 0.5, 1 + 3 / 18]),
        ("a^{b+c}d", [0, 0.5, 0.85, 1.2, 1.6]),  # Scripts are 0.7 the size, and have no spaces.
    ],
)
def test_spaces_follow_the_atoms_classes(latex, lefts):
    assert boxes(latex)[:, 0] == pytest.approx(lefts)


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        ("a^b", [[0, 0, 0.5, 0.5], [0.5, 0.41, 0.85, 0.76]]),
        ("a_b", [[0, 0, 0.5, 0.5], [0.5, -0.15, 0.85, 0.2]]),
        ("a_b^c", [[0, 0, 0.5, 0.5], [0.5, -0.25, 0.85, 0.1], [0.5, 0.41, 0.85, 0.76]]),
        (
            r"\frac{a}{bc}",
            [
                [0.37, 0.677, 0.87, 1.177],
                [0.12, -0.686, 0.62, -0.186],
                [0.62, -0.686, 1.12, -0.186],
                [0.12, 0.23, 1.12, 0.27],
            ],
        ),
        (r"\sqrt{a}", [[0.5, 0, 1, 0.5], [0, 0, 0.5, 0.69], [0.5, 0.65, 1, 0.69]]),
        (r"\sum_a", [[0, 0, 0.5, 0.5], [0.075, -0.52, 0.425, -0.17]]),
        (r"\hat{a}", [[0, 0, 0.5, 0.5], [0.2, 0.59, 0.4, 0.69]]),
    ],
)
def test_hand_worked_boxes(latex, expected):
    assert boxes(latex) == pytest.approx(np.array(expected), abs=1e-5)


def test_brackets_grow_around_a_fraction_and_not_around_a_letter():
    half = 0.901 * (1.177 - 0.25) * 2 / 2, 0.901 * (0.686 + 0.25) * 2 / 2
    assert boxes(r"(\frac{a}{b})")[-1, [1, 3]] == pytest.approx([0.25 - max(half), 0.25 + max(half)])
    assert boxes("(a)")[-1] == pytest.approx([1, 0, 1.5, 0.5])


def test_the_brace_of_cases_leaves_an_outer_bracket_to_its_partner():
    opening, closing = boxes(r"(\begin{cases}a\\b\end{cases})")[-2:]
    assert opening[0] == 0
    assert closing[[1, 3]] == pytest.approx(opening[[1, 3]])


def test_a_blank_to_fill_in_has_a_length():
    (line,) = boxes(r"\underline{\quad}")
    assert line[2] - line[0] == pytest.approx(2)


def test_every_token_leaves_its_marks(modern):
    def count(tokens):
        return len(lay_out(tokens, modern, Dice([0])))

    for token in CHARACTERS:
        assert count([token]) == 1, token
    for token in FUNCTIONS:
        assert count([token]) == len(token) - 1
    added = dict.fromkeys([*STYLES, "\\matrix", "\\aligned", "\\overset", "\\underset", "_", "^"], 0)
    added |= dict.fromkeys(["\\sqrt", "\\root", "\\binom", "\\overrightarrow"], 2)
    for token, arity in ARITY.items():
        if token != "\\vec":  # It may or may not have a shaft.
            assert count(["A", token, *["B", "}"] * arity]) == 1 + arity + added.get(token, 1), token


def test_each_style_has_a_glyph_of_its_own(modern):
    styles = ["", *(style for style in STYLES if style != "\\mathscr")]  # This font has one script alphabet.
    shapes = {lay_out([style, "R", "}"] if style else ["R"], modern, Dice([0]))[0, SHAPE] for style in styles}
    assert len(shapes) == len(styles)
    with pytest.raises(UndrawableError, match=r"no \\mathbbx"):
        modern.glyph("x", "\\mathbb")


def test_a_pixel_gets_the_share_of_it_that_a_mark_covers():
    page = np.zeros((3, 4), np.uint8)
    mark = np.float32([[0, RULE, 0.5, 2, 3, 1, 0]])
    stamp(page, mark, np.float32([0, 0, 0, 255]), np.array([0]), np.array([[1, 1]]), False)
    assert page == pytest.approx(np.array([[0, 0, 0, 0], [127.5, 255, 255, 0], [0, 0, 0, 0]]), abs=1)


def test_a_pen_line_is_twice_its_radius_wide():
    page = scribble(np.float32([[0, 0, 20, 0, 200, 1]]), 1.5, 3.5)
    assert page[:, 15].tolist() == pytest.approx([0, 0, 0, 0, 200, 200, 200, 0, 0, 0], abs=1)

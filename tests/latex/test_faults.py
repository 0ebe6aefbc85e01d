import pytest

from glyphwise.latex.canonical import canonical_tokens
from glyphwise.latex.faults import check_canonical_label, check_label
from glyphwise.latex.parsing import LatexError


def check(latex):
    check_label(latex)
    check_canonical_label(latex, canonical_tokens(latex))
    return True


@pytest.mark.parametrize(
    ("latex", "cause"),
    [
        (r"\frac{a}{b", "braces"),
        ("}a{", "braces"),
        (r"\\frac{a}{b}", "doubled"),
        ("a$ and $b", r"\$ inside"),
        ("x^", "ends before"),
        (r"1+\frac{a}", "ends before"),
        (r"\frac", "ends before"),
        ("50% x", "bare %"),
        ("#NAME?", "bare #"),
        (r"\cancel x", "takes an argument"),
        (r"\mine{ab}", "takes an argument"),
    ],
)
def test_a_fault_is_named(latex, cause):
    with pytest.raises(LatexError, match=cause):
        check(latex)


@pytest.mark.parametrize(
    "latex",
    [
        r"\{a",
        r"a\\b",
        r"\alpha\\sin",
        r"50\%",
        r"\text{if $x$}",
        r"a\wr{b}",
        r"\R^n",
        r"a\over b",
        r"x^2",
        "é",
        r"\rm d",
    ],
)
def test_a_sound_label_passes(latex):
    assert check(latex)

import importlib
import itertools

import pytest

from glyphwise.latex.canonical import canonical_tokens
from glyphwise.latex.matching import edit_distance
from glyphwise.latex.writing import write_latex


@pytest.mark.parametrize(
    ("reading", "truth", "strict", "on_im2latex"),
    [
        (r"\frac{a}{b}", r"{ a \over b }", 0, 0),
        (r"a\quad b", "ab", 0, 0),
        (r"\sin x", r"\mathrm{sin}x", 0, 0),
        (r"\mathrm{d}x", "dx", 1, 0),
        (r"\sin x", "sinx", 3, 0),
        (r"\mathbf{v}", "v", 1, 1),
        ("x^2", "x_2", 1, 1),
        ("x^2", "x2", 2, 2),
        ("", "a+b", 3, 3),
    ],
)
def test_edits(reading, truth, strict, on_im2latex):
    assert edit_distance(reading, truth) == strict
    assert edit_distance(reading, truth, upright_is_italic=True) == on_im2latex


def test_agrees_with_the_reference_on_every_dev_label(shared, monkeypatch):
    monkeypatch.syspath_prepend(shared / "starter")
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    score, canon = importlib.import_module("score"), importlib.import_module("canon")
    labels = [latex for folder in sorted(shared.glob("formulas/dev/*")) for _, latex in score.samples(folder)]
    assert len(labels) > 2000
    for latex, other in itertools.pairwise(labels):
        tokens = canon.tokens(latex)
        assert canonical_tokens(latex) == tokens
        assert score.distance(write_latex(tokens), canon.latex(tokens), True) == 0
        for upright in (True, False):
            assert edit_distance(latex, other, upright_is_italic=not upright) == score.distance(
                latex, other, upright
            )

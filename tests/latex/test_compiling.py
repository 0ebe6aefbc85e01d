"""A small sample of what `tests/checks/compile_readings.py` does in bulk."""

import shutil

import pytest

from glyphwise.latex.writing import write_latex


@pytest.fixture
def latex_errors(checks):
    compilers = checks("compilers")
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")
    try:
        compilers.latex_errors(["x"])
    except compilers.SetupError as error:
        pytest.skip(str(error))
    return compilers.latex_errors


def test_random_formulas_and_their_first_halves_compile(walks, latex_errors):
    halves = [tokens[: len(tokens) // 2] for tokens in walks]
    assert latex_errors([write_latex(tokens) for tokens in walks + halves]) == {}


def test_the_check_blames_the_faulty_formulas_and_no_others(latex_errors):
    # The first formula defines what the second lacks, and the last two leave the rest of the file open.
    faulty = [r"\hat{\hat{a}\hat{b}}", "x^2^3", r"\frac{a", "50%"]
    formulas = [r"\hat{\hat{a}}", *faulty[:3], "y", faulty[3], "z"]
    assert list(latex_errors(formulas)) == faulty

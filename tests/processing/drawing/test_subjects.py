import re

from glyphwise.latex.writing import write_latex
from glyphwise.processing.drawing.dice import Dice
from glyphwise.processing.drawing.labels import respelt, unstyled
from glyphwise.processing.drawing.subjects import reaction, worded


def test_every_element_of_a_reaction_is_upright():
    written = [write_latex(respelt(reaction(Dice([seed])))) for seed in range(300)]
    assert not re.search("[A-Za-z]", re.sub(r"\\mathrm\{\w+\}|\\[a-zA-Z]+", "", " ".join(written)))
    assert any(r"\mathrm{C}_{6}\mathrm{H}_{12}\mathrm{O}_{6}" in latex for latex in written)


def test_words_come_back_as_text():
    written = {write_latex(respelt(worded(["x"], ["y"], Dice([seed])))) for seed in range(500)}
    assert r"x\text{ for all }y" in written


def test_a_hand_drops_all_styles_but_the_kept():
    tokens = ["\\mathrm", "k", "g", "}", "\\in", "\\mathbb", "R", "}"]
    assert unstyled(tokens, ["\\mathbb"]) == ["k", "g", "\\in", "\\mathbb", "R", "}"]

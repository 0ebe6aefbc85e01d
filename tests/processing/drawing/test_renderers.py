import shutil
import sys

import numpy as np
import pytest

from glyphwise.processing.drawing import renderers
from glyphwise.processing.drawing.corpus import Corpus
from glyphwise.processing.drawing.dice import Dice
from glyphwise.processing.drawing.errors import UndrawableError
from glyphwise.processing.drawing.renderer_browser import KatexRenderer, MathjaxRenderer, photograph
from glyphwise.processing.drawing.renderer_latex import LatexRenderer
from glyphwise.processing.drawing.renderers import TOO_LARGE, Order, Renderer
from glyphwise.processing.drawing.texts import Texts

CORPUS = Corpus([Texts.of([list("x+1"), list("a=b")])], [1])


class Blots(Renderer):
    """Prints a blot as wide as the LaTeX is long. It fails on `x`, leaves `y` blank and clips `z`."""

    name, batch = "blots", 3

    def typeset(self, orders):
        return [self.proof(order.latex) for order in orders]

    def proof(self, latex):
        if "x" in latex:
            return "no x"
        blot = np.full((2, len(latex)), 255 if latex == "y" else 0, np.uint8)
        return np.pad(blot, 0 if latex == "z" else 30, constant_values=255)


def ink_size(grey):
    return tuple(int((grey < 128).any(axis).sum()) for axis in (1, 0))


def installed(renderer):
    try:
        return renderer()
    except ValueError as error:
        pytest.skip(str(error))


def test_formulas_take_turns_across_batches_and_each_failure_is_named_once():
    formulas, refused = dict(enumerate(map(list, ["a", "x", "bb", "y", "ccc", "z"]), 1)), []
    pictures = list(Blots().in_turn(formulas, 7, 0, lambda *failure: refused.append(failure)))
    assert [picture.latex for picture in pictures] == ["a", "bb", "ccc", "a", "bb", "ccc", "a"]
    assert [ink_size(picture.grey)[1] for picture in pictures] == [1, 2, 3, 1, 2, 3, 1]
    assert refused == [(2, "no x"), (4, "its picture is blank"), (6, "its ink runs off the page")]


def test_recombining_passes_over_failures_and_follows_the_seed_and_the_renderer():
    def labels(seed, name="blots"):
        renderer = Blots()
        renderer.name = name
        return [picture.latex for picture in renderer.recombining(CORPUS, 20, seed)]

    assert len(labels(1)) == 20
    assert not any("x" in latex for latex in labels(1))
    assert labels(2) != labels(1) == labels(1) != labels(1, "other")


def test_recombining_gives_up_on_a_renderer_that_always_fails(monkeypatch):
    monkeypatch.setattr(Blots, "proof", lambda self, latex: "no ink")
    with pytest.raises(UndrawableError, match="in a row failed, the last as: no ink"):
        list(Blots().recombining(CORPUS, 1, 0))


def test_orders_vary_and_hold_only_the_vocabulary():
    orders = [Order.of(["\\sqrt", "x", "}"], Dice([seed])) for seed in range(200)]
    assert {(order.latex, order.is_display) for order in orders} == {
        (r"\sqrt{x}", True),
        (r"\sqrt{x}", False),
    }
    assert 12 <= min(order.em for order in orders) < 13 < 38 < max(order.em for order in orders) <= 40
    with pytest.raises(UndrawableError, match="not in the vocabulary"):
        Order.of(["\\input", "x"], Dice([0]))


def test_a_program_that_hangs_is_stopped(monkeypatch):
    monkeypatch.setattr(renderers, "_SECONDS", 0.1)
    with pytest.raises(TimeoutError, match="did not finish"):
        renderers.run_program([sys.executable, "-c", "import time; time.sleep(60)"])


@pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not installed")
def test_a_missing_npm_package_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NODE_OPTIONS", "--no-global-search-paths")
    with pytest.raises(ValueError, match="run: npm install katex"):
        KatexRenderer()


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_a_sheet_is_cut_into_its_cells():
    def block(width, height):
        return f'<div style="width: {width}em; height: {height}em; background: black"></div>'

    cells = [(block(3, 1), 10), (block(1, 2), 20), (block(400, 1), 10), (block(1, 28), 10)]
    first, second, wide, late = photograph("chromium", cells, 300)
    assert (ink_size(first), ink_size(second), wide, late) == ((10, 30), (40, 20), TOO_LARGE, None)


@pytest.mark.parametrize("renderer", [LatexRenderer, KatexRenderer, MathjaxRenderer])
def test_a_program_sets_sizes_and_styles_and_goes_on_after_a_failure(renderer, reader):
    total = r"\sum_{i=1}^{n}x_{i}"
    jobs = [(total, 32, True), (r"\nonsense", 32, True), (total, 32, False), (total, 16, True)]
    orders = [Order(latex, em, is_display, 0, 0) for latex, em, is_display in [*jobs, ("M" * 99, 40, True)]]
    displayed, failed, inline, small, wide = installed(renderer).typeset(orders)
    assert "Undefined control sequence" in failed
    assert wide == TOO_LARGE
    assert reader(displayed)["latex"] == reader(inline)["latex"] == total
    assert len(displayed) > len(inline)
    assert displayed.shape == pytest.approx(2 * np.array(small.shape), abs=4)


def test_latex_leaves_to_computer_modern_what_another_typeface_misprints():
    renderer = installed(LatexRenderer)
    if not {"mathptmx", "mathpazo"} <= renderer.terms.keys():
        pytest.skip("texlive-fonts-recommended is not installed")
    places = 0, 0.55, 0.65  # Computer Modern, mathptmx and mathpazo
    orders = [Order(latex, 30, True, place, 0) for latex in ("x", r"\mathbf{\Gamma}") for place in places]
    proofs = [proof.tobytes() for proof in renderer.typeset(orders)]
    assert (len(set(proofs[:3])), len(set(proofs[3:]))) == (3, 1)

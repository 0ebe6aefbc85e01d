import argparse
import json

import numpy as np
import pytest
import yaml

from glyphwise.ink.pictures import load_grey
from glyphwise.labels import read_labels
from glyphwise.processing.data.sources import load_formulas
from glyphwise.processing.drawing.fonts import installed_fonts
from glyphwise.processing.drawing.renderers import Renderer
from glyphwise.processing.drawing.studio import Studio
from glyphwise.scripts import synthesize

MODERN, SANS = "latinmodern-math.otf", "lmsans10-regular.otf"
FONTS = installed_fonts()
pytestmark = pytest.mark.skipif(not FONTS.keys() >= {MODERN, SANS}, reason="fonts-lmodern is not installed")


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run the command beside own.txt, with a list of one installed typeface and one that is not."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "own.txt").write_text("x^2+1\n{a \\over b}\n")
    sources = {
        "shares": {"printed": 1},
        "texts": {"own.txt": {"printed": 1, "labelled_by": "this test", "terms": "CC0", "permissive": True}},
        "fonts": {
            "Modern": {"package": "fonts-lmodern", "terms": "GUST", "permissive": True, "files": [MODERN]},
            "Gone": {"package": "fonts-gone", "terms": "unknown", "files": ["gone.otf"]},
        },
        "typefaces": {"modern": {"share": 1, "math": MODERN}, "gone": {"share": 1, "math": "gone.otf"}},
    }
    (tmp_path / "sources.yaml").write_text(yaml.safe_dump(sources))

    def run(*options):
        parser = argparse.ArgumentParser()
        synthesize.add_arguments(parser)
        defaults = ["--sources", "sources.yaml", "--output", "out", "--count", "4"]
        return synthesize.run(parser.parse_args([*defaults, *map(str, options)]))

    return run


def labels(folder):
    return [row.latex for row in read_labels(folder).rows]


def pictures(folder):
    return [row.picture.read_bytes() for row in read_labels(folder).rows]


def test_own_formulas_are_drawn_in_turn_for_training_and_evaluation(run, tmp_path, capsys, reader):
    assert run("--text", "own.txt") == 0
    assert labels(tmp_path / "out") == ["x^{2}+1", r"\frac{a}{b}"] * 2
    assert "typefaces left out: gone: missing the fonts gone.otf" in capsys.readouterr().err
    formulas = load_formulas(tmp_path / "out")
    assert (len(formulas.rows), formulas.problems) == (4, [])
    rows = read_labels(tmp_path / "out").rows
    assert sum(reader(load_grey(row.picture))["latex"] == row.latex for row in rows) >= 3


def test_the_seed_decides_the_pictures(run, tmp_path):
    for output, seed in (("a", 1), ("b", 1), ("c", 2)):
        run("--text", "own.txt", "--output", output, "--seed", seed)
    assert pictures(tmp_path / "a") == pictures(tmp_path / "b") != pictures(tmp_path / "c")


def test_each_formula_that_cannot_be_drawn_is_named_and_the_rest_go_on(run, tmp_path, capsys):
    huge = "M=" * 70 + "\\\\a" * 55
    lines = ["\ufeff$x$", "", "% a note", r"a\wr b", "y" * 255, "1.png\tx", huge, r"\[ z \]"]
    (tmp_path / "own.txt").write_bytes("\r\n".join(lines).encode())
    assert run("--text", "own.txt", "--permissive-only") == 1
    assert capsys.readouterr().err.splitlines() == [
        r"glyphwise: own.txt, line 4: \wr is not in the vocabulary",
        "glyphwise: own.txt, line 5: it has 255 tokens, and the limit is 254",
        "glyphwise: own.txt, line 6: it names a picture; give only the formula",
        "glyphwise: own.txt, line 7: 1,000 tries gave no picture, the last because its picture is too large",
    ]
    assert labels(tmp_path / "out") == ["x", "z", "x", "z"]


def test_recombining_makes_new_formulas(run, tmp_path):
    run("--text", "own.txt", "--recombine", "--count", 30)
    assert len(set(labels(tmp_path / "out"))) > 10


def test_a_font_changes_the_letters_and_leaves_styled_ones_alone(run, tmp_path):
    def drawn(latex, name, *options):
        (tmp_path / "own.txt").write_text(latex)
        run("--text", "own.txt", "--output", name, *options)
        return pictures(tmp_path / name)

    assert drawn("x", "a", "--font", FONTS[SANS]) != drawn("x", "b")
    assert drawn(r"\mathrm{x}", "c", "--font", FONTS[SANS]) == drawn(r"\mathrm{x}", "d")


def test_a_data_folder_is_drawn_with_its_terms(run, tmp_path):
    (tmp_path / "out").mkdir()
    assert run("--data", ".", "--permissive-only") == 0
    assert len(labels(tmp_path / "out")) == 4
    assert json.loads((tmp_path / "out/terms.json").read_text()) == {"own.txt": "CC0", "Modern": "GUST"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--data", "."], "apt-get install fonts-gone"),
        (["--data", ".", "--recombine"], "go with --text"),
        (["--text", "absent.txt"], "absent.txt"),
        (["--text", "empty.txt"], "empty.txt: the file holds no formula"),
        (["--text", "own.txt", "--count", 0], "--count must be"),
        (["--text", "own.txt", "--font", "own.txt"], "own.txt: not a TrueType"),
        (["--text", "own.txt", "--font", "own.txt", "--renderer", "latex"], "not with --renderer"),
        (["--text", "own.txt", "--output", "own.txt"], "exists already"),
        (["--text", "own.txt", "--output", "."], "exists already"),
    ],
)
def test_bad_input_is_explained_and_changes_nothing(run, tmp_path, options, message):
    (tmp_path / "empty.txt").touch()
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    with pytest.raises((ValueError, OSError), match=message):
        run(*options)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_an_interrupted_run_leaves_nothing(run, tmp_path, monkeypatch):
    def picture(studio, seed, draw=Studio.picture):
        if seed[1] == 2:
            raise KeyboardInterrupt
        return draw(studio, seed)

    monkeypatch.setattr(Studio, "picture", picture)
    with pytest.raises(KeyboardInterrupt):
        run("--text", "own.txt")
    assert sorted(file.name for file in tmp_path.iterdir()) == ["own.txt", "sources.yaml"]


@pytest.fixture
def renderer(monkeypatch):
    """Stand in for KaTeX with a program that prints a dot, and fails on fractions."""

    class Dots(Renderer):
        def __init__(self):
            self.name, self.terms = "dots", {"Dots": "MIT"}

        def typeset(self, orders):
            dot = np.pad(np.zeros((2, 2), np.uint8), 1, constant_values=255)
            return ["no fractions" if "frac" in order.latex else dot for order in orders]

    monkeypatch.setattr(synthesize, "KatexRenderer", Dots)
    return "--renderer", "katex"


def test_a_renderer_names_the_lines_that_it_fails_on(run, renderer, tmp_path, capsys):
    assert run("--text", "own.txt", *renderer) == 1
    assert capsys.readouterr().err == "glyphwise: own.txt, line 2: no fractions\n"
    assert labels(tmp_path / "out") == ["x^{2}+1"] * 4
    (tmp_path / "own.txt").write_text(r"\frac12")
    with pytest.raises(ValueError, match="holds no formula"):
        run("--text", "own.txt", "--output", "none", *renderer)
    assert not (tmp_path / "none").exists()


@pytest.mark.parametrize(
    ("options", "terms"),
    [
        (["--text", "own.txt", "--recombine"], {"the formulas": "not stated"}),
        (["--data", "."], {"own.txt": "CC0"}),
    ],
)
def test_a_renderer_prints_recombined_formulas(run, renderer, tmp_path, options, terms):
    assert run(*options, *renderer, "--count", 30) == 0
    assert len(labels(tmp_path / "out")) == 30
    assert len(set(labels(tmp_path / "out"))) > 10
    assert json.loads((tmp_path / "out/terms.json").read_text()) == terms | {"Dots": "MIT"}


@pytest.mark.parametrize(("name", "package"), [("latex", "texlive-latex-base"), ("mathjax", "nodejs")])
def test_a_missing_program_is_named_with_its_package(run, tmp_path, monkeypatch, name, package):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ValueError, match=f"apt-get install {package}"):
        run("--text", "own.txt", "--renderer", name)
    assert not (tmp_path / "out").exists()

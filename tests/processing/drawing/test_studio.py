import json
import lzma
import multiprocessing
import random
import shutil
from collections import Counter

import numpy as np
import pytest
import yaml

from glyphwise.ink.preparation import Ink, find_ink
from glyphwise.latex.canonical import canonical_tokens
from glyphwise.processing.drawing.developing import is_faithful
from glyphwise.processing.drawing.dice import Dice
from glyphwise.processing.drawing.errors import UndrawableError
from glyphwise.processing.drawing.hands import Handwriting
from glyphwise.processing.drawing.shapes import open_strokes
from glyphwise.processing.drawing.sources import BUNDLED_SOURCES, read_sources
from glyphwise.processing.drawing.studio import open_studio
from glyphwise.processing.drawing.writing import rewritten


def opened(folder, **options):
    return open_studio(folder, sources=folder / "sources.yaml", **options)


def edit_sources(folder, **sections):
    file = folder / "sources.yaml"
    file.write_text(yaml.safe_dump(yaml.safe_load(file.read_text()) | sections))


def summary(studio, seeds):
    drawings = map(studio.draw, seeds)
    return [
        (drawing.tokens, drawing.kind, drawing.ink.glyph, drawing.ink.pixels.tobytes())
        for drawing in drawings
    ]


def test_a_drawing_depends_on_its_seed_alone(studio, materials):
    seeds = [(3, number) for number in range(60)]
    state = random.getstate()
    first = summary(studio, seeds)
    assert random.getstate() == state
    assert len({pixels for *_, pixels in first}) == 60
    assert summary(opened(materials), np.array(seeds[::-1]))[::-1] == first
    assert summary(studio, [(1, 23)]) != summary(studio, [(12, 3)])


def test_a_forked_process_draws_the_same(studio):
    seeds, context = [(4, number) for number in range(20)], multiprocessing.get_context("fork")
    expected, queue = summary(studio, seeds), context.Queue()
    context.Process(target=lambda: queue.put(summary(studio, seeds)), daemon=True).start()
    assert queue.get(timeout=60) == expected


def test_training_sees_what_reading_finds_in_the_picture(studio):
    kinds, same = Counter(), 0
    for number in range(200):
        drawing, picture = studio.draw([number]), studio.picture([number])
        assert canonical_tokens(picture.latex) == drawing.tokens
        found = find_ink(picture.grey)
        same += found.glyph == drawing.ink.glyph and np.array_equal(found.pixels, drawing.ink.pixels)
        kinds[drawing.kind] += 1
    assert same >= 196
    assert min(kinds[kind] for kind in ("printed", "synthetic", "written")) > 25


def test_the_bundled_model_reads_the_print(reader, materials):
    """The labels are true to the pictures, by a judge that is independent of this code."""
    edit_sources(materials, shares={"printed": 1}, pictures={})
    studio = opened(materials)
    pictures = [studio.picture([number], longest=30) for number in range(40)]
    readings = [reader(picture.grey)["latex"] for picture in pictures]
    assert sum(reading == picture.latex for reading, picture in zip(readings, pictures, strict=True)) >= 26


def test_longest_is_kept_to(studio):
    assert max(len(studio.draw([number], longest=3).tokens) for number in range(30)) == 3
    with pytest.raises(UndrawableError, match="1,000 tries"):
        studio.draw([0], longest=0)


def test_a_swapped_symbol_changes_in_the_label_too(materials):
    """A cross is a diagonal pair of lines, and the only other small letter here is one level line."""
    row = {
        "id": "b",
        "writer": "b",
        "latex": r"\unknown",
        "strokes": [[0, 0, 64, 0]],
        "symbols": [["c", [0]]],
    }
    with (materials / "pen.jsonl").open("a") as file:
        json.dump(row, file)
    handwriting = Handwriting([open_strokes(materials / "pen.jsonl")])
    labels = Counter()
    for number in range(300):
        page = rewritten(handwriting, Dice([number]))
        columns = np.flatnonzero(page.ink.max(0) > 100)
        rows = np.flatnonzero(page.ink[:, : columns[0] + 3].max(1) > 100)
        labels["".join(page.tokens), bool(np.ptp(rows) > 9)] += 1
    assert {label for label, _ in labels} == {"x+1", "c+1"}
    assert not labels["c+1", True]
    assert labels["x+1", True] > 100


def test_lost_or_added_ink_is_noticed():
    pixels = np.zeros((24, 200), np.uint8)
    pixels[2:22, 2::10] = 255
    drawn = Ink(pixels, 20)
    assert is_faithful(Ink(pixels[::2, ::2] | pixels[::2, 1::2], 10), drawn, scale=0.5)
    assert not is_faithful(Ink(pixels[:, :180], 20), drawn)
    assert not is_faithful(Ink(pixels, 40), drawn)
    assert not is_faithful(Ink(np.maximum(pixels, 255 * np.uint8(np.arange(24) % 2)[:, None]), 20), drawn)


def test_terms_name_every_source_in_use(studio):
    free, bound = ["free.txt", "renders"], ["bound.txt.xz", "pen.jsonl", "photos"]
    assert studio.terms == dict.fromkeys(free, "CC0") | dict.fromkeys(bound, "research use") | {
        "Modern": "GUST"
    }
    assert not studio.is_permissive


def test_permissive_only_needs_and_uses_nothing_else(materials):
    for name in ("bound.txt.xz", "pen.jsonl"):
        (materials / name).unlink()
    shutil.rmtree(materials / "photos")
    studio = opened(materials, permissive_only=True)
    assert studio.terms == {"free.txt": "CC0", "renders": "CC0", "Modern": "GUST"}
    assert studio.is_permissive
    assert {studio.draw([number]).kind for number in range(30)} == {"printed"}


def test_the_bundled_list_is_permissive_only_where_that_is_known():
    free = read_sources(BUNDLED_SOURCES).only_permissive()
    assert [*free.texts, *free.strokes, *free.pictures] == ["text/im2latex.txt.xz", "train/im2latex"]
    assert "times" not in free.typefaces
    assert free.typefaces["modern"].capitals == {"mathcal": "cmsy10.pfb", "mathbb": "msbm10.pfb"}


def test_changed_sources_are_gathered_again(materials):
    def labels():
        studio = opened(materials, permissive_only=True)
        return {studio.picture([number]).latex for number in range(60)}

    assert {"x+1", "R_{17}"} <= labels()
    (materials / "free.txt").write_text("y-2\n")
    (materials / "renders/labels.tsv").write_text("a.png\tS_{17}\n")
    changed = labels()
    assert {"y-2", "S_{17}"} <= changed
    assert not {"x+1", "R_{17}"} & changed


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("free.txt", None, "missing free.txt, which .*sources.yaml lists"),
        ("photos/a.png", None, "photos/a.png"),
        ("photos/a.png", b"not a picture", "photos/a.png: "),
        ("photos/labels.tsv", b"a.png\tx\nb.png\n", "labels.tsv, line 2"),
        ("free.txt", b"\\unknown\n", "free.txt: the file holds no formula"),
        ("free.txt", "x".encode("utf-16"), "free.txt: the file is not UTF-8"),
        ("bound.txt.xz", b"plain text", "bound.txt.xz: the file is damaged"),
        ("pen.jsonl", b'\n{"strokes": []}', "pen.jsonl, line 2: expected JSON"),
        ("sources.yaml", b"a: [", "sources.yaml: not valid YAML"),
        ("sources.yaml", b"{}", "no source has a share"),
    ],
)
def test_a_bad_file_is_named(materials, name, content, message):
    if content is None:
        (materials / name).unlink()
    else:
        (materials / name).write_bytes(content)
    with pytest.raises((ValueError, FileNotFoundError), match=message):
        opened(materials)


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        ({"strokes": {}}, "the synthetic share needs .*; the written share needs `strokes`"),
        ({"shares": {"printed": -1}}, "shares: printed: "),
        ({"text": {}}, "text: Extra inputs"),
        ({"strokes": {"pen.jsonl": {"labelled_by": "me"}}}, "terms: Field required"),
        ({"strokes": {"test/pen.jsonl": {"labelled_by": "me", "terms": "CC0"}}}, "never drawn from"),
        ({"fonts": {}}, "latinmodern-math.otf is not under `fonts`"),
        ({"hands": {"proportions": "arial"}}, "arial, which is not under `typefaces`"),
        (
            {
                "fonts": {"Gone": {"package": "fonts-gone", "terms": "?", "files": ["gone.otf"]}},
                "typefaces": {"modern": {"share": 1, "math": "gone.otf"}},
            },
            "missing the fonts gone.otf; on Debian, run: apt-get install fonts-gone",
        ),
    ],
)
def test_a_bad_list_of_sources_is_explained(materials, sections, message):
    edit_sources(materials, **sections)
    with pytest.raises(ValueError, match=message):
        opened(materials)


def with_strokes(materials, name, **fields):
    sources = yaml.safe_load((materials / "sources.yaml").read_text())
    sources["strokes"][name] = {"labelled_by": "this test", "terms": "ODbL", **fields}
    (materials / "sources.yaml").write_text(yaml.safe_dump(sources))
    return open_studio(materials, sources=materials / "sources.yaml")


def test_a_missing_source_is_left_out_only_if_it_is_optional(materials):
    assert "bank.jsonl" not in with_strokes(materials, "bank.jsonl", optional=True).terms
    with pytest.raises(ValueError, match=r"missing bank\.jsonl"):
        with_strokes(materials, "bank.jsonl")


def test_a_bank_of_symbols_lends_its_shapes_and_no_expression(materials):
    reals = "\\mathbb{R}"
    row = {
        "id": "7",
        "writer": None,
        "latex": reals,
        "strokes": [[0, 64, 0, 0, 40, 64]],
        "symbols": [[reals, [0]]],
    }
    (materials / "bank.jsonl").write_text(json.dumps(row))
    (materials / "bound.txt.xz").write_bytes(lzma.compress(b"x+\\mathbb{R}\n"))
    studio = with_strokes(materials, "bank.jsonl", symbols_only=True, optional=True)
    drawings = [studio.draw((0, number)) for number in range(80)]
    assert {drawing.kind for drawing in drawings if "\\mathbb" in drawing.tokens} == {"printed", "synthetic"}
    assert studio.terms["bank.jsonl"] == "ODbL"

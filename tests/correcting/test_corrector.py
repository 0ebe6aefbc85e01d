"""The rules around the model, with a scripted one in its place."""

import numpy as np
import pytest

from glyphwise.correcting.corrector import Corrector
from glyphwise.correcting.gates import Gates
from glyphwise.correcting.opinions import Critic, encode
from glyphwise.correcting.tokens import PAD, VOCABULARY, names_of
from glyphwise.reading.mending import mended

IDS = {name: index for index, name in enumerate(VOCABULARY)}
OPEN = Gates(delimiter=0.5, symbol=0.5, weighed=0.5)


def scripted(script, gates=OPEN):
    """`script` gives a formula's edits, as (tokens up to the place, "to" or "add", name, probability)."""
    tables = {tuple(encode(names_of(latex), IDS)): edits for latex, edits in script.items()}

    def backend(ids):
        table = np.zeros((len(ids), 2, len(IDS)))
        for at, action, name, probability in tables.get(tuple(ids), []):
            table[at, int(action == "add"), IDS[name or PAD]] = probability
        return table

    return Corrector(Critic(backend, IDS), gates)


def doubt(start, score):
    return {"token": "", "start": start, "end": start + 1, "score": score}


def test_an_unchanged_formula_scores_the_chance_that_no_edit_is_needed():
    result = scripted({"a+b": [(1, "to", "c", 0.1), (3, "add", "!", 0.2)]})(" a +b\n")
    assert result == {"latex": " a +b\n", "changed": False, "score": pytest.approx(0.72), "edits": []}


def test_a_repair_needs_no_gate_and_places_with_one_picture_pool():
    edits = [(1, "to", "", 0.04), (2, "add", "}", 0.03), (4, "add", "}", 0.03)]
    script = {r"\hat{a+b": [(3, "add", "}", 0.4), (5, "add", "}", 0.1), (4, "to", "-", 0.9)], "{a+b": edits}
    corrector = scripted(script, Gates().choose(threshold=1))
    assert corrector(r"\hat{a+b")["edits"] == [
        {"start": 6, "end": 6, "old": "", "new": "}", "score": pytest.approx(0.8)}
    ]
    assert corrector("{a+b")["score"] == pytest.approx(1)


def test_a_repair_that_renders_beats_a_likelier_one():
    assert scripted({"x^{a^2": [(4, "add", "}", 0.8), (6, "add", "}", 0.1)]})("x^{a^2")["latex"] == "x^{a^2}"


def test_a_brace_after_left_or_right_gets_its_backslash():
    assert scripted({})(r"\left{x\right }")["latex"] == r"\left\{x\right \}"
    assert not scripted({})(r"{\left(x\right}")["changed"]


def test_a_repair_is_whole_or_not_made():
    half = {"x^{y^{2": [(7, "add", "}", 0.9)]}
    assert scripted(half)("x^{y^{2") == {"latex": "x^{y^{2", "changed": False, "score": 0, "edits": []}
    assert scripted(half | {"x^{y^{2}": [(8, "add", "}", 0.9)]})("x^{y^{2")["latex"] == "x^{y^{2}}"


@pytest.mark.parametrize(
    ("latex", "edit"),
    [
        ("x^3", (3, "to", "2")),
        ("1og", (1, "to", "l")),
        ("a+l", (3, "to", "1")),
        ("a+1", (3, "add", "0")),
        ("a+11", (3, "to", "")),
        ("1.5", (2, "to", "")),
        ("15", (1, "add", "+")),
    ],
)
def test_a_number_changes_only_where_the_recognizer_doubts(latex, edit):
    corrector = scripted({latex: [(*edit, 0.9999)]})
    assert not corrector(latex)["changed"]
    assert not corrector(latex, [])["changed"]
    assert not corrector(latex, [doubt(40, 0.1)])["changed"]
    assert not scripted({latex: [(*edit, 0.9999)]}, Gates("bleu", bleu=1))(latex)["changed"]
    assert corrector(latex, [doubt(edit[0] - 1, 0.5)])["changed"]


@pytest.mark.parametrize(
    ("latex", "edit"),
    [
        (r"a+\mine", (3, "to", "b")),
        (r"\hat{a}", (1, "to", "")),
        ("a^1b^2", (4, "to", "")),
        ("a+b", (3, "add", "}")),
        ("a", (1, "to", "")),
    ],
)
def test_no_edit_touches_an_unknown_macro_or_spoils_the_structure(latex, edit):
    assert not scripted({latex: [(*edit, 0.99)]})(latex)["changed"]


def test_each_kind_of_edit_has_its_threshold():
    script = {"f(x": [(3, "add", ")", 0.7)], "a+b": [(3, "to", "c", 0.7)], "[a,b)": [(5, "to", "]", 0.7)]}
    careful = scripted(script, Gates(delimiter=0.6, symbol=0.8, weighed=0.8))
    assert [careful(latex)["latex"] for latex in script] == ["f(x)", "a+b", "[a,b)"]
    assert [scripted(script)(latex)["latex"] for latex in script] == ["f(x)", "a+c", "[a,b]"]
    # Odds of 7:3 become 7:3 and 28:3.
    assert [careful("a+b", [doubt(2, score)])["latex"] for score in (0.5, 0.2)] == ["a+b", "a+c"]
    assert not careful("f(x", [])["changed"]


def test_the_bleu_gate_keeps_the_original_at_its_threshold_and_above():
    script, value = {"abcd": [(4, "to", "e", 0.9)]}, 0.1875**0.25
    results = [scripted(script, Gates("bleu", bleu=at))("abcd")["latex"] for at in (0.6, value, 0.7)]
    assert results == ["abcd", "abcd", "abce"]


def test_a_mended_reading_keeps_its_other_keys_true():
    doubts = [{**doubt(0, 0.2), "token": "a"}, {**doubt(2, 0.7), "token": "b"}]
    others = [{"latex": r"\alpha+b", "score": 0.3}, {"latex": "a+6", "score": 0.1}]
    reading = {"latex": "a+b", "score": 0.25, "doubts": doubts, "alternatives": others}
    assert mended(reading, scripted({"a+b": [(1, "to", r"\alpha", 0.5)]}), doubts, 3) == {
        "latex": r"\alpha+b",
        "score": pytest.approx(0.75 * 0.8),
        "uncorrected": "a+b",
        "edits": [{"start": 0, "end": 1, "old": "a", "new": r"\alpha", "score": pytest.approx(0.8)}],
        "doubts": [{"token": "b", "start": 7, "end": 8, "score": 0.7}],
        "alternatives": [{"latex": "a+b", "score": 0.25}, {"latex": "a+6", "score": 0.1}],
    }
    assert mended(reading, scripted({}), doubts, 3) == reading

import math
from random import Random

import pytest

from glyphwise.correcting.edits import Revision, apply, spell
from glyphwise.correcting.gates import Gates, bleu, weigh_in
from glyphwise.correcting.opinions import Suggestion
from glyphwise.correcting.tokens import lex, names_of


@pytest.mark.parametrize(
    ("latex", "first", "end", "name", "expected"),
    [
        ("x^{2", 4, 4, "}", "x^{2}"),
        ("x ^ { 2", 4, 4, "}", "x ^ { 2 }"),
        ("a + b )", 0, 0, "(", "( a + b )"),
        ("$a+b)$", 0, 0, "(", "$(a+b)$"),
        ("a } + b", 1, 2, "", "a + b"),
        ("} a", 0, 1, "", "a"),
        ("a }", 1, 2, "", "a"),
        (r"a\ }", 2, 3, "", "a\\ "),
        (r"\alpha}x", 1, 2, "", r"\alpha x"),
        (r"a|\rangle", 0, 0, r"\langle", r"\langle a|\rangle"),
        (r"\pi+r", 1, 2, "x", r"\pi xr"),
        (r"a\\b]", 2, 2, "[", r"a\\ [b]"),
    ],
)
def test_an_edit_is_spelt_in_the_formulas_manner(latex, first, end, name, expected):
    assert apply(latex, [spell(latex, lex(latex), Suggestion(1, first, end, name))]) == expected


@pytest.mark.parametrize("start", [r"\alpha^{2}+\frac{a}{\mine}  (b", r"\alpha ^ { 2 } + \frac { a } { b }"])
def test_successive_edits_are_given_in_the_inputs_places(start):
    random = Random(0)
    for _ in range(200):
        revision = Revision(start)
        for _ in range(4):
            names = names_of(revision.latex)
            first = random.randrange(len(names))
            end, name = random.choice([(first, "}"), (first, r"\pi"), (first + 1, ""), (first + 1, "y")])
            if revised := revision.then(
                spell(revision.latex, lex(revision.latex), Suggestion(1, first, end, name))
            ):
                revision = revised[0]
                assert names_of(revision.latex) == [*names[:first], *name.split(), *names[end:]]
        assert apply(start, revision.edits) == revision.latex
        assert all(start[edit["start"] : edit["end"]] == edit["old"] for edit in revision.edits)


def test_bleu_by_hand():
    assert bleu("abcd", "abcd") == 1
    assert bleu("abcd", "abce") == pytest.approx((3 / 4 * 3 / 4 * 2 / 3 * 1 / 2) ** 0.25)
    assert bleu("abcd", "abcde") == pytest.approx(math.exp(1 - 5 / 4))
    assert bleu("x", "y") == bleu("", "y") == 0


def test_a_recognizers_doubt_multiplies_the_odds():
    assert weigh_in(0.5, 0.2) == pytest.approx(0.8)
    assert weigh_in(0.9, 0.9) == pytest.approx(0.5)
    assert (weigh_in(0.1, 0), weigh_in(1, 1)) == (1, 0)


@pytest.mark.parametrize("options", [{"gate": "rouge"}, {"threshold": 1.5}, {"threshold": math.nan}])
def test_bad_gates_are_refused(options):
    with pytest.raises(ValueError, match=f"`{next(iter(options))}` is"):
        Gates().choose(**options)

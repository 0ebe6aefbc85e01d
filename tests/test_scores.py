import pytest

from glyphwise.scores import contest_score, sentence_accuracy, word_error_rate

MEASURES = (sentence_accuracy, word_error_rate, contest_score)


@pytest.mark.parametrize(
    ("predictions", "references", "expected"),
    [
        (["a + b"], ["a - b c"], (0, 0.5, 0.05)),  # The spec's own example.
        (["a - b c"], ["a + b"], (0, 0.5, 0.05)),
        ([""], [""], (1, 0, 1)),
        (["", "x"], ["a b", ""], (0, 1, 0)),
        ([r"\alpha"], [r"\alpha_"], (0, 1, 0)),
        # Pooling the edits would give 1/5, not the mean of 0 and 1.
        (["a b c d", "x"], ["a b c d", "y"], (0.5, 0.5, 0.5)),
        (["a", "a b c d"], ["a", "a b d"], (0.5, 0.125, 0.5375)),
    ],
)
def test_values(predictions, references, expected):
    sides = [[formula.split() for formula in side] for side in (predictions, references)]
    assert [measure(*sides) for measure in MEASURES] == pytest.approx(expected)


@pytest.mark.parametrize("measure", MEASURES)
def test_bad_input(measure):
    with pytest.raises(ValueError, match="2 predictions and 1 references"):
        measure([["a"], ["b"]], [["a"]])
    with pytest.raises(ValueError, match="at least one"):
        measure([], [])
    with pytest.raises(TypeError, match="not a string"):
        measure(["a + b"], ["a + b"])

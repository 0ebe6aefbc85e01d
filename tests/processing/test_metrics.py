import evaluate
import pytest

from glyphwise.processing.metrics import load_metric

# "a + b" against "a - b c" has a WER of 0.5. Spaces at the ends add no token.
PREDICTIONS, REFERENCES = ["a + b ", "007 ", "", ""], ["a - b c", " 007", " ", "x"]
EXPECTED = {"sentence_accuracy": 0.5, "wer": 0.375, "contest_score": 0.5125}


@pytest.mark.parametrize("name", EXPECTED)
def test_compute_and_add_batch(name):
    metric = load_metric(name)
    assert isinstance(metric, evaluate.Metric)
    assert metric.compute(predictions=PREDICTIONS, references=REFERENCES) == pytest.approx(
        {name: EXPECTED[name]}
    )
    metric.add_batch(predictions=PREDICTIONS[:3], references=REFERENCES[:3])
    metric.add(prediction=PREDICTIONS[3], reference=REFERENCES[3])
    assert metric.compute() == pytest.approx({name: EXPECTED[name]})


def test_combine():
    metrics = evaluate.combine([load_metric(name) for name in EXPECTED])
    assert metrics.compute(predictions=PREDICTIONS, references=REFERENCES) == pytest.approx(EXPECTED)
    metrics.add_batch(predictions=["a + b"], references=["a - b c"])
    assert metrics.compute() == pytest.approx({"sentence_accuracy": 0, "wer": 0.5, "contest_score": 0.05})


def test_two_modules_of_one_name_keep_their_own_rows():
    first, second = load_metric("wer"), load_metric("wer")
    first.add_batch(predictions=["a"], references=["a"])
    second.add_batch(predictions=["a"], references=["b"])
    assert (first.compute(), second.compute()) == ({"wer": 0}, {"wer": 1})


def test_bad_input():
    with pytest.raises(ValueError, match="choose from sentence_accuracy, wer, contest_score"):
        load_metric("bleu")
    with pytest.raises(ValueError, match="Mismatch in the number of predictions"):
        load_metric("wer").compute(predictions=["a", "b"], references=["a"])

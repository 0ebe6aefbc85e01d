import json
import shutil

import pytest

from glyphwise.scripts.cli import main

# The picture shows the first; the others are 1 edit, 2 edits and many edits from it.
LABELS = [
    r"x = { - b \pm \sqrt { b ^ 2 - 4 a c } \over 2 a }",
    r"\mathrm{x}=\frac{-b\pm\sqrt{b^{2}-4ac}}{2a}",
    r"y=\frac{-b\pm\sqrt{b^{2}-4ac}}{3a}",
    "1+1",
]


@pytest.fixture
def labelled(tmp_path, quadratic):
    def make(name, extra=""):
        (tmp_path / name / "images").mkdir(parents=True)
        shutil.copy(quadratic, tmp_path / name / "images/q.png")
        (tmp_path / name / "labels.tsv").write_text("".join(f"q.png\t{latex}\n" for latex in LABELS) + extra)
        return str(tmp_path / name)

    return make


@pytest.mark.parametrize(("name", "exact"), [("mine", 0.25), ("im2latex", 0.5)])
@pytest.mark.parametrize("backend", ["onnx", "torch"])
def test_shares(labelled, name, exact, backend, capsys):
    assert main(["evaluate", labelled(name), "--json", "--backend", backend]) == 0
    report = json.loads(capsys.readouterr().out)
    assert [report[key] for key in ("pictures", "exact", "within_1", "within_2")] == [4, exact, 0.5, 0.75]
    assert report["ms_per_picture"] > 0


def test_folders_are_pooled_and_scores_judged(labelled, reader, quadratic, capsys):
    assert main(["evaluate", labelled("mine"), labelled("im2latex"), "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert [report[key] for key in ("pictures", "exact", "sure", "sure_and_exact")] == [8, 3 / 8, 8, 3]
    assert report["calibration_error"] == pytest.approx(reader(quadratic)["score"] - 3 / 8)


def test_bad_rows_are_named_and_count_as_wrong(labelled, capsys):
    assert main(["evaluate", labelled("mine", f"gone.png\tx\nq.png\nq.png\t{'{' * 500}\nq.png\t\n")]) == 1
    out, err = capsys.readouterr()
    assert "8 (3 failed" in out and "exact match     12.5%" in out
    assert all(
        cause in err for cause in ("line 5: gone.png: no such file", "line 6: expected", "line 7: q.png")
    )


@pytest.mark.parametrize(("name", "least"), [("im2latex", 0.87), ("crohme2014", 0.67)])
def test_the_default_keeps_its_accuracy_on_dev(shared, name, least, capsys):
    assert main(["evaluate", str(shared / "formulas/dev" / name), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["exact"] >= least


@pytest.mark.parametrize(
    ("table", "header", "row"),
    [
        ("gt.txt", "", "{}\t{}\n"),
        ("metadata.csv", "file_name,text\n", "{},{}\n"),
        ("metadata.jsonl", "", '{{"file_name": "{}", "latex": "${}$"}}\n'),
    ],
)
def test_wer_and_contest_score(table, header, row, tmp_path, root, capsys):
    shutil.copy(root / "tests/pictures/one.png", tmp_path)
    # The picture shows 1+1. The error rates are 0, 2 / 4, 3 / 4, and 1 for the row that fails.
    rows = [("one.png", "1 + 1"), ("one.png", "1 - 1 c"), ("one.png", "1abc"), ("gone.png", "1+1")]
    (tmp_path / table).write_text(header + "".join(row.format(*fields) for fields in rows))
    assert main(["evaluate", str(tmp_path), "--json"]) == 1
    report = json.loads(capsys.readouterr().out)
    assert [report[key] for key in ("exact", "wer", "contest_score")] == pytest.approx(
        [0.25, 0.5625, 0.26875]
    )
    assert main(["evaluate", str(tmp_path / table)]) == 1
    assert "WER             0.5625\ncontest score   0.268" in capsys.readouterr().out

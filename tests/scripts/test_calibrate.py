import shutil

import pytest
from transformers import pipeline

import glyphwise
from glyphwise.scripts.cli import main


@pytest.fixture
def folders(tmp_path, quadratic):
    shutil.copytree(glyphwise.DEFAULT_READER, tmp_path / "model")
    shutil.copy(quadratic, tmp_path / "q.png")
    return str(tmp_path / "model"), str(tmp_path)


def test_the_score_becomes_the_share_that_is_right_and_is_saved_with_the_model(
    folders, tmp_path, quadratic, examples
):
    (tmp_path / "labels.tsv").write_text(f"q.png\t{examples[quadratic]}\n" * 90 + "q.png\tx\n" * 30)
    assert main(["calibrate", *folders]) == 0
    pipeline("formula-recognition", model=folders[0], device="cpu").save_pretrained(tmp_path / "copy")
    reader = pipeline("formula-recognition", model=tmp_path / "copy", device="cpu")
    assert reader(quadratic)["score"] == pytest.approx(0.75, abs=0.01)


def test_too_few_pictures_leave_the_model_alone(folders, tmp_path, capsys):
    (tmp_path / "labels.tsv").write_text("q.png\tx\n")
    assert main(["calibrate", *folders]) == 2
    assert "at least 100" in capsys.readouterr().err
    assert (tmp_path / "model/config.json").read_bytes() == (
        glyphwise.DEFAULT_READER / "config.json"
    ).read_bytes()

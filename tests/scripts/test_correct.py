import json

import pytest

from glyphwise.scripts.cli import main


def test_correcting_needs_no_torch(python):
    program = "import sys, glyphwise.scripts.cli as cli; cli.main(); print('torch' in sys.modules)"
    done = python("-c", program, "correct", stdin=b"x^{2\n\na + b\n")
    assert (done.stdout, done.stderr) == ("x^{2}\n\na + b\nFalse\n", "")


def test_a_file_from_windows_with_prose_in_it(tmp_path, capsys):
    (file := tmp_path / "formulas.txt").write_bytes("My formulas (draft\r\nα^{2\r\n".encode("utf-8-sig"))
    assert main(["correct", "--json", "--file", str(file)]) == 1
    printed = capsys.readouterr()
    assert [json.loads(line)["latex"] for line in printed.out.splitlines()] == ["My formulas (draft", "α^{2}"]
    assert printed.err == "glyphwise: formula 1: left as it is, because it is prose, not a formula\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["x", "--model", "inkreader"], "a corrector's is latex-bert"),
        (["x", "--threshold", "2"], "pass a number from 0 to 1"),
        (["x", "--file", "a.txt"], "not both"),
        (["--file", "wide.txt"], "wide.txt: this is not UTF-8 text"),
    ],
)
def test_unusable_options(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "wide.txt").write_bytes("x".encode("utf-16"))
    assert main(["correct", *arguments]) == 2
    assert message in capsys.readouterr().err


def test_read_takes_a_corrector(quadratic, easy, capsys):
    assert main(["read", "--corrector", str(quadratic)]) == 0
    assert capsys.readouterr().out == easy[quadratic] + "\n"
    assert main(["read", "--corrector-model", "gone", str(quadratic)]) == 2
    assert "gone: there is no such model folder" in capsys.readouterr().err

import io
import json
import os
import shutil
import sys

import numpy as np
import pytest
from PIL import Image

from glyphwise.reading.ink_engine import InkEngine
from glyphwise.scripts import console
from glyphwise.scripts.cli import main


def test_one_picture_prints_only_its_latex(cli, quadratic, examples):
    for done in (cli("read", quadratic), cli("read", "-", stdin=quadratic.read_bytes())):
        assert (done.returncode, done.stdout, done.stderr) == (0, examples[quadratic] + "\n", "")


def test_several_pictures_are_named_in_input_order(cli, easy):
    files = list(easy)[::-1]
    assert cli("read", *files).stdout.splitlines() == [f"{file}\t{easy[file]}" for file in files]


def test_json_equals_the_pipeline(cli, reader, examples):
    lines = cli("read", *examples, "--json").stdout.splitlines()
    assert list(map(json.loads, lines)) == [{"file": str(file), **reader(file)} for file in examples]


def test_a_folder_is_walked_in_natural_order(cli, quadratic, tmp_path):
    (tmp_path / "in/sub").mkdir(parents=True)
    for name in ("p10.png", "p2.PNG", "sub/a.png", "._p2.png", "notes.txt", "a.pdf", "a.json", "a.inkml"):
        shutil.copy(quadratic, tmp_path / "in" / name)
    done = cli("read", "in", cwd=tmp_path)
    names = [line.split("\t")[0].replace(os.sep, "/") for line in done.stdout.splitlines()]
    assert (names, done.returncode) == (["in/p2.PNG", "in/p10.png", "in/sub/a.png"], 0)


def test_linked_folders_are_followed_once(cli, quadratic, tmp_path):
    for name in ("in", "out"):
        (tmp_path / name).mkdir()
    shutil.copy(quadratic, tmp_path / "out/a.png")
    (tmp_path / "in/link").symlink_to(tmp_path / "out")
    (tmp_path / "out/back").symlink_to(tmp_path / "in")
    (line,) = cli("read", "in", cwd=tmp_path).stdout.splitlines()
    assert line.replace(os.sep, "/").startswith("in/link/a.png\t")


def test_a_name_may_start_with_a_dash(cli, quadratic, examples, tmp_path):
    shutil.copy(quadratic, tmp_path / "-a.png")
    assert cli("read", "--", "-a.png", cwd=tmp_path).stdout == examples[quadratic] + "\n"


def test_bad_files_are_named_and_the_rest_go_on(cli, quadratic, examples, tmp_path):
    (tmp_path / "empty.png").touch()
    (tmp_path / "cut.png").write_bytes(quadratic.read_bytes()[:400])
    (tmp_path / "text.png").write_text("hello")
    (tmp_path / "nothing").mkdir()
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (200, 300, 3), np.uint8)).save(
        tmp_path / "noise.png"
    )
    Image.new("1", (10_000, 10_000)).save(tmp_path / "huge.png")
    Image.new("L", (1, 1)).save(tmp_path / "dot.png")
    causes = {
        "empty.png": "empty",
        "cut.png": "cut short",
        "text.png": "not a picture",
        "gone.png": "no such file",
        "nothing": "holds no pictures",
        "noise.png": "noise",
        "huge.png": "over the limit",
    }
    done = cli("read", "--json", *causes, "dot.png", quadratic, cwd=tmp_path)
    *bad, dot, good = map(json.loads, done.stdout.splitlines())
    for (name, cause), result, message in zip(causes.items(), bad, done.stderr.splitlines(), strict=True):
        assert result.keys() == {"file", "error"}
        assert result["file"] == name and cause in result["error"]
        assert message == f"glyphwise: {name}: {result['error']}"
    assert (dot["latex"], good["latex"], done.returncode) == ("", examples[quadratic], 1)


@pytest.mark.skipif(sys.platform != "linux", reason="other file systems refuse such names")
def test_an_odd_file_name_stays_on_its_line(cli, quadratic, examples, tmp_path):
    shutil.copy(quadratic, tmp_path / os.fsdecode(b"a\n\x1b\xff.png"))
    assert cli("read", ".", cwd=tmp_path).stdout == f"a\\n\\x1b\\udcff.png\t{examples[quadratic]}\n"


@pytest.mark.parametrize(
    "options",
    [
        ["--model", "gone"],
        ["--threads", "0"],
        ["--top-k", "11"],
        ["--box", "1,2,3"],
        ["--report", "gone/a.html"],
        ["--format", "latex", "--inline"],
    ],
)
def test_bad_options_give_no_traceback(cli, quadratic, options):
    done = cli("read", quadratic, *options)
    assert (done.returncode, done.stdout) == (2, "")
    assert options[1] in done.stderr and "Traceback" not in done.stderr


def test_nothing_to_read_is_a_usage_error(capsys):
    assert main(["read"]) == 2
    assert "--clipboard" in capsys.readouterr().err


def test_a_format_replaces_the_latex_but_joins_it_in_json(quadratic, examples, capsys):
    assert main(["read", str(quadratic), "--format", "markdown", "--inline"]) == 0
    assert capsys.readouterr().out == f"${examples[quadratic]}$\n"
    main(["read", str(quadratic), "--format", "markdown", "--json"])
    result = json.loads(capsys.readouterr().out)
    assert (result["latex"], result["markdown"]) == (examples[quadratic], f"$${examples[quadratic]}$$")


def test_a_box_picks_one_formula_from_each_pdf_of_a_folder(easy, tmp_path, capsys):
    page = Image.new("L", (1000, 900), 255)
    for at, file in enumerate(easy):
        with Image.open(file) as image:
            page.paste(image, (100, 50 + 300 * at))
    page.save(tmp_path / "other.png")
    page.rotate(180).save(tmp_path / "a.PDF", save_all=True, append_images=[page], resolution=144, quality=95)
    assert main(["read", str(tmp_path), "--page", "2", "--box", "0,150,500,300"]) == 0
    assert capsys.readouterr().out == f"{tmp_path / 'a.PDF'}\t{list(easy.values())[1]}\n"


@pytest.fixture
def answers(monkeypatch):
    """Fix the engine's answers, to see how they are shown."""
    return lambda *results: monkeypatch.setattr(InkEngine, "read_many", lambda *_: iter(results))


def test_alternatives_and_doubts_are_indented_under_the_result(answers, capsys):
    doubts = [{"token": "2", "start": 3, "end": 4, "score": 0.7}]
    answers(
        {
            "latex": "x^{2}",
            "score": 0.6,
            "alternatives": [{"latex": "x^{z}", "score": 0.25}],
            "doubts": doubts,
        }
    )
    assert main(["read", "a.png", "--top-k", "2", "--doubts", "--format", "typst"]) == 0
    lines = ["$ x^2 $", "  score 0.60", "  or    0.25  $ x^z $", "  doubt 0.70  x^{ >>2<< }"]
    assert capsys.readouterr().out.splitlines() == lines


@pytest.mark.parametrize(
    ("first", "cause"),
    [({"latex": "\\foo"}, "unknown command"), ({"latex": "x", "truncated": True}, "cut short")],
)
def test_an_unconvertible_or_cut_reading_fails_and_the_rest_go_on(first, cause, answers, capsys):
    answers({**first, "score": 0.0}, {"latex": "y", "score": 1.0})
    assert main(["read", "a.png", "b.png", "--format", "typst", "--json"]) == 1
    out, err = capsys.readouterr()
    bad, good = map(json.loads, out.splitlines())
    assert (bad["latex"], good["typst"]) == (first["latex"], "$ y $")
    assert err.startswith("glyphwise: a.png: ") and cause in err


def test_a_report_changes_nothing_that_is_printed(quadratic, tmp_path, capsys):
    arguments = ["read", "--json", str(quadratic), "gone.png"]
    without = main(arguments), capsys.readouterr()
    assert (main([*arguments, "--report", str(tmp_path / "r.html")]), capsys.readouterr()) == without
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert page.index("gone.png") < page.index("quadratic.png")


@pytest.mark.parametrize("which", ["model", "tiny_model"])
def test_any_saved_model_is_read_without_torch(which, request, processor, python, quadratic, tmp_path):
    request.getfixturevalue(which).save_pretrained(tmp_path)
    processor.save_pretrained(tmp_path)
    program = "import sys, glyphwise.scripts.cli as cli; cli.main()\n"
    program += "print({'torch', 'transformers', 'pypdfium2', 'math_core'} & set(sys.modules))"
    result, imported = python(
        "-c", program, "read", "--json", "--model", tmp_path, quadratic
    ).stdout.splitlines()
    assert ("latex" in json.loads(result), imported) == (True, "set()")


@pytest.mark.parametrize("is_terminal", [True, False])
def test_the_progress_bar_shows_only_on_a_terminal(is_terminal, monkeypatch):
    stream = io.StringIO()
    stream.isatty = lambda: is_terminal
    monkeypatch.setattr("sys.stderr", stream)
    monkeypatch.setattr(console, "_BAR_DELAY_SECONDS", -1)
    assert list(console.Console().track("abc", 3)) == ["a", "b", "c"]
    assert ("1/3" in stream.getvalue()) == is_terminal


def test_the_engine_gives_alternatives_and_doubts_only_when_asked(tmp_path, capsys):
    file = tmp_path / "ring.json"  # o, O, 0 or a degree sign
    turns = np.linspace(0, 2 * np.pi, 40)
    file.write_text(json.dumps([np.stack([np.cos(turns), np.sin(turns)], 1).tolist()]))
    main(["read", str(file), "--json"])
    main(["read", str(file), "--json", "--top-k", "3", "--doubts", "--format", "markdown"])
    plain, full = map(json.loads, capsys.readouterr().out.splitlines())
    assert plain.keys() == {"file", "latex", "score"} and "doubts" in full
    assert 1 <= len(full["alternatives"]) <= 2
    assert all(other["markdown"] == f"$${other['latex']}$$" for other in full["alternatives"])

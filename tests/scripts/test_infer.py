import shutil

import pytest
from transformers import AutoConfig, AutoModelForImageTextToText, AutoProcessor

from glyphwise.hub_configs import find_model
from glyphwise.scripts.cli import main

QUADRATIC = r"x = \frac { - b \pm \sqrt { b ^ { 2 } - 4 a c } } { 2 a }"


@pytest.fixture(scope="module")
def closer(tmp_path_factory):
    """A LiteSATRN that would write `}` for ever, and otherwise `"` and then the end."""
    folder, source = tmp_path_factory.mktemp("closer"), find_model("lite-satrn")
    processor = AutoProcessor.from_pretrained(source)
    processor.image_processor.size = {"height": 16, "width": 16}
    config = AutoConfig.from_pretrained(source, decoding_rules={"max_run": {"1": ['"']}})
    model = AutoModelForImageTextToText.from_config(config)
    for bias, token in enumerate(["<EOS>", '"', "}"], 1):
        model.decoder.head.bias.data[processor.tokenizer.convert_tokens_to_ids(token)] = 20 * bias
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder


@pytest.fixture
def infer(tmp_path, quadratic, monkeypatch, capsys):
    """Run the command on a list, in a folder with images/a.png, and return status, output and errors."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "images").mkdir()
    shutil.copy(quadratic, tmp_path / "images/a.png")

    def run(*options, listed="a.png\n"):
        (tmp_path / "input.txt").write_bytes(listed.encode())
        capsys.readouterr()
        status, output = main(["infer", *map(str, options)]), tmp_path / "result/output.csv"
        return status, output.read_bytes().decode() if output.exists() else None, capsys.readouterr().err

    return run


def test_it_runs_as_a_module_with_the_contests_flags(python, infer, tmp_path):
    (tmp_path / "list.txt").write_text("a.png\n")
    done = python(
        *("-m", "glyphwise.scripts.infer", "--inference_type", "single", "--checkpoint", "inkreader"),
        *("--file_path", tmp_path / "list.txt", "--output_dir", tmp_path / "new/out", "--max_sequence", 99),
        *("--batch_size", 2, "--decode_type", "beam", "--beam-width", 2, "--max_cache", 1),
    )
    assert (done.returncode, done.stdout) == (0, "")
    assert (tmp_path / "new/out/output.csv").read_text() == f"a.png\t{QUADRATIC}\n"


@pytest.mark.parametrize(
    "listed",
    [
        "a.png",
        "\ufeffa.png\tx + 1\t0\r\n\r\n\t\t\r\n",
        "My pictures\n\nimage_name\tlatex\n a.png \t\n",
        'file,latex\n"a.png","f(x, y.z)"\n,\n',
        "a.png;x\n",
    ],
)
def test_lists_as_people_save_them(infer, closer, listed):
    assert infer("--checkpoint", closer, listed=listed)[:2] == (0, 'a.png\t"\n')


def test_a_bad_picture_keeps_its_row(infer, closer, tmp_path):
    (tmp_path / "images/empty.png").touch()
    status, output, errors = infer("--checkpoint", closer, listed="gone.png\na.png\nempty.png\na.png\n")
    assert (status, output) == (1, 'gone.png\t\na.png\t"\nempty.png\t\na.png\t"\n')
    assert "line 1: gone.png: there is no such file" in errors
    assert "line 3: empty.png: the file is empty" in errors


def test_the_manager_can_be_turned_off(infer, closer):
    status, output, errors = infer("--checkpoint", closer, "--decoding_manager", "False", "--max_sequence", 3)
    assert (status, output) == (0, "a.png\t} } }\n")
    assert "cut at --max_sequence 3" in errors


def test_an_ensemble(infer):
    options = "--inference_type", "ensemble", "--checkpoint", "inkreader", "inkreader", "--voting", "hard"
    result = infer(*options, "--batch_size", 1, "--max_cache", 1, listed="a.png\na.png\n")
    assert result[:2] == (0, f"a.png\t{QUADRATIC}\n" * 2)


def test_token_lists_are_checked(infer, closer, tmp_path):
    tokens = list(AutoProcessor.from_pretrained(closer).tokenizer.get_vocab().keys() - {"x"})
    (tmp_path / "most.txt").write_text("\n".join(tokens))
    (tmp_path / "x.txt").write_text("x\n")
    status, output, errors = infer("--checkpoint", closer, "--tokens_path", "most.txt")
    assert (status, output) == (2, None) and "the list lacks x;" in errors
    assert infer("--checkpoint", closer, "--tokens_path", "most.txt", "x.txt")[0] == 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["inkreader", "inkreader"], "single takes one --checkpoint"),
        (["lite-satrn"], "glyphwise train --model lite-satrn"),
        (["input.txt"], "pass the model's folder"),
        (["inkreader", "--max_sequence", 501], "500 positions"),
        (["inkreader", "--file_path", "gone.txt"], "gone.txt: there is no such file"),
    ],
)
def test_a_refusal_is_one_line_and_leaves_the_old_output(infer, tmp_path, options, cause):
    (tmp_path / "result").mkdir()
    (tmp_path / "result/output.csv").write_text("old")
    status, output, errors = infer("--checkpoint", *options)
    assert (status, output, errors.count("\n")) == (2, "old", 1) and cause in errors

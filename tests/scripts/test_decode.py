import json
import math
from pathlib import Path

import numpy as np
import pytest

from glyphwise import WordBeamSearch
from glyphwise.scripts.cli import main

# The best path spells "aa b", and the dictionary makes it "ba b".
MAT = np.array([[0, 0.6, 0.4, 0], [0, 0, 0, 1], [0, 1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 0]])
TEXTS = "--chars chars.txt --corpus corpus.txt"


@pytest.fixture
def decode(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("chars.txt").write_bytes("\ufeff ab\r\n".encode())
    Path("corpus.txt").write_text("ba b")
    np.save("line.npy", MAT)

    def run(command):
        status, printed = main(["decode", *command.split()]), capsys.readouterr()
        return status, printed.out.splitlines(), printed.err

    return run


def test_one_line_prints_only_its_text(decode):
    assert decode(f"line.npy {TEXTS}") == (0, ["ba b"], "")


def test_error_rates_pool_the_lines(decode):
    np.savetxt("word.csv", MAT[4:], delimiter=";")
    Path("truth.txt").write_text("ba b\n\nba\n")
    assert decode(f"line.npy word.csv {TEXTS} --truth truth.txt")[1] == [
        "line.npy\tba b",
        "word.csv\tb",
        "word beam search  CER 16.67%  WER 33.33%",
        "best path         CER 33.33%  WER 66.67%",
    ]


def test_json_from_a_saved_decoder_and_pytorchs_layout(decode):
    WordBeamSearch(5, "Words", 0, "ba b", " ab", "ab").save_pretrained("saved")
    with np.errstate(divide="ignore"):
        np.save("logs.npy", np.log(np.roll(MAT, 1, axis=1))[None])
    _, (line,), _ = decode(
        "logs.npy --decoder saved --values log_probabilities --blank 0 --batch-first --json"
    )
    (best,) = json.loads(line)["best"]
    assert (best["text"], best["score"]) == ("ba b", pytest.approx(math.log(0.4)))
    assert best["words"] == [{"text": "ba", "start": 0, "end": 3}, {"text": "b", "start": 4, "end": 5}]


def test_bad_files_and_lines_are_named_and_the_rest_goes_on(decode):
    np.save("three.npy", np.stack([MAT, MAT - 1, MAT], axis=1))
    np.save("narrow.npy", MAT[:, :3])
    status, lines, errors = decode(f"none.csv narrow.npy three.npy {TEXTS}")
    assert (status, lines) == (1, ["three.npy[0]\tba b", "three.npy[2]\tba b"])
    missing, narrow, logits = errors.splitlines()
    assert "none.csv: No such file" in missing
    assert "narrow.npy: the matrix has 3 columns" in narrow
    assert "three.npy[1]: frame 0:" in logits and "set --values to 'logits'" in logits


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--chars chars.txt", "--corpus or --dictionary"),
        (f"{TEXTS} --decoder saved", "leave out --chars"),
        (f"{TEXTS} --lm-type bigrams", "--lm-type is 'bigrams'"),
        (f"{TEXTS} --blank 9", "--blank is 9"),
        (f"{TEXTS} --n-best 2", "needs --json"),
        (f"{TEXTS} --truth corpus.txt corpus.txt", "2 texts, but the matrices hold 1"),
    ],
)
def test_bad_options(decode, options, message):
    status, _, errors = decode(f"line.npy {options}")
    assert status == 2 and message in errors


@pytest.mark.parametrize("table", [",0,1,2,3\n0,0,0,1,0\n1,0,0,0,1\n", '0,"0,1","0,9",0\n'])
def test_an_index_column_and_quoted_decimal_commas(decode, table):
    Path("line.csv").write_text(table)
    assert decode(f"line.csv {TEXTS}") == (0, ["b"], "")


@pytest.mark.parametrize(
    ("table", "flags", "cause"),
    [
        ("#N/A,#N/A,#N/A,#N/A\n0,0,1,0", "", "line 1: '#N/A'"),
        ("0,1,0,0", "", "probability 0"),
        ("0,0,1,0", "--values logits", "these are probabilities"),
    ],
)
def test_a_table_that_would_give_a_wrong_text_is_named(decode, table, flags, cause):
    Path("line.csv").write_text(table)
    status, _, errors = decode(f"line.csv {TEXTS} {flags}")
    assert status == 1 and cause in errors

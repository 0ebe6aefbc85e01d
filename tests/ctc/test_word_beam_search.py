import doctest
import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from glyphwise import WordBeamSearch
from glyphwise.ctc import word_beam_search

GOOD = {"beam_width": 5, "lm_type": "NGrams", "lm_smoothing": 0.1, "corpus": "a ab ba b", "chars": "ab "}
MAT = np.random.default_rng(0).dirichlet(np.ones(4), (12, 3))


def build(**changes):
    return WordBeamSearch(**{**GOOD, "word_chars": "ab", **changes})


def spelled(path):
    """Sure frames, with - for the blank."""
    return np.eye(4)[["ab -".index(char) for char in path], None]


def assert_same(found, expected, tolerance=1e-9):
    for (one,), (other,) in zip(found, expected, strict=True):
        assert (one.labels, one.words) == (other.labels, other.words)
        assert one.score == pytest.approx(other.score, abs=tolerance)


def test_the_docstring():
    assert doctest.testmod(word_beam_search) == (0, 2)


def test_it_loads_no_torch(python):
    code = "import sys, glyphwise as g; print(g.WordBeamSearch(1, 'words', 0, *'aaa').compute([[[1, 0]]]))"
    assert python("-c", code + "; print('torch' in sys.modules)").stdout.split() == ["[[0]]", "False"]


def test_bytes_and_characters_beyond_16_bits():
    decoder = WordBeamSearch(5, b"WORDS", 0, "é𝑥, 𝑥".encode(), "é𝑥 ".encode(), "𝑥é".encode())
    assert decoder.decode(spelled("a"))[0][0].text == "é𝑥"


def test_empty_batches_and_plain_results():
    assert build().compute(np.empty((0, 2, 4))) == [[], []]
    assert build().compute(np.empty((3, 0, 4))) == []
    assert type(build().compute(spelled("a"))[0][0]) is int


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        *(({"beam_width": width}, "`beam_width`") for width in (0, -1, 2.5, "5", True, 10**9)),
        ({"lm_type": "Bigrams"}, "`lm_type`.*NGramsForecastAndSample"),
        *(({"lm_smoothing": k}, "`lm_smoothing`") for k in (-0.1, math.nan, math.inf, None)),
        *(({"corpus": corpus}, "`corpus` holds no word") for corpus in ("", "12, 3")),
        ({"corpus": None}, "`corpus` is of type"),
        ({"word_chars": "abc"}, "`word_chars` holds 'c'"),
        ({"word_chars": "xy"}, "`word_chars` holds 'x', 'y'"),
        ({"word_chars": ""}, "`word_chars` is empty"),
        ({"chars": "abb "}, "`chars` holds 'b'"),
        *(({name: b"a\xff"}, f"`{name}` is not UTF-8") for name in ("corpus", "chars", "word_chars")),
        ({"dictionary": []}, "`dictionary` holds no word"),
        ({"dictionary": [1]}, "`dictionary` is of type int"),
    ],
)
def test_bad_settings(changes, message):
    with pytest.raises(ValueError, match=message):
        build(**changes)


@pytest.mark.parametrize(
    ("mat", "message"),
    [
        (MAT[:, 0], "3 dimensions"),
        (MAT[None], "3 dimensions"),
        (MAT[..., :3], "3 columns.*need 4"),
        ([[[1, 0, 0, 0]], [[1]]], "rectangular"),
        ([[["a"] * 4]], "real numbers"),
        (np.where(np.arange(36).reshape(12, 3, 1) == 7, np.nan, MAT), "line 1, frame 2: it holds NaN"),
        (MAT * np.inf, "infinite"),
        (np.log(MAT), "'log_probabilities'"),
        (np.log(MAT) + 3, "'logits'"),
        (MAT / 2, "sum to 0.5"),
        ([[[1.5, -0.5, 0, 0]]], "not probabilities"),
        (MAT * 0, "`lengths`"),
    ],
)
def test_bad_matrices(mat, message):
    with pytest.raises(ValueError, match=f"`mat`.*{message}"):
        build().compute(mat)


@pytest.mark.parametrize(
    "option",
    [
        *({"lengths": lengths} for lengths in ([1, 2], [1, 2, 13], [1, -1, 2], [1.5, 1, 1])),
        *({"values": values} for values in ("scores", "log_probabilities")),
        *({"n_best": count} for count in (0, 6)),
        {"blank": 4},
        {"threads": 0},
    ],
)
def test_bad_options(option):
    with pytest.raises(ValueError, match=f"`{next(iter(option))}"):
        build().decode(MAT, **option)


@pytest.mark.parametrize("value", [math.nan, math.inf])
def test_bad_logits(value):
    with pytest.raises(ValueError, match="line 0, frame 0"):
        build().decode([[[0, value, 0, 0]]], values="logits")


def test_too_long_a_line_is_refused_before_it_is_read():
    with pytest.raises(ValueError, match="allows 20,000,000"):
        build().compute(np.broadcast_to(0.25, (10**9, 1, 4)))


def test_scores_frames_and_probabilities_by_hand():
    mat = spelled("-aa-b -b ")
    mat[4, 0] = [0, 0.6, 0, 0.4]
    ((best, second),) = build().decode(mat, n_best=5)
    assert (best.text, best.labels, second.text) == ("ab b ", [0, 1, 2, 1, 2], "a b ")
    assert best.words == [("ab", 1, 5), ("b", 7, 8)]
    assert best.char_probabilities == [1, 0.6, 1, 1, 1]
    lm_score = math.log(1 / 4 * 0.1 / 1.4) / 2
    assert (best.ctc_score, best.lm_score) == pytest.approx((math.log(0.6), lm_score))
    assert best.score == pytest.approx(math.log(0.6) + lm_score)


def test_a_completed_word_has_the_frames_of_its_prefix():
    ((best,),) = build(corpus="abba").decode(spelled(" ab-"))
    assert (best.text, best.words, best.char_probabilities) == (" abba", [("abba", 1, 3)], [1, 1, 1, 0, 0])


def test_a_line_ends_in_a_whole_word():
    decoder, mat = build(corpus="aa ab b"), [[[0.9, 0.1, 0, 0]]]
    assert decoder.compute(mat) == [[1]]
    assert decoder.decode(mat, whole_words=False)[0][0].text == "a"


@pytest.mark.parametrize(
    ("mode", "path", "text"), [("NGrams", "a", "ab"), ("NGrams", "b a", "b aa"), ("Words", "b a", "b ab")]
)
def test_the_likeliest_word_completes_a_line_that_no_beam_ends(mode, path, text):
    assert build(corpus="ab ab b aa", lm_type=mode).decode(spelled(path))[0][0].text == text


@pytest.mark.parametrize("dictionary", ["a\nb\nbb", ["bb", b"a", "b"]])
def test_a_dictionary_apart_from_the_corpus(dictionary):
    decoder = build(corpus="a ab b a b", dictionary=dictionary, lm_smoothing=1)
    # The counts are a: 2, b: 2 and bb: 1. No pair crosses the unknown word, so "a b" occurs once.
    for path, chance in {"b-b ": 1 / 5, "a b ": (2 / 5 * 2 / 5) ** 0.5, "b b-b ": (2 / 5 / 5) ** 0.5}.items():
        assert decoder.decode(spelled(path))[0][0].score == pytest.approx(math.log(chance))
    assert decoder.compute(spelled("ab")) == [[]]


def test_a_dictionary_needs_no_corpus_and_may_hold_spaces():
    assert build(corpus="", dictionary=["a b", "b"], word_chars="ab ").compute(spelled("a")) == [[0, 2, 1]]


def test_padding_is_not_read():
    padded, lengths = MAT.copy(), [12, 5, 0]
    padded[5:, 1] = padded[:, 2] = np.nan
    alone = [build().decode(MAT[:length, [line]])[0] for line, length in enumerate(lengths)]
    assert build().decode(padded, lengths=torch.tensor(lengths)) == alone


@pytest.mark.parametrize("blank", [0, 1, 3, -2])
def test_the_blank_in_any_column(blank):
    moved = np.insert(MAT[..., :3], blank % 4, MAT[..., 3], axis=2)
    assert build().decode(moved, blank=blank) == build().decode(MAT)


def test_logarithms_and_tensors():
    decoder, logs = build(), torch.tensor(MAT, requires_grad=True).log()
    expected, before = decoder.decode(MAT), logs.clone()
    assert_same(decoder.decode(logs, values="log_probabilities"), expected)
    assert_same(decoder.decode(logs.transpose(0, 1) + 900, values="logits", batch_first=True), expected)
    assert torch.equal(logs, before)
    rounded = logs.bfloat16()
    assert_same(decoder.decode(rounded, values="logits"), decoder.decode(rounded.double().softmax(2)))
    assert decoder.decode(torch.tensor(spelled("ba")).log(), values="log_probabilities")[0][0].text == "ba"


def test_threads_change_nothing():
    decoder, mat = build(beam_width=50), np.random.default_rng(1).dirichlet(np.ones(4), (200, 16))
    expected = decoder.decode(mat, threads=1)
    assert decoder.decode(mat, threads=4) == expected
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda line: decoder.decode(mat[:, [line]])[0], range(16))) == expected

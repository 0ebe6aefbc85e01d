import math
from itertools import pairwise

import numpy as np
import pytest
from ctc_cases import cases, read
from ctc_oracles import Oracle

from glyphwise import WordBeamSearch
from glyphwise.ctc.settings import LM_TYPES


def problem(seed, mode, frames):
    rng = np.random.default_rng(seed)
    chars, word_chars = [("ab ", "ab"), (".ba ", "ab"), ("cab", "abc"), ("a cb", "abc")][seed % 4]
    corpus = " ".join(
        "".join(rng.choice(list(word_chars), rng.integers(1, 4))) for _ in range(rng.integers(1, 12))
    )
    mat = rng.dirichlet(np.full(len(chars) + 1, rng.choice([0.3, 1])), (frames, 1))
    return (mode, float(rng.choice([0, 0.01, 1])), corpus, chars, word_chars), mat


def scores(width, arguments, mat):
    (found,) = WordBeamSearch(width, *arguments).decode(mat, n_best=width, whole_words=False)
    assert all(one.score >= following.score - 1e-12 for one, following in pairwise(found))
    return {one.text: one.score for one in found}


def test_the_references_cases(shared):
    every = list(cases(shared / "word-beam-search"))
    assert len(every) == 40
    for case, arguments, mat in every:
        assert WordBeamSearch(*arguments).compute(mat) == case["labels"], case["id"]


@pytest.mark.parametrize("mode", LM_TYPES)
def test_a_wide_beam_gives_every_text_the_score_of_exhaustive_search(mode):
    for seed in range(50):
        arguments, mat = problem(seed, mode, 1 + seed % 5)
        assert scores(1400, arguments, mat) == pytest.approx(
            Oracle(*arguments).exhaustive(mat[:, 0].tolist())
        )


@pytest.mark.parametrize("mode", LM_TYPES[:3])
def test_a_narrow_beam_keeps_what_a_search_without_shortcuts_keeps(mode):
    for seed in range(100):
        (arguments, mat), width = problem(seed, mode, 14), 1 + seed % 7
        assert scores(width, arguments, mat) == pytest.approx(
            Oracle(*arguments).pruned(mat[:, 0].tolist(), width)
        )


@pytest.mark.parametrize("mode", LM_TYPES[:3])
def test_100_000_frames_do_not_underflow(mode):
    rng, words, chars = np.random.default_rng(0), ["abc", "bad", "cab", "dab"], "abcd "
    text = " ".join(rng.choice(words, 12_500)) + " "
    mat = np.full((100_000, 1, 6), 0.01)
    mat[np.arange(0, 100_000, 2), 0, [chars.index(char) for char in text]] = mat[1::2, 0, 5] = 0.95
    ((best,),) = WordBeamSearch(10, mode, 1, " ".join(words), chars, "abcd").decode(mat)
    assert best.text == text
    assert 100_000 * math.log(0.95) < best.ctc_score < math.log(np.finfo(float).tiny)
    assert best.words[-1] == (text[-4:-1], 99_992, 99_997)


def test_a_real_line_a_thousand_times_over_reads_the_same_each_time(shared):
    folder = shared / "word-beam-search"
    texts = [read(folder, f"iam/{name}.txt") for name in ("corpus", "chars", "word_chars")]
    decoder, mat = WordBeamSearch(25, "Words", 0, *texts), np.load(folder / "data/iam/mat_0.npy")
    gap = np.eye(80)[[[0]]]
    (once,), (often,) = (decoder.compute(np.tile(np.concatenate([mat, gap]), (n, 1, 1))) for n in (1, 1000))
    assert len(once) > 30
    assert often == once * 1000


def test_ties_go_to_the_kept_text_and_then_to_the_lower_label():
    for chars in ("ab.", ".ba", "b.a"):
        (found,) = WordBeamSearch(3, "Words", 0, "b a", chars, "ab").decode([[[0.25] * 4]], n_best=3)
        assert [one.text for one in found] == ["", *chars[:2]]


@pytest.mark.parametrize(("mode", "path"), [("Words", [1, 1, 0]), ("NGrams", [0, 2, 0, 2, 3])])
def test_no_possible_text_gives_an_empty_one(mode, path):
    decoder, mat = WordBeamSearch(5, mode, 0, "a", "ab ", "ab"), np.eye(4)[path, None]
    assert decoder.compute(mat) == [[]]
    assert [(one.text, one.score) for one in decoder.decode(mat)[0]] == [("", -math.inf)]

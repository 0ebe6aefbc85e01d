import itertools
import math
import random

import numpy as np
import pytest

from glyphwise.reading.search import Lexicon, Search
from glyphwise.reading.voting import Vote

TOKENS = ["<pad>", "<s>", "</s>", *"abcdefg", "^", "}"]
START, END, A, B, C, POWER, CLOSE = 1, 2, 3, 4, 5, 10, 11
LEXICON = Lexicon.of({token: index for index, token in enumerate(TOKENS)}, len(TOKENS))
AMPLE_INK = range(200)


class Scripted:
    """Writes `text` with probability 0.5 a token while its history is right, and drafts it unreliably."""

    def __init__(self, text, reliability=1, drafts=3):
        self.text, self.reliability, self.drafts = [*text, END], reliability, drafts
        self.draw, self.passes = random.Random(0), 0

    def encode(self, cells):
        return []

    def step(self, history, known, tokens):
        self.passes += 1
        history = history[:known] + tokens
        scores = np.full((len(tokens), 1 + self.drafts, len(TOKENS)), math.log(0.5 / 11))
        for at in range(len(tokens)):
            is_right = history[: known + at + 1] == [START, *self.text][: known + at + 1]
            for ahead in range(1 + self.drafts):
                knows = is_right and (ahead == 0 or self.draw.random() < self.reliability)
                token = self.text[min(known + at + ahead, len(self.text) - 1)] if knows else 9
                scores[at, ahead, token] = math.log(0.5)
        return scores, history


class Tabled:
    """Each picture is a table from whole readings to their probabilities, which decides every next token."""

    def __init__(self):
        self.encoded = 0

    def encode(self, table):
        self.encoded += 1
        return table, []

    def step(self, state, known, tokens):
        table, history = state[0], state[1][:known] + tokens
        masses = np.full((len(tokens), 1, len(TOKENS)), 1e-12)
        for at in range(len(tokens)):
            before = tuple(history[1 : known + at + 1])
            for ids, probability in table.items():
                if ids[: len(before)] == before:
                    masses[at, 0, (*ids, END)[len(before)]] += probability
        return np.log(masses / masses.sum(-1, keepdims=True)), (table, history)


@pytest.mark.parametrize("guided", [False, True])
@pytest.mark.parametrize("reliability", [0, 0.5, 1])
@pytest.mark.parametrize("length", [1, 7, 40])
def test_drafts_and_guides_change_neither_tokens_nor_score(reliability, length, guided):
    draw = random.Random(length)
    text = draw.choices(range(3, 9), k=length)
    guide = [token for token in text if draw.random() < 0.9] * guided
    found = Search(Scripted(text, reliability), LEXICON, AMPLE_INK).greedy(guide)
    assert (list(found.ids), found.finished) == (text, True)
    assert found.log_probability == pytest.approx((length + 1) * math.log(0.5))


@pytest.mark.parametrize(("reliability", "guided", "passes"), [(0, False, 41), (1, False, 11), (0, True, 1)])
def test_right_drafts_save_passes(reliability, guided, passes):
    backend = Scripted([A, B] * 20, reliability)
    Search(backend, LEXICON, AMPLE_INK).greedy([A, B] * 20 * guided)
    assert backend.passes == passes  # At best one token in the first pass, and four in each later one.


def test_the_limit_is_kept_and_reported():
    found = Search(Scripted([A] * 50), LEXICON, AMPLE_INK, limit=10).greedy()
    assert (found.ids, found.finished) == ((A,) * 10, False)


def test_repeats_are_a_loop_only_beyond_the_ink():
    text = [C, C, *[A, B, B] * 30]
    assert list(Search(Scripted(text), LEXICON, AMPLE_INK).greedy().ids) == text
    backend = Scripted(text)
    found = Search(backend, LEXICON, range(20)).greedy()
    assert (found.ids, found.finished, found.log_probability) == ((C, C, A, B, B), False, -math.inf)
    assert backend.passes < 10


@pytest.mark.parametrize(
    ("likeliest", "allowed"),
    [
        ((A, POWER, B), (A, POWER, B, CLOSE)),
        ((A, CLOSE), (A,)),
        ((A, POWER, CLOSE), (A, POWER, B, CLOSE)),
        ((A, POWER, B, CLOSE, POWER, B, CLOSE), (A, POWER, B, CLOSE)),
    ],
)
def test_the_grammar_overrules_the_model(likeliest, allowed):
    assert Search(Tabled(), LEXICON, {likeliest: 0.9, allowed: 0.1}).greedy().ids == allowed


@pytest.mark.parametrize("seed", range(10))
def test_the_beam_finds_the_likeliest_readings_of_all(seed):
    readings = [ids for length in (1, 2, 3) for ids in itertools.product((A, B, C), repeat=length)]
    table = dict(zip(readings, np.random.default_rng(seed).dirichlet([0.15] * len(readings)), strict=True))
    search = Search(Tabled(), LEXICON, table)
    found = search.beam(search.greedy(), 8)[:3]
    assert [hypothesis.ids for hypothesis in found] == sorted(table, key=table.get, reverse=True)[:3]
    assert [math.exp(one.log_probability) for one in found] == pytest.approx(
        [table[one.ids] for one in found]
    )


def test_a_sure_reading_takes_one_look():
    backend = Tabled()
    vote = Vote(backend, LEXICON, {(A,): 0.99, (B,): 0.01}, iter([{(B,): 1.0}] * 9))
    assert (vote.winner.ids, backend.encoded) == ((A,), 1)
    assert [other.ids for other in vote.runners_up(1)][:1] == [(B,)]


def test_looks_that_agree_end_the_vote_early():
    backend = Tabled()
    vote = Vote(backend, LEXICON, {(A,): 0.6, (B,): 0.4}, iter([{(B,): 1.0}] * 9))
    assert (vote.winner.ids, vote.winner.support, backend.encoded) == ((B,), pytest.approx(0.8), 3)


def test_every_looks_second_choice_can_win():
    looks = [{(favourite,): 0.55, (A, A): 0.45} for favourite in (B, C, 6)]
    winner = Vote(Tabled(), LEXICON, looks[0], iter(looks[1:])).winner
    assert (winner.ids, winner.support) == ((A, A), pytest.approx(0.45))


def test_doubt_falls_on_the_token_where_readings_part():
    looks = [{(A, B, C): 0.7, (A, A, C): 0.3}, {(A, B, C): 0.5, (A, C, C): 0.5}]
    assert Vote(Tabled(), LEXICON, looks[0], iter(looks[1:])).winner.certainties() == pytest.approx(
        [1, 0.6, 1]
    )


@pytest.mark.parametrize("seed", range(10))
def test_the_winner_has_most_support_among_the_looks_favourites(seed):
    readings = list(itertools.product((A, B, C), repeat=2))
    looks = [
        dict(zip(readings, row, strict=True)) for row in np.random.default_rng(seed).dirichlet([1] * 9, 5)
    ]
    support = {ids: np.mean([look[ids] for look in looks]) for ids in readings}
    winner = Vote(Tabled(), LEXICON, looks[0], iter(looks[1:])).winner
    assert winner.support == pytest.approx(support[winner.ids])
    assert all(support[winner.ids] >= support[Search(Tabled(), LEXICON, look).greedy().ids] for look in looks)

import math
import random

import numpy as np
import pytest

from glyphwise.reading.search import greedy_search

START, END = 1, 2


class Scripted:
    """Writes `text` with probability 0.5 a token while its history is right, and drafts it unreliably."""

    def __init__(self, text, reliability, drafts=3):
        self.text, self.reliability, self.drafts = [*text, END], reliability, drafts
        self.draw, self.passes = random.Random(0), 0

    def encode(self, cells):
        return []

    def step(self, history, known, tokens):
        self.passes += 1
        history = history[:known] + tokens
        scores = np.full((len(tokens), 1 + self.drafts, 10), math.log(0.5 / 9))
        for at in range(len(tokens)):
            is_right = history[: known + at + 1] == [START, *self.text][: known + at + 1]
            for ahead in range(1 + self.drafts):
                knows = is_right and (ahead == 0 or self.draw.random() < self.reliability)
                token = self.text[min(known + at + ahead, len(self.text) - 1)] if knows else 9
                scores[at, ahead, token] = math.log(0.5)
        return scores, history


@pytest.mark.parametrize("reliability", [0, 0.5, 1])
@pytest.mark.parametrize("length", [0, 1, 7, 40])
def test_drafts_change_neither_tokens_nor_score(reliability, length):
    text = random.Random(length).choices(range(3, 9), k=length)
    found = greedy_search(Scripted(text, reliability), None, START, END)
    assert (found.ids, found.finished) == (text, True)
    assert found.log_probability == pytest.approx((length + 1) * math.log(0.5))


@pytest.mark.parametrize(("reliability", "passes"), [(0, 41), (1, 11)])
def test_right_drafts_save_passes(reliability, passes):
    backend = Scripted([3, 4] * 20, reliability)
    greedy_search(backend, None, START, END)
    assert backend.passes == passes  # At best one token in the first pass, and four in each later one.


def test_the_limit_is_kept_and_reported():
    found = greedy_search(Scripted([3] * 50, 1), None, START, END, limit=10)
    assert (found.ids, found.finished) == ([3] * 10, False)

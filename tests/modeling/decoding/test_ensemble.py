import copy
import math
import tempfile
import weakref
from dataclasses import replace

import pytest

from glyphwise.ink.errors import PictureError
from glyphwise.modeling.decoding.batch_engine import BatchEngine
from glyphwise.modeling.decoding.ensemble import Ensemble, Member, tally
from glyphwise.modeling.decoding.search import Hypothesis
from glyphwise.modeling.decoding.swapping import SwappingEnsemble
from glyphwise.processing.tokenization_literal import LiteralTokenizer


def member(model, processor, name="one"):
    return Member(name, model.config, processor, lambda: copy.deepcopy(model))


def said(token, probability, finished=True):
    return Hypothesis((token,) * bool(token), (math.log(probability),), finished)


@pytest.mark.parametrize(
    ("votes", "winner", "support"),
    [
        ([said(5, 0.9), said(6, 0.1), said(6, 0.2)], (6,), 0.1),
        ([said(5, 0.2), said(6, 0.6)], (6,), 0.3),
        ([said(5, 0.5), said(6, 0.5)], (5,), 0.25),
        ([said(5, 0.9), said(0, 0.3), said(0, 0.3)], (), 0.2),
        ([said(5, 0.9, False), said(5, 0.9, False), said(6, 0.3)], (6,), 0.1),
    ],
    ids=["most votes", "most probability", "earliest", "empty", "finished"],
)
def test_the_hard_vote(votes, winner, support):
    (best, own), *_ = tally([[vote] for vote in votes])
    assert (best.ids, own) == (winner, pytest.approx(support))


def test_alternatives_have_no_vote():
    ballots = [[said(5, 0.4), said(7, 0.3)], [said(6, 0.2), said(7, 0.3), said(5, 0.1)]]
    assert [(one.ids, round(own, 3)) for one, own in tally(ballots)] == [
        ((5,), 0.2),
        ((7,), 0.3),
        ((6,), 0.1),
    ]


@pytest.mark.parametrize(
    ("tokens", "cause"), [("ba", "different orders"), ("ac", "only one of them has b c")]
)
def test_vocabularies_must_match(build, tokens, cause):
    first, second = (build(tokenizer=LiteralTokenizer.from_vocabulary(own)) for own in ("ab", tokens))
    with pytest.raises(ValueError, match=f"one and two cannot vote together.*{cause}"):
        Ensemble([member(*first), member(*second, "two")])


def test_a_tokenizer_larger_than_its_model_is_refused(build):
    model, processor = build()
    processor.tokenizer.add_tokens(["z"])
    with pytest.raises(ValueError, match="scores 7 tokens, and its tokenizer has 8"):
        Ensemble([member(model, processor)])


@pytest.mark.parametrize(("voting", "width"), [("soft", 3), ("hard", 1)])
def test_max_cache_changes_no_result(build, model, processor, easy, voting, width):
    members = [member(model, processor), member(*build(tokenizer=processor.tokenizer))]
    pictures = [*easy, PictureError("bad"), PictureError("worse"), PictureError("worst"), *easy]
    whole = BatchEngine(Ensemble(members), Ensemble(members).manager(), voting, width, 2, max_length=6)
    expected = list(whole.transcribe_many(pictures))
    assert len({outcome[0].tokens for outcome in expected[:3]}) == 3
    assert list(replace(whole, ensemble=SwappingEnsemble(members, 2)).transcribe_many(pictures)) == expected


def test_encoders_and_decoders_take_turns_in_memory(build, examples, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    model, processor = build(end_bias=40)
    halves, seen = {"encoder": weakref.WeakSet(), "decoder": weakref.WeakSet()}, set()

    def look(*_):
        files = list(tmp_path.glob("*/*.safetensors"))
        seen.add((len(halves["encoder"]), len(halves["decoder"]), len(files)))
        assert all(file.parent.stat().st_mode & 0o077 == 0 for file in files)

    def load():
        own = copy.deepcopy(model)
        for name, alive in halves.items():
            alive.add(getattr(own, name))
            getattr(own, name).register_forward_pre_hook(look)
        return own

    ensemble = SwappingEnsemble([Member("one", model.config, processor, load)] * 2, max_cache=2)
    assert len(list(BatchEngine(ensemble, None, batch_size=2).read_many(examples))) == 10
    assert seen == {(2, 0, 0), (2, 0, 2), (0, 2, 4), (0, 2, 2)}
    assert not list(tmp_path.glob("glyphwise-*"))

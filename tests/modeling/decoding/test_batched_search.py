import math
from itertools import product

import pytest
import torch

from glyphwise.modeling.decoding.manager import DecodingManager
from glyphwise.modeling.decoding.search import encode, read_tokens, search
from glyphwise.processing.tokenization_literal import LiteralTokenizer

KINDS = ["satrn", "cnn"]


def noise(count=6):
    return {"pixel_values": 3 * torch.randn(count, 3, 8, 8, generator=torch.Generator().manual_seed(1))}


def run(models, tokenizer, inputs, **options):
    encoded = [encode(model, inputs) for model in models]
    return search(models, encoded, tokenizer, DecodingManager(tokenizer), **options)


@torch.no_grad()
def log_probability(models, pixels, ids):
    """Of `ids` and the end, from whole passes without a cache."""
    labels = torch.tensor([[*ids, 1]])
    mean = sum(model(pixels[None], labels=labels).logits.softmax(-1) for model in models) / len(models)
    return mean.gather(-1, labels[..., None]).log().sum().item()


@pytest.mark.parametrize("kinds", [["satrn"], ["cnn"], KINDS])
def test_a_wide_beam_is_exhaustive_search(build, kinds):
    tokenizer = LiteralTokenizer.from_vocabulary("ab")
    models, inputs = [build(kind, 3, tokenizer)[0] for kind in kinds], noise(3)
    every = [ids for length in range(4) for ids in product((3, 4), repeat=length)]
    found = run(models, tokenizer, inputs, beam_width=40, max_length=4, count=5)
    for pixels, hypotheses in zip(inputs["pixel_values"], found, strict=True):
        totals = {ids: log_probability(models, pixels, ids) for ids in every}
        best = sorted(every, key=lambda ids: -totals[ids] / (len(ids) + 2))[:5]
        assert [one.ids for one in hypotheses] == best
        assert [one.probability for one in hypotheses] == pytest.approx(
            [math.exp(totals[ids]) for ids in best], rel=1e-3
        )


@pytest.mark.parametrize("kind", KINDS)
def test_width_one_is_generates_greedy_search(build, kind):
    model, processor = build(kind)
    tokenizer, inputs = processor.tokenizer, noise()
    rows = model.generate(**inputs, logits_processor=[DecodingManager(tokenizer)], max_length=21).tolist()
    expected = [tokenizer.convert_ids_to_tokens(row, skip_special_tokens=True) for row in rows]
    assert len(set(map(tuple, expected))) > 1
    assert read_tokens(model, tokenizer, inputs, max_length=20) == expected


def test_beams_agree_with_generate_on_trained_weights(model, processor, easy):
    tokenizer, inputs = processor.tokenizer, processor(list(easy), return_tensors="pt")
    rows = model.generate(**inputs, logits_processor=[DecodingManager(tokenizer)], num_beams=3).tolist()
    found = read_tokens(model, tokenizer, inputs, beam_width=3)
    assert found == [tokenizer.convert_ids_to_tokens(row, skip_special_tokens=True) for row in rows]
    assert list(map(tokenizer.convert_tokens_to_string, found)) == list(easy.values())


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("width", [1, 4])
def test_neighbours_change_nothing(build, kind, width):
    model, processor = build(kind)
    inputs, options = noise(8), {"beam_width": width, "count": width, "max_length": 12}
    together = run([model], processor.tokenizer, inputs, **options)
    assert len({len(one.ids) for own in together for one in own}) > 1
    for pixels, own in zip(inputs["pixel_values"], together, strict=True):
        (alone,) = run([model], processor.tokenizer, {"pixel_values": pixels[None]}, **options)
        assert [one.ids for one in own] == [one.ids for one in alone]
        assert [one.rank for one in own] == pytest.approx([one.rank for one in alone], abs=1e-4)


def test_a_picture_leaves_the_batch_when_it_ends(model, processor, easy):
    rows = []
    model.decoder.register_forward_pre_hook(lambda _, inputs: rows.append(inputs[0].shape))
    found = read_tokens(model, processor.tokenizer, processor(list(easy), return_tensors="pt"))
    steps = range(max(map(len, found)) + 1)
    assert rows == [(sum(len(tokens) >= step for tokens in found), 1) for step in steps]


def test_a_cut_hypothesis_is_marked_and_loses_to_any_that_finished(build):
    tokenizer = LiteralTokenizer.from_vocabulary("a")
    model, _ = build(tokenizer=tokenizer, end_bias=-40)
    ((greedy,),) = run([model], tokenizer, noise(1), max_length=5)
    assert (greedy.ids, greedy.finished, greedy.probability) == ((3,) * 5, False, 0)
    ((beam,),) = run([model], tokenizer, noise(1), max_length=5, beam_width=2)
    assert beam.finished and beam.rank < greedy.rank


def test_without_the_manager_special_tokens_are_still_left_out(build):
    model, processor = build()
    model.decoder.head.bias.data[processor.tokenizer.pad_token_id] = 100
    assert read_tokens(model, processor.tokenizer, noise(1), max_length=3, manager=False) == [[]]


def test_the_configs_rules_apply(build):
    model, processor = build(tokenizer=LiteralTokenizer.from_vocabulary("+"), end_bias=-40)
    model.config.decoding_rules = {"max_run": {"3": ["+"]}}
    assert read_tokens(model, processor.tokenizer, noise(1)) == [["+"] * 3]


def test_a_model_in_training_reads_as_in_evaluation_and_stays_as_it_was(build):
    model, processor = build()
    expected = read_tokens(model, processor.tokenizer, noise(), max_length=9)
    model.train().encoder.stem[0].eval()
    assert read_tokens(model, processor.tokenizer, noise(), max_length=9) == expected
    assert model.decoder.training and not model.encoder.stem[0].training


def test_weights_that_diverged_still_give_a_reading(build):
    model, processor = build()
    model.decoder.head.weight.data[:] = torch.nan
    assert len(read_tokens(model, processor.tokenizer, noise(2), max_length=4, beam_width=2)) == 2


def test_every_position_can_be_used_and_no_more(build):
    model, processor = build(tokenizer=LiteralTokenizer.from_vocabulary("a"), end_bias=-40)
    assert read_tokens(model, processor.tokenizer, noise(1), max_length=500) == [["a"] * 500]
    with pytest.raises(ValueError, match="501, and the decoder has 500 positions"):
        read_tokens(model, processor.tokenizer, noise(1), max_length=501)

"""What holds for every recognizer."""

import json

import pytest
import torch
from huggingface_hub import ModelCard
from torch.testing import assert_close
from transformers import AutoConfig, AutoModelForImageTextToText, AutoProcessor

import glyphwise
from glyphwise.hub_configs import find_model

# The baseline's is a hand count: 1,256,768 in the CNN, 3,250,944 in the decoder and 187,636 for the tokens.
COUNTS = {
    "efficient-satrn": 27_220_804,
    "lite-satrn": 2_634_996,
    "swin-trn": 100_924_012,
    "efficient-aster": 30_968_516,
    "satrn-small": 10_908_916,
    "cnn-attention": 4_695_348,
}
FEATURES = {
    "efficient-satrn": (8 * 16, 512),
    "lite-satrn": (8 * 16, 256),
    "swin-trn": (12 * 12, 1024),
    "efficient-aster": (33, 384),
    "satrn-small": (16 * 64, 256),
    "cnn-attention": (8 * 16, 384),
}


def test_bundled_sizes(build, name, quadratic):
    with torch.device("meta"):
        model = build(name, tiny=False).eval()
    assert sum(weight.numel() for weight in model.parameters()) == COUNTS[name]
    assert model.num_parameters() == sum(
        weight.numel() for part in (model.encoder, model.decoder) for weight in part.parameters()
    )
    processor = AutoProcessor.from_pretrained(find_model(name))
    assert len(processor.tokenizer) == model.config.vocab_size == 244
    inputs = processor(quadratic, return_tensors="pt").to("meta")
    assert model.encoder(**inputs).last_hidden_state.shape == (1, *FEATURES[name])
    card = ModelCard.load(find_model(name) / "README.md")
    assert card.data.library_name == "transformers" and f"{COUNTS[name]:,}" in card.text


@pytest.mark.parametrize("mixed", [False, True])
def test_every_parameter_gets_a_gradient(build, name, pixels, labels, mixed):
    model = build(name, dropout=0)
    with torch.autocast("cpu", enabled=mixed):
        loss = model(pixels, labels=labels).loss
    loss.backward()
    assert loss.isfinite()
    assert not [key for key, weight in model.named_parameters() if weight.grad is None]


@pytest.mark.parametrize("dropout", [0, 0.1])
def test_only_dropout_makes_training_random(build, name, pixels, labels, dropout):
    model = build(name, dropout=dropout).train()
    assert torch.equal(*(model(pixels, labels=labels).logits for _ in range(2))) == (dropout == 0)


def test_cached_logits_equal_full_ones_through_a_reordering(recognizer, pixels):
    tokens = torch.tensor([[0, 5, 9, 2, 7, 4], [0, 8, 1, 2, 2, 2], [0, 3, 4, 243, 6, 6]])
    full = recognizer(pixels, tokens)
    first = recognizer(pixels, tokens[:, :2], use_cache=True)
    assert_close(first.logits, full.logits[:, :2])
    cache, kept = first.cache, torch.tensor([2, 0])
    cache.reorder_cache(torch.tensor([1, 2, 0]))
    cache.batch_select_indices(torch.tensor([1, 2]))
    encoded = (full.encoder_last_hidden_state[kept],)
    for steps in slice(2, 3), slice(3, 5), slice(5, 6):
        step = recognizer(encoder_outputs=encoded, decoder_input_ids=tokens[kept, steps], cache=cache)
        assert_close(step.logits, full.logits[kept, steps])


@pytest.mark.parametrize("beams", [1, 3])
def test_generate_is_the_same_without_the_cache(recognizer, pixels, beams):
    options = {"max_length": 8, "num_beams": beams, "return_dict_in_generate": True, "output_logits": True}
    cached, plain = (recognizer.generate(pixels, use_cache=use, **options) for use in (True, False))
    assert torch.equal(cached.sequences, plain.sequences)
    assert_close(cached.logits, plain.logits)


def test_a_picture_alone_reads_as_in_a_padded_batch(recognizer, pixels, labels):
    batch, total = recognizer(pixels, labels=labels), 0
    assert not torch.allclose(batch.logits[0, 0], batch.logits[1, 0], atol=1e-4)
    for row, length in enumerate([6, 2, 4]):
        alone = recognizer(pixels[row : row + 1], labels=labels[row : row + 1, :length]).logits
        assert_close(alone, batch.logits[row : row + 1, :length], atol=1e-4, rtol=1e-4)
        total -= alone[0].log_softmax(-1)[range(length), labels[row, :length]].sum()
    assert_close(batch.loss, total / 12)


def test_outputs_survive_save_and_load(recognizer, pixels, labels, tmp_path):
    recognizer.config.decoding_rules = {"never_first": ["}"], "max_run": {"x": 4}}
    recognizer.save_pretrained(tmp_path)
    loaded = AutoModelForImageTextToText.from_pretrained(tmp_path)
    assert_close(loaded(pixels, labels=labels).logits, recognizer(pixels, labels=labels).logits)
    assert loaded.config.decoding_rules == {"never_first": ["}"], "max_run": {"x": 4}}
    assert loaded.generation_config.max_length == 231
    assert json.loads((tmp_path / "config.json").read_text())["format_version"] == 1
    half = AutoModelForImageTextToText.from_pretrained(tmp_path, dtype=torch.bfloat16)
    assert half(pixels, labels=labels).loss.isfinite()


def test_new_tokens_keep_the_old_logits(recognizer, pixels, labels, tmp_path):
    before = recognizer(pixels, labels=labels).logits
    recognizer.resize_token_embeddings(250)
    recognizer.save_pretrained(tmp_path)
    after = AutoModelForImageTextToText.from_pretrained(tmp_path)(pixels, labels=labels).logits
    assert after.shape[-1] == 250
    assert_close(after[..., :244], before)


@pytest.mark.parametrize("size", [(3, 3), (37, 91), (300, 40)])
def test_other_sizes_work_or_are_explained(build, name, labels, size):
    model, pixels = build(name, num_channels=1).eval(), torch.randn(1, 1, *size)
    if name == "swin-trn":
        with pytest.raises(ValueError, match=f"is {size[0]} x {size[1]}, but this SwinTRN has positions"):
            model(pixels, labels=labels[:1])
    else:
        assert model(pixels, labels=labels[:1]).logits.shape == (1, 6, 244)
    with pytest.raises(ValueError, match="the same `num_channels`"):
        model(pixels.expand(1, 3, *size), labels=labels[:1])


def test_a_config_without_weights_says_how_to_train(name):
    with pytest.raises(
        ValueError, match=f"without weights.*glyphwise train --model {name} --data FOLDER --output"
    ):
        AutoModelForImageTextToText.from_pretrained(find_model(name))


def test_a_later_format_is_refused(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "aster", "format_version": 2}')
    with pytest.raises(Exception, match="format version 2"):
        AutoConfig.from_pretrained(tmp_path)


@pytest.mark.parametrize(
    "wrong",
    [{"num_channels": 2}, {"decoder_hidden_size": 130}, {"stem_channels": [8]}, {"pretrained_backbone": "x"}],
)
def test_a_wrong_setting_is_named(wrong):
    with pytest.raises(Exception, match=f"`{next(iter(wrong))}` is"):
        glyphwise.SatrnConfig(**wrong)

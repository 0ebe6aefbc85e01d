import math

import numpy as np
import pytest
import torch
from transformers import AutoModelForImageTextToText, Trainer, TrainingArguments

import glyphwise
from glyphwise.modeling.inkreader.configuration_inkreader import SIZES
from glyphwise.modeling.inkreader.growth import grow


@pytest.fixture
def batch(processor, easy):
    return processor(list(easy), text=list(easy.values()), return_tensors="pt")


def generate(model, processor, images, **options):
    ids = model.generate(**processor(images, return_tensors="pt"), **options)
    return processor.batch_decode(ids, skip_special_tokens=True)


@pytest.mark.parametrize(("size", "millions"), [("small", 3.4), ("base", 18.1)])
def test_sizes(size, millions):
    with torch.device("meta"):
        model = glyphwise.InkReaderForConditionalGeneration(glyphwise.InkReaderConfig(**SIZES[size]))
    assert round(model.num_parameters() / 1e6, 1) == millions


@pytest.mark.parametrize(
    ("setting", "cause"),
    [({"hidden_size": 100}, "multiple of 64"), ({"format_version": 2}, "upgrade glyphwise")],
)
def test_bad_configs(setting, cause):
    with pytest.raises(Exception, match=cause):
        glyphwise.InkReaderConfig(**setting)


def test_a_new_model_has_the_loss_of_a_uniform_guess(processor, picture):
    model = glyphwise.InkReaderForConditionalGeneration(glyphwise.InkReaderConfig(num_drafts=2))
    loss = model(**processor([picture, picture], text=["abc", "a"], return_tensors="pt")).loss
    # With their end tokens the labels have 4 + 2 tokens, 3 + 1 first drafts and 2 + 0 second drafts.
    assert loss.item() == pytest.approx(math.log(320) * (6 + 0.08 * 6) / 6)


def test_the_loss_is_the_next_tokens_cross_entropy(model, batch):
    model.config.draft_loss_weight = 0
    output = model(**batch)
    expected = torch.nn.functional.cross_entropy(output.logits.transpose(1, 2), batch["labels"])
    torch.testing.assert_close(output.loss, expected)
    assert output.loss < 0.2


def test_padding_changes_no_logit(tiny_model, processor, easy, batch):
    together = tiny_model(**batch).logits
    assert len(set(batch["attention_mask"].sum(1).tolist())) > 1
    for row, (file, latex) in enumerate(easy.items()):
        alone = tiny_model(**processor(file, text=latex, return_tensors="pt")).logits[0]
        torch.testing.assert_close(together[row, : len(alone)], alone, atol=1e-4, rtol=0)


@pytest.mark.parametrize("num_beams", [1, 3])
def test_generation_is_the_same_in_a_batch_alone_and_without_the_cache(
    model, processor, examples, easy, num_beams
):
    files = list(examples)[:6]
    together = generate(model, processor, files, num_beams=num_beams)
    assert together == [generate(model, processor, file, num_beams=num_beams)[0] for file in files]
    assert together == generate(model, processor, files, num_beams=num_beams, use_cache=False)
    assert set(easy.values()) <= set(together)


def test_generation_is_not_cut_short_and_equals_the_drafted_search(model, processor, examples, reader):
    drafted = [result["latex"] for result in reader(list(examples), backend="torch")]
    assert generate(model, processor, list(examples)) == drafted


@pytest.mark.parametrize("num_beams", [1, 2])
def test_a_blank_generates_nothing(model, processor, quadratic, examples, num_beams):
    images = [np.zeros((9, 9)), quadratic]
    assert generate(model, processor, images, num_beams=num_beams) == ["", examples[quadratic]]


def test_outputs_survive_saving(tiny_model, batch, tmp_path):
    tiny_model.save_pretrained(tmp_path)
    loaded = AutoModelForImageTextToText.from_pretrained(tmp_path)
    torch.testing.assert_close(loaded(**batch).logits, tiny_model(**batch).logits)


def test_a_larger_vocabulary_keeps_what_every_head_has_learnt(tiny_model, batch, tmp_path):
    logits, heads = tiny_model(**batch).logits, tiny_model.decoder.head.weight.view(3, 320, 64)
    tiny_model.resize_token_embeddings(325)
    tiny_model.save_pretrained(tmp_path)
    loaded = AutoModelForImageTextToText.from_pretrained(tmp_path)
    torch.testing.assert_close(loaded(**batch).logits[..., :320], logits)
    torch.testing.assert_close(loaded.decoder.head.weight.view(3, 325, 64)[:, :320], heads)


@pytest.mark.parametrize("option", [{"output_attentions": True}, {"cache_implementation": "static"}])
def test_unsupported_options_say_so(tiny_model, processor, quadratic, option):
    with pytest.raises(ValueError, match=r"the model (returns neither|needs the default)"):
        generate(tiny_model, processor, quadratic, return_dict_in_generate=True, **option)


def test_the_default_computes_in_single_precision(model):
    assert model.dtype == torch.float32


def test_trainer_teaches_a_new_label_and_accumulates_a_mean(model, processor, quadratic, tmp_path):
    def collate(rows):
        return processor([quadratic] * len(rows), text=rows, return_tensors="pt")

    first_loss = model(**collate(["y=1"])).loss.item()
    settings = {"max_steps": 20, "learning_rate": 3e-4, "logging_steps": 1, "gradient_accumulation_steps": 2}
    arguments = TrainingArguments(
        tmp_path, per_device_train_batch_size=1, remove_unused_columns=False, use_cpu=True, **settings
    )
    trainer = Trainer(model, arguments, collate, ["y=1"] * 2, processing_class=processor)
    trainer.train()
    assert trainer.state.log_history[0]["loss"] == pytest.approx(first_loss, rel=1e-3)
    assert generate(model, processor, quadratic) == ["y=1"]


def test_a_grown_model_gives_the_same_logits(tiny_model, batch):
    grown = grow(tiny_model, glyphwise.InkReaderConfig())
    torch.testing.assert_close(grown(**batch).logits, tiny_model(**batch).logits, atol=1e-3, rtol=0)
    with pytest.raises(ValueError, match="only grow"):
        grow(grown, tiny_model.config)


def test_training_in_bfloat16_gives_the_loss_of_single_precision(tiny_model, processor, easy):
    batch = processor(list(easy), text=list(easy.values()), return_tensors="pt")
    with torch.autocast("cpu", torch.bfloat16):
        rough = tiny_model(**batch)
    exact = tiny_model(**batch)
    assert rough.loss.requires_grad and rough.loss.item() == pytest.approx(exact.loss.item(), rel=0.01)
    assert (rough.logits - exact.logits).abs().mean() < 0.05 * exact.logits.std()

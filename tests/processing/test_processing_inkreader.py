import numpy as np
import pytest
from transformers import AutoProcessor

import glyphwise
from glyphwise.latex.parsing import LatexError


def test_spellings_share_their_ids(processor):
    tokenizer = processor.tokenizer
    one, other = tokenizer([r"x^2 \le 1", r"x ^ { 2 } \leq 1"])["input_ids"]
    assert one == other == tokenizer.encode(r"x^{2}\leq1")
    assert tokenizer.convert_ids_to_tokens(one) == ["x", "^", "2", "}", r"\leq", "1", "</s>"]
    assert tokenizer.decode(one, skip_special_tokens=True) == r"x^{2}\leq1"


def test_an_unknown_command_is_named(processor):
    with pytest.raises(LatexError, match=r"no token for \\heartsuit in the formula"):
        processor.tokenizer(r"a\heartsuit b")


def test_a_new_tokenizer_has_the_shipped_ids(processor):
    assert glyphwise.LatexTokenizer.from_vocabulary().get_vocab() == processor.tokenizer.get_vocab()


def test_a_batch_is_padded(processor, picture):
    alone = processor(picture, return_tensors="np")
    batch = processor([np.zeros((5, 5)), picture], text=["", "ab"], return_tensors="np")
    cells = alone["pixel_values"].shape[1]
    assert batch["attention_mask"].tolist() == [[0] * cells, [1] * cells]
    np.testing.assert_array_equal(batch["pixel_values"][1], alone["pixel_values"][0])
    a, b, end = processor.tokenizer.convert_tokens_to_ids(["a", "b", "</s>"])
    assert batch["labels"].tolist() == [[end, -100, -100], [a, b, end]]


def test_bad_batches_are_explained(processor, picture):
    with pytest.raises(glyphwise.PictureError, match=r"gone\.png \(item 1\): no such file"):
        processor([picture, "gone.png"])
    with pytest.raises(ValueError, match="2 `images` but 1 of `text`"):
        processor([picture, picture], text="x")


def test_settings_and_added_tokens_survive_saving(tmp_path):
    tokenizer = glyphwise.LatexTokenizer.from_vocabulary()
    tokenizer.add_tokens([r"\heartsuit"])
    glyphwise.InkReaderProcessor(glyphwise.InkReaderImageProcessor(24), tokenizer).save_pretrained(tmp_path)
    loaded = AutoProcessor.from_pretrained(tmp_path)
    assert loaded.image_processor.glyph_height == 24
    assert loaded.tokenizer.tokenize(r"a\heartsuit") == ["a", r"\heartsuit"]

import math

import numpy as np
import pytest
import torch
from transformers import AutoModelForMaskedLM, AutoProcessor

import glyphwise
from glyphwise.correcting.folder import onnx_backend
from glyphwise.correcting.tokens import BRACKETS, VOCABULARY
from glyphwise.modeling.corrector.backends import torch_backend
from glyphwise.modeling.corrector.modeling_latex_bert import nesting


@pytest.fixture(scope="module")
def bert():
    return AutoModelForMaskedLM.from_pretrained(glyphwise.DEFAULT_CORRECTOR)


@pytest.fixture(scope="module")
def tagger():
    return AutoProcessor.from_pretrained(glyphwise.DEFAULT_CORRECTOR)


def test_the_bundled_model_is_small_and_has_the_codes_vocabulary(bert, tagger):
    assert (glyphwise.DEFAULT_CORRECTOR / "model.safetensors").stat().st_size <= 8e6
    assert tagger.tokenizer.convert_ids_to_tokens(list(range(bert.config.vocab_size))) == VOCABULARY


def test_nesting_by_hand(bert, tagger):
    ids = tagger("a{b{c}", return_tensors="pt")["input_ids"]
    braces = nesting(bert.embeddings.steps[ids].mT)[0, 1:-1, : 7 * len(BRACKETS) : len(BRACKETS)].T.tolist()
    closing_helps, opening_helps, stray_before, stray_after, inside, deeper, _ = braces
    assert (closing_helps, stray_after) == ([0, 1, 1, 1, 1, 1], [1, 0, 0, 0, 0, 0])
    assert inside == [0, 0, 0, 1, 1, 0]
    assert opening_helps == stray_before == deeper == [0] * 6


def test_the_processor_tags_each_kind_of_edit(tagger):
    batch = tagger(["a+b)", "x^{2", "b]"], ["a-b", "x^{2}", "[b]"])
    names = np.array([*VOCABULARY, ""])
    labels = [" ".join(names[np.maximum(row, -1)]).strip() for row in batch["labels"]]
    assert labels == ["[CLS] a - b [PAD] [SEP]", "[CLS] x ^ { 2 [SEP]", "[CLS] b ] [SEP]"]
    assert [
        (row, at, names[batch["insertions"][row, at]]) for row, at in np.argwhere(batch["insertions"])
    ] == [
        (1, 4, "}"),
        (2, 0, "["),
    ]


def test_the_losses_of_a_new_model_by_hand(tagger):
    model = glyphwise.LatexBertForCorrection(glyphwise.LatexBertConfig(num_hidden_layers=1))
    batch, naming = tagger("a+(b", "a-(b)", return_tensors="pt"), math.log(len(VOCABULARY))
    # Six places choose among three actions and two states of the gap, and two tokens are named.
    assert model(**batch).loss.item() == pytest.approx(math.log(6) + 2 * naming / 6)
    assert model(batch["input_ids"], labels=batch["labels"]).loss.item() == pytest.approx(naming)


def test_padding_and_saving_change_nothing(bert, tagger, tmp_path):
    bert.save_pretrained(tmp_path)
    alone = bert(**tagger("f(x^{2)", return_tensors="pt"))
    padded = AutoModelForMaskedLM.from_pretrained(tmp_path)(
        **tagger(["f(x^{2)", "y" * 20], return_tensors="pt")
    )
    for name, logits in alone.items():
        torch.testing.assert_close(padded[name][0, :9], logits[0], atol=1e-3, rtol=0)


@pytest.mark.parametrize("latex", ["x", r"\frac{a+(b}{\left[c^{2\right]}", "|a_{i}+" * 40])
def test_the_bundled_graph_computes_the_model(bert, tagger, latex):
    ids = np.array(tagger(latex)["input_ids"][0])
    fast = onnx_backend({name: weight.numpy() for name, weight in bert.state_dict().items()})
    np.testing.assert_allclose(fast(ids), torch_backend(bert)(ids), atol=0.06)

import json

import numpy as np
import pytest
import torch
from transformers import (
    AutoProcessor,
    Wav2Vec2Config,
    Wav2Vec2CTCTokenizer,
    Wav2Vec2FeatureExtractor,
    Wav2Vec2ForCTC,
)

from glyphwise import WordBeamSearch, WordBeamSearchProcessor

TOKENS = ["<pad>", "<s>", "</s>", "<unk>", "|", "T", "A", "C", "'", "S"]


@pytest.fixture
def tokenize(tmp_path):
    def make(tokens=TOKENS, **options):
        (tmp_path / "vocab.json").write_text(json.dumps({token: at for at, token in enumerate(tokens)}))
        return Wav2Vec2CTCTokenizer(tmp_path / "vocab.json", **options)

    return make


def processor_of(tokenizer):
    decoder = WordBeamSearch.from_tokenizer(tokenizer, "A cat’s ‘act’, a cat.")
    return WordBeamSearchProcessor(Wav2Vec2FeatureExtractor(), tokenizer, decoder)


def logits_of(path, tokens=TOKENS):
    return 12 * torch.eye(len(tokens))[[tokens.index(token) for token in path]]


def test_prose_takes_the_tokenizers_spelling_and_the_dictionary_mends_a_word(tokenize):
    logits = logits_of(["A", "|", "<unk>", "|", "C", "<pad>", "A", "A", "S", "<s>", "'", "S", "|"])
    logits[8, TOKENS.index("T")] = 11
    assert processor_of(tokenize()).decode(logits) == "A CAT'S"
    assert processor_of(tokenize(do_lower_case=True)).decode(logits) == "a cat's"
    assert processor_of(tokenize()).search(logits[None])[0][0].words == [("A", 0, 1), ("CAT'S", 4, 12)]


def test_a_model_may_lack_the_special_tokens_that_the_tokenizer_adds(tokenize):
    tokens = ["a", "c", "|", "t", "[UNK]", "[PAD]"]
    tokenizer = tokenize(tokens, unk_token="[UNK]", pad_token="[PAD]")
    assert len(tokenizer) > len(tokens)
    assert processor_of(tokenizer).decode(logits_of(["a", "[PAD]", *"ct|a"], tokens)) == "act a"


def test_padding(tokenize):
    processor, logits = processor_of(tokenize()), torch.stack([logits_of("CAT|A"), logits_of("A|ACT")])
    assert processor.batch_decode(logits, lengths=[3, 5]) == ["CAT", "A ACT"]
    logits[1, 2:] = -100
    ((best,),) = processor.search(logits[1:])
    assert (best.text, best.ctc_score) == ("A ", pytest.approx(0, abs=1e-3))


def test_it_is_saved_beside_a_model_and_decodes_its_logits(tokenize, tmp_path):
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    model = Wav2Vec2ForCTC(Wav2Vec2Config(vocab_size=len(TOKENS), conv_dim=[8] * 7, **sizes)).eval()
    processor, folder = processor_of(tokenize()), tmp_path / "model"
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    assert {file.suffix for file in folder.iterdir()} == {".json", ".safetensors"}
    loaded = AutoProcessor.from_pretrained(folder)
    inputs = loaded(np.random.default_rng(0).normal(size=8000), sampling_rate=16_000, return_tensors="pt")
    logits = Wav2Vec2ForCTC.from_pretrained(folder)(**inputs).logits
    assert loaded.search(logits, n_best=3) == processor.search(logits, n_best=3)
    assert set() < set(loaded.decode(logits[0]).split()) <= {"A", "CAT'S", "ACT", "CAT"}
    assert "WordBeamSearchProcessor" in repr(loaded)


def test_refusals(tokenize):
    processor = processor_of(tokenize())
    with pytest.raises(ValueError, match="'CH'"):
        processor_of(tokenize([*TOKENS, "CH"]))
    with pytest.raises(ValueError, match="`decoder`"):
        WordBeamSearchProcessor(processor.feature_extractor, tokenize(TOKENS[::-1]), processor.decoder)
    with pytest.raises(ValueError, match="Token ids"):
        processor.batch_decode([[5, 6]])
    with pytest.raises(ValueError, match="`blank`"):
        processor.decoder.decode(logits_of("A")[None], blank=3)

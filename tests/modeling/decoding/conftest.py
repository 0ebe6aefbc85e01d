import pytest
import torch
from transformers import AutoModelForImageTextToText

from glyphwise.modeling.recognizers.configuration_recognizers import CnnAttentionConfig, SatrnConfig
from glyphwise.processing.image_processing_recognizer import RecognizerImageProcessor
from glyphwise.processing.processing_recognizer import RecognizerProcessor
from glyphwise.processing.tokenization_literal import LiteralTokenizer


@pytest.fixture(scope="session")
def build():
    """Make a tiny model, whose random readings depend on the picture and mostly end, with its processor."""

    def make(kind="satrn", seed=0, tokenizer=None, end_bias=0.0):
        tokenizer = tokenizer or LiteralTokenizer.from_vocabulary(["a", "\\sin", "{", "}"])
        settings = {
            "vocab_size": len(tokenizer),
            "stem_channels": [8, 16],
            "decoder_hidden_size": 16,
            "bos_token_id": tokenizer.bos_token_id,
            "decoder_start_token_id": tokenizer.bos_token_id,
            "eos_token_id": tokenizer.eos_token_id,
            "pad_token_id": tokenizer.pad_token_id,
        }
        if kind == "satrn":
            config = SatrnConfig(encoder_hidden_size=16, encoder_ffn_dim=16, decoder_ffn_dim=16, **settings)
        else:
            config = CnnAttentionConfig(**settings)
        torch.manual_seed(seed)
        model = AutoModelForImageTextToText.from_config(config).eval()
        with torch.no_grad():
            for weight in model.decoder.parameters():
                weight *= 2.5 if weight.ndim == 2 else 1
            model.decoder.head.bias[tokenizer.eos_token_id] = end_bias
        size = {"height": 8, "width": 16} if kind == "satrn" else {"height": 12, "width": 12}
        return model, RecognizerProcessor(RecognizerImageProcessor(size), tokenizer)

    return make

"""What every recognizer does around its own encoder and one of the two decoders."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import EncoderDecoderCache, initialization
from transformers.modeling_outputs import BaseModelOutput, Seq2SeqLMOutput
from transformers.utils import can_return_tuple

from glyphwise.modeling.formula_model import IGNORED, FormulaModel
from glyphwise.modeling.recognizers.backbones import SwinBackbone, TimmBackbone
from glyphwise.modeling.recognizers.configuration_recognizers import RecognizerConfig
from glyphwise.modeling.recognizers.lstm_decoder import LstmDecoder
from glyphwise.modeling.recognizers.transformer_decoder import TransformerDecoder

__all__ = ["RecognizerPreTrainedModel"]

MAX_SEQUENCE = 230


class RecognizerEncoder(nn.Module):
    """Turns pictures into `(batch, positions, width)`. A subclass sets `width` and defines `encode`."""

    main_input_name = "pixel_values"
    width: int

    def __init__(self, config: RecognizerConfig) -> None:
        super().__init__()
        self.num_channels = config.num_channels

    def encode(self, pixel_values: Tensor) -> Tensor:
        raise NotImplementedError

    def forward(self, pixel_values: Tensor, **_: Any) -> BaseModelOutput:
        if pixel_values.ndim != 4 or pixel_values.shape[1] != self.num_channels:
            raise ValueError(
                f"`pixel_values` has shape {tuple(pixel_values.shape)}, not (batch, {self.num_channels}, "
                "height, width); give the image processor and the config the same `num_channels`"
            )
        # Convolutions and pooling on a CPU are faster with the channels last.
        pixels = pixel_values.to(next(self.parameters()).dtype, memory_format=torch.channels_last)
        return BaseModelOutput(last_hidden_state=self.encode(pixels))


class RecognizerPreTrainedModel(FormulaModel):
    """Reads the pictures that `RecognizerProcessor` prepares. A subclass names its encoder and decoder."""

    config: RecognizerConfig
    encoder_class: type[RecognizerEncoder]
    decoder_class: type[TransformerDecoder | LstmDecoder]

    def __init__(self, config: Any) -> None:
        super().__init__(config)
        self.encoder = self.encoder_class(config)
        self.decoder = self.decoder_class(config, self.encoder.width)
        self.generation_config.max_length = 1 + MAX_SEQUENCE
        self.post_init()

    def load_pretrained_backbone(self) -> None:
        """Download and load the timm weights that `config.pretrained_backbone` names, if it names any."""
        for module in self.encoder.modules():
            if isinstance(module, TimmBackbone) and self.config.pretrained_backbone:
                module.load_pretrained(self.config.pretrained_backbone)

    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, nn.Linear | nn.Conv2d):
            initialization.xavier_normal_(module.weight)
            if module.bias is not None:
                initialization.zeros_(module.bias)
        elif isinstance(module, nn.Embedding):
            # The transformer decoder scales embeddings up, and they must not drown the position code.
            scaled = isinstance(self.decoder, TransformerDecoder)
            initialization.normal_(module.weight, std=module.embedding_dim**-0.5 if scaled else 1.0)
        elif isinstance(module, nn.LSTM | nn.LSTMCell):
            for parameter in module.parameters():
                initialization.uniform_(parameter, -(module.hidden_size**-0.5), module.hidden_size**-0.5)
        elif isinstance(module, SwinBackbone):
            initialization.trunc_normal_(module.positions, std=0.02)
        elif refill := getattr(module, "init_non_persistent_buffers", None):
            refill()  # Swin's masks and position indices are not saved.
        else:
            super()._init_weights(module)

    def set_input_embeddings(self, value: Any) -> None:
        self.decoder.embed = value

    def get_output_embeddings(self) -> nn.Linear:
        return self.decoder.head

    def set_output_embeddings(self, new_embeddings: Any) -> None:
        self.decoder.head = new_embeddings

    @can_return_tuple
    def forward(
        self,
        pixel_values: Tensor | None = None,
        decoder_input_ids: Tensor | None = None,
        labels: Tensor | None = None,
        encoder_outputs: BaseModelOutput | None = None,
        cache: EncoderDecoderCache | None = None,
        use_cache: bool | None = None,
        **kwargs: Any,
    ) -> Seq2SeqLMOutput:
        """Return the next token's logits, and the mean cross-entropy when `labels` are given.

        Args:
            pixel_values: Normalised pictures, `(batch, channels, height, width)`.
            decoder_input_ids: The tokens after those in `cache`, padded on the right, `(batch, length)`.
            labels: Token ids that end with the end token and are padded with -100, `(batch, length)`.
        """
        tokens, cache = self._decoder_inputs(decoder_input_ids, labels, cache, use_cache, kwargs)
        if encoder_outputs is None:
            if pixel_values is None:
                raise ValueError("pass `pixel_values`, as the processor returns them, or `encoder_outputs`")
            encoder_outputs = self.encoder(pixel_values)
        encoded = encoder_outputs[0]
        past = None if cache is None else cache.self_attention_cache
        logits = self.decoder(tokens, self._memories(encoded, cache), past)
        logits, loss = logits.float(), None
        if labels is not None:
            total = F.cross_entropy(logits.flatten(0, 1), labels.flatten(), reduction="sum")
            loss = total / (labels != IGNORED).sum().clamp(min=1)
        return Seq2SeqLMOutput(loss=loss, logits=logits, cache=cache, encoder_last_hidden_state=encoded)  # type: ignore[arg-type]

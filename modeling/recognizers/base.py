"""What every recognizer does around its own encoder and one of the two decoders."""

import os
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import DynamicCache, EncoderDecoderCache, GenerationMixin, PreTrainedModel, initialization
from transformers.modeling_outputs import BaseModelOutput, Seq2SeqLMOutput
from transformers.utils import can_return_tuple

from glyphwise.hub_configs import DEFAULT_READER
from glyphwise.modeling.recognizers.backbones import SwinBackbone, TimmBackbone
from glyphwise.modeling.recognizers.configuration_recognizers import RecognizerConfig
from glyphwise.modeling.recognizers.lstm_decoder import LstmDecoder
from glyphwise.modeling.recognizers.transformer_decoder import TransformerDecoder

__all__ = ["RecognizerPreTrainedModel"]

IGNORED = -100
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


class RecognizerPreTrainedModel(PreTrainedModel, GenerationMixin):
    """Reads the pictures that `RecognizerProcessor` prepares. A subclass names its encoder and decoder."""

    config: RecognizerConfig
    encoder_class: type[RecognizerEncoder]
    decoder_class: type[TransformerDecoder | LstmDecoder]
    main_input_name = "pixel_values"
    input_modalities = "image"
    accepts_loss_kwargs = False  # The loss is a mean, which Trainer must divide among accumulated batches.
    _supports_sdpa = True

    def __init__(self, config: Any) -> None:
        super().__init__(config)
        self.encoder = self.encoder_class(config)
        self.decoder = self.decoder_class(config, self.encoder.width)
        self.generation_config.max_length = 1 + MAX_SEQUENCE
        self.post_init()

    @classmethod
    def can_generate(cls) -> bool:
        return True  # transformers does not look for the mixin behind a class named `*PreTrainedModel`.

    @classmethod
    def from_pretrained(  # type: ignore[override]
        cls, pretrained_model_name_or_path: str | os.PathLike[str] | None, *args: Any, **kwargs: Any
    ) -> Self:
        """Load a trained model. For a folder that holds only a config, the error says how to train it."""
        if pretrained_model_name_or_path is not None:
            folder = Path(pretrained_model_name_or_path, kwargs.get("subfolder") or "")
            has_weights = any(folder.glob("*.safetensors")) or any(folder.glob("pytorch_model*.bin"))
            if (folder / "config.json").is_file() and not has_weights:
                name = folder.name if folder.resolve().parent == DEFAULT_READER.resolve().parent else folder
                raise OSError(
                    f"{name} has no weights; train it with: "
                    f"glyphwise train --model {name} --data FOLDER --output FOLDER"
                )
        return super().from_pretrained(pretrained_model_name_or_path, *args, **kwargs)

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

    def get_input_embeddings(self) -> nn.Embedding:
        return self.decoder.embed

    def set_input_embeddings(self, value: Any) -> None:
        self.decoder.embed = value

    def get_output_embeddings(self) -> nn.Linear:
        return self.decoder.head

    def set_output_embeddings(self, new_embeddings: Any) -> None:
        self.decoder.head = new_embeddings

    def prepare_decoder_input_ids_from_labels(self, labels: Tensor) -> Tensor:
        shifted = F.pad(labels[:, :-1], (1, 0), value=self.config.decoder_start_token_id)
        return shifted.masked_fill(shifted == IGNORED, self.config.pad_token_id)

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
        if kwargs.get("output_attentions") or kwargs.get("output_hidden_states"):
            raise ValueError("a recognizer returns neither attention weights nor its layers' hidden states")
        if cache is not None and cache.is_compileable:
            raise ValueError("a recognizer needs the dynamic cache; leave `cache_implementation` unset")
        if decoder_input_ids is None:
            if labels is None:
                raise ValueError("pass `labels` or `decoder_input_ids`, or call `generate` to read a picture")
            decoder_input_ids = self.prepare_decoder_input_ids_from_labels(labels)
        if encoder_outputs is None:
            if pixel_values is None:
                raise ValueError("pass `pixel_values`, as the processor returns them, or `encoder_outputs`")
            encoder_outputs = self.encoder(pixel_values)
        encoded = encoder_outputs[0]
        if use_cache and cache is None:
            cache = EncoderDecoderCache(DynamicCache(), DynamicCache())
        if cache is None:
            logits = self.decoder(decoder_input_ids, self.decoder.remember(encoded))
        else:
            memories = self._cached_memories(encoded, cache)
            logits = self.decoder(decoder_input_ids, memories, cache.self_attention_cache)
        logits, loss = logits.float(), None
        if labels is not None:
            total = F.cross_entropy(logits.flatten(0, 1), labels.flatten(), reduction="sum")
            loss = total / (labels != IGNORED).sum().clamp(min=1)
        return Seq2SeqLMOutput(loss=loss, logits=logits, cache=cache, encoder_last_hidden_state=encoded)  # type: ignore[arg-type]

    def _cached_memories(self, encoded: Tensor, cache: EncoderDecoderCache) -> list[Any]:
        stored = cache.cross_attention_cache
        if not cache.is_updated.get(0):
            for index, (keys, values) in enumerate(self.decoder.remember(encoded)):
                stored.update(keys, values, index)
                cache.is_updated[index] = True
        return [layer[:2] for layer in stored]

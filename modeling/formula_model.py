"""What InkReader and the other recognizers share: the steps around an encoder and a cached decoder."""

import os
from pathlib import Path
from typing import Any, Self

from torch import Tensor
from torch.nn import functional as F
from transformers import DynamicCache, EncoderDecoderCache, GenerationMixin, PreTrainedModel

from glyphwise.reading.folder import check_trained

IGNORED = -100


class FormulaModel(PreTrainedModel, GenerationMixin):
    """A subclass has an `encoder`, and a `decoder` with `embed`, `head` and `remember`."""

    decoder: Any
    main_input_name = "pixel_values"
    input_modalities = "image"
    accepts_loss_kwargs = False  # The loss is a mean, which Trainer must divide among accumulated batches.
    _supports_sdpa = True

    @classmethod
    def can_generate(cls) -> bool:
        return True  # transformers does not look for the mixin behind a class named `*PreTrainedModel`.

    @classmethod
    def from_pretrained(  # type: ignore[override]
        cls, pretrained_model_name_or_path: str | os.PathLike[str] | None, *args: Any, **kwargs: Any
    ) -> Self:
        """Load a trained model. For a folder that holds only a config, the error says how to train it."""
        if pretrained_model_name_or_path is not None:
            check_trained(Path(pretrained_model_name_or_path, kwargs.get("subfolder") or ""))
        return super().from_pretrained(pretrained_model_name_or_path, *args, **kwargs)

    def get_input_embeddings(self) -> Any:
        return self.decoder.embed

    def prepare_decoder_input_ids_from_labels(self, labels: Tensor) -> Tensor:
        shifted = F.pad(labels[:, :-1], (1, 0), value=self.config.decoder_start_token_id)
        return shifted.masked_fill(shifted == IGNORED, self.config.pad_token_id)

    def _decoder_inputs(
        self,
        tokens: Tensor | None,
        labels: Tensor | None,
        cache: EncoderDecoderCache | None,
        use_cache: bool | None,
        options: dict[str, Any],
    ) -> tuple[Tensor, EncoderDecoderCache | None]:
        """Check the arguments of `forward`, and return the tokens to feed and the cache to fill."""
        if options.get("output_attentions") or options.get("output_hidden_states"):
            raise ValueError(
                "the model returns neither attention weights nor the hidden states of its layers"
            )
        if cache is not None and cache.is_compileable:
            raise ValueError("the model needs the default, dynamic cache; leave `cache_implementation` unset")
        if tokens is None:
            if labels is None:
                raise ValueError("pass `labels` or `decoder_input_ids`, or call `generate` to read a picture")
            tokens = self.prepare_decoder_input_ids_from_labels(labels)
        if use_cache and cache is None:
            cache = EncoderDecoderCache(DynamicCache(), DynamicCache())
        return tokens, cache

    def _memories(self, encoded: Tensor, cache: EncoderDecoderCache | None) -> list[Any]:
        """Return what each layer attends to in the picture, which a cache keeps from the first step."""
        if cache is None:
            return self.decoder.remember(encoded)
        stored = cache.cross_attention_cache
        if not cache.is_updated.get(0):
            for index, (keys, values) in enumerate(self.decoder.remember(encoded)):
                stored.update(keys, values, index)
                cache.is_updated[index] = True
        return [layer[:2] for layer in stored]

"""A speech processor that decodes a CTC model's logits by word beam search."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from transformers import Wav2Vec2Processor
from transformers.utils import cached_file

from glyphwise.ctc.alphabet import Alphabet
from glyphwise.ctc.arguments import as_array

# Numba is imported only with a decoder, so that registering this class costs nothing.
if TYPE_CHECKING:
    from glyphwise.ctc.hypotheses import Hypothesis
    from glyphwise.ctc.word_beam_search import WordBeamSearch

__all__ = ["WordBeamSearchProcessor"]

_HUB_OPTIONS = (
    "cache_dir",
    "force_download",
    "local_files_only",
    "proxies",
    "revision",
    "subfolder",
    "token",
)
_PADDING = -100  # What `Trainer` fills the logits of shorter lines with.


class WordBeamSearchProcessor(Wav2Vec2Processor):
    """Prepares audio as `Wav2Vec2Processor` does, but decodes logits in place of token ids.

    Args:
        decoder: From `WordBeamSearch.from_tokenizer(tokenizer, corpus)`.
    """

    def __init__(self, feature_extractor: Any, tokenizer: Any, decoder: "WordBeamSearch") -> None:
        super().__init__(feature_extractor, tokenizer)
        alphabet = getattr(decoder, "alphabet", None)
        if not alphabet or alphabet != Alphabet.from_tokenizer(tokenizer, alphabet.word_chars):
            raise ValueError(
                "`decoder` was not built for this `tokenizer`; "
                "pass `WordBeamSearch.from_tokenizer(tokenizer, corpus)`"
            )
        self.decoder = decoder

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, **kwargs: Any) -> Self:  # type: ignore[override]
        """Open a folder or a Hub repository that `save_pretrained` wrote."""
        from glyphwise.ctc.storage import FILE_NAME
        from glyphwise.ctc.word_beam_search import WordBeamSearch

        options = {name: kwargs[name] for name in _HUB_OPTIONS if name in kwargs}
        file = cached_file(pretrained_model_name_or_path, FILE_NAME, **options)
        parts: Any = Wav2Vec2Processor.from_pretrained(pretrained_model_name_or_path, **kwargs)
        decoder = WordBeamSearch.from_pretrained(Path(str(file)).parent)
        return cls(parts.feature_extractor, parts.tokenizer, decoder)

    def to_dict(self) -> dict[str, Any]:
        return {key: value for key, value in super().to_dict().items() if key != "decoder"}

    def to_json_file(self, json_file_path: str | os.PathLike[str]) -> None:
        """Write the decoder too. `save_pretrained` calls this between noting files and uploading new ones."""
        self.decoder.save_pretrained(Path(json_file_path).parent)
        super().to_json_file(json_file_path)

    def search(self, logits: Any, lengths: Any = None, **options: Any) -> "list[list[Hypothesis]]":
        """Return each line's best texts, with their scores and the frames of their words.

        Args:
            logits: `(lines, frames, tokens)`; log-probabilities will do.
            lengths: Each line's number of frames. By default, only `Trainer`'s padding is left out.
            options: `n_best`, `whole_words` and `threads`, as in `WordBeamSearch.decode`.
        """
        logits = _as_logits(logits, "lines", "frames", "tokens")
        if lengths is None:
            lengths = (logits != _PADDING).any(axis=2)[:, ::-1].cumsum(axis=1).astype(bool).sum(axis=1)
        return self.decoder.decode(logits, lengths=lengths, values="logits", batch_first=True, **options)

    def batch_decode(self, logits: Any, lengths: Any = None, **options: Any) -> list[str]:
        """Return each line's best text, with single spaces between its words."""
        return [" ".join(best[0].text.split()) for best in self.search(logits, lengths, **options)]

    def decode(self, logits: Any, **options: Any) -> str:
        """Return the best text of one line, `(frames, tokens)`."""
        return self.batch_decode(_as_logits(logits, "frames", "tokens")[None], **options)[0]


def _as_logits(logits: Any, *axes: str) -> Any:
    array = as_array("logits", logits)
    if array.ndim != len(axes):
        raise ValueError(
            f"`logits` has shape {array.shape}; pass ({', '.join(axes)}). "
            "Token ids go to `processor.tokenizer.batch_decode`"
        )
    return array

"""The `formula-recognition` pipeline."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypedDict, overload

from torch.utils.data import Dataset
from transformers import Pipeline

from glyphwise.ink.errors import PictureError
from glyphwise.ink.pictures import Picture, describe, load_grey
from glyphwise.ink.preparation import Ink, find_ink
from glyphwise.latex.formats import FORMATS, add_format
from glyphwise.latex.parsing import LatexError
from glyphwise.modeling.inkreader.backends import BACKENDS, Backends
from glyphwise.modeling.inkreader.modeling_inkreader import InkReaderForConditionalGeneration
from glyphwise.processing.processing_inkreader import InkReaderProcessor
from glyphwise.reading.calibration import Calibration
from glyphwise.reading.reader import Reader
from glyphwise.reading.results import MAX_TOP_K, Reading
from glyphwise.reading.search import Lexicon

__all__ = ["FormulaRecognitionPipeline"]

TASK = "formula-recognition"
_ITERABLE_BUT_ONE = (str, bytes, bytearray, memoryview, dict)
# Each option's test, and what to pass instead.
_OPTIONS: dict[str, tuple[Callable[[Any], bool], str]] = {
    "backend": (lambda value: value in BACKENDS, f"choose from {', '.join(BACKENDS)}"),
    "threads": (lambda value: isinstance(value, int) and value >= 1, "pass a whole number of at least 1"),
    "top_k": (
        lambda value: isinstance(value, int) and 1 <= value <= MAX_TOP_K,
        f"pass a whole number from 1 to {MAX_TOP_K}",
    ),
    "doubts": (lambda value: isinstance(value, bool), "pass True or False"),
    "format": (lambda value: value in FORMATS, f"choose from {', '.join(FORMATS)}"),
}


class Failure(TypedDict):
    error: str


class FormulaRecognitionPipeline(Pipeline):
    """Reads pictures of formulas into `{"latex", "score"}`.

    Args:
        backend: `"onnx"`, `"torch"`, or `"auto"` for ONNX Runtime on a CPU and torch elsewhere.
        threads: How many pictures of a list are read at once. The default is one for each core.
        top_k: How many readings to give. The runners-up are listed under `"alternatives"`.
        doubts: Whether to list the doubtful tokens under `"doubts"`.
        format: `"markdown"`, `"mathml"` or `"typst"` adds the formula in that form, under that key.
    """

    model: InkReaderForConditionalGeneration
    processor: InkReaderProcessor

    _load_processor = True  # type: ignore[assignment]
    _load_image_processor = _load_video_processor = False  # type: ignore[assignment]
    _load_feature_extractor = _load_tokenizer = False  # type: ignore[assignment]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        for about_downloads in ("local_files_only", "cache_dir"):  # `pipeline()` passes these on too.
            kwargs.pop(about_downloads, None)
        super().__init__(*args, **kwargs)
        if not isinstance(self.model, InkReaderForConditionalGeneration):
            raise ValueError(f"{TASK} needs an InkReader as its `model`, not a {type(self.model).__name__}")
        self._backends = Backends()
        self._lexicons: dict[tuple[int, int], Lexicon] = {}
        self.reader(self._forward_params.get("backend", "auto"))  # So that the first picture is no slower.

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        if unknown := options.keys() - _OPTIONS.keys():
            raise TypeError(f"{TASK} has no option {', '.join(unknown)}; it takes {', '.join(_OPTIONS)}")
        options = {name: value for name, value in options.items() if value is not None}
        for name, value in options.items():
            is_valid, advice = _OPTIONS[name]
            if not is_valid(value):
                raise ValueError(f"`{name}` is {value!r}; {advice}")
        output = {"format": options.pop("format")} if "format" in options else {}
        return {}, options, output

    def reader(self, backend: str = "auto", top_k: int = 1, doubts: bool = False) -> Reader:
        """Return the reading engine over the model and processor as they are now."""
        tokenizer, config = self.processor.tokenizer, self.model.config
        if (sizes := (len(tokenizer), config.vocab_size)) not in self._lexicons:
            self._lexicons = {sizes: Lexicon.of(tokenizer.get_vocab(), config.vocab_size)}
        return Reader(
            self._backends.choose(self.model, backend),
            self._lexicons[sizes],
            self.processor.image_processor.glyph_height,
            Calibration(**config.calibration or {}),
            top_k,
            doubts,
        )

    @overload  # type: ignore[override]
    def __call__(self, inputs: list[Any] | tuple[Any, ...], **options: Any) -> list[Reading | Failure]: ...
    @overload
    def __call__(self, inputs: Iterator[Any] | Dataset, **options: Any) -> Iterator[Reading | Failure]: ...
    @overload
    def __call__(self, inputs: Picture, **options: Any) -> Reading: ...
    def __call__(self, inputs: Any, batch_size: Any = None, num_workers: Any = None, **options: Any) -> Any:
        """Read a path, a file's bytes, a PIL image or an array; or a list or a stream of them, in order.

        A bad picture raises `PictureError` when it comes alone, and gives `{"error"}` among others.
        `batch_size` and `num_workers`, which every pipeline takes, change nothing: no picture is padded.
        """
        _, settings, output = self._sanitize_parameters(**options)
        settings, output = self._forward_params | settings, self._postprocess_params | output
        is_one = isinstance(inputs, _ITERABLE_BUT_ONE) or hasattr(inputs, "shape") or hasattr(inputs, "read")
        if is_one or not isinstance(inputs, Iterable | Dataset):
            try:
                return self.run_single(inputs, {}, settings, output)
            except PictureError as error:
                raise PictureError(f"{describe(inputs)}: {error}") from error
        threads = settings.pop("threads", None)
        results = _read_many(self.reader(**settings), inputs, threads, **output)
        return list(results) if isinstance(inputs, list | tuple) else results

    def preprocess(self, picture: Picture) -> Ink | None:  # type: ignore[override]
        return find_ink(load_grey(picture))

    def _forward(self, ink: Ink | None, threads: int = 1, **settings: Any) -> Reading:  # type: ignore[override]
        return self.reader(**settings).read_ink(ink)

    def postprocess(self, reading: Reading, format: str = "latex") -> Reading:  # type: ignore[override]
        return add_format(reading, format)

    def save_pretrained(self, save_directory: str | os.PathLike[str], **kwargs: Any) -> None:
        """Write a whole model folder. The base class would leave out the processor's own config."""
        self.model.save_pretrained(save_directory, **kwargs)
        self.processor.save_pretrained(save_directory)


def _read_many(
    reader: Reader, inputs: Any, threads: int | None, format: str = "latex"
) -> Iterator[Reading | Failure]:
    names: deque[str] = deque()

    def pictures() -> Iterator[Picture]:
        for index, picture in enumerate(inputs):
            names.append(f"{describe(picture)} (item {index})")
            yield picture

    for result in reader.read_many(pictures(), threads):
        name = names.popleft()
        try:
            if isinstance(result, PictureError):
                raise result
            yield add_format(result, format)
        except (PictureError, LatexError) as error:
            yield {"error": f"{name}: {error}"}

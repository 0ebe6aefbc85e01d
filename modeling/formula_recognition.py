"""The `formula-recognition` pipeline."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, TypedDict, overload

from torch.utils.data import Dataset
from transformers import Pipeline

from glyphwise.ink.cells import Cells
from glyphwise.ink.errors import PictureError
from glyphwise.ink.pictures import Picture, describe
from glyphwise.modeling.inkreader.backends import BACKENDS, Backends
from glyphwise.modeling.inkreader.modeling_inkreader import InkReaderForConditionalGeneration
from glyphwise.processing.processing_inkreader import InkReaderProcessor
from glyphwise.reading.reader import Reader
from glyphwise.reading.results import Reading
from glyphwise.reading.search import Hypothesis

__all__ = ["FormulaRecognitionPipeline"]

TASK = "formula-recognition"
_ITERABLE_BUT_ONE = (str, bytes, bytearray, memoryview, dict)


class Failure(TypedDict):
    error: str


class FormulaRecognitionPipeline(Pipeline):
    """Reads pictures of formulas into `{"latex", "score"}`.

    Args:
        backend: `"onnx"`, `"torch"`, or `"auto"` for ONNX Runtime on a CPU and torch elsewhere.
        threads: How many pictures of a list are read at once. The default is one for each core.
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
        self._tokens: dict[int, str] = {}
        self.reader(self._forward_params.get("backend", "auto"))  # So that the first picture is no slower.

    def _sanitize_parameters(
        self, backend: str | None = None, threads: int | None = None, **unknown: Any
    ) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        if unknown:
            raise TypeError(f"{TASK} has no option {', '.join(unknown)}; it takes `backend` and `threads`")
        if backend is not None and backend not in BACKENDS:
            raise ValueError(f"`backend` is {backend!r}; choose from {', '.join(BACKENDS)}")
        if threads is not None and (not isinstance(threads, int) or threads < 1):
            raise ValueError(f"`threads` is {threads!r}; pass a whole number of at least 1")
        options = {"backend": backend, "threads": threads}
        return {}, {name: value for name, value in options.items() if value is not None}, {}

    def reader(self, backend: str = "auto") -> Reader:
        """Return the reading engine over the model and processor as they are now."""
        tokenizer = self.processor.tokenizer
        if len(self._tokens) != len(tokenizer):
            self._tokens = {index: token for token, index in tokenizer.get_vocab().items()}
        return Reader(
            self._backends.choose(self.model, backend),
            self._tokens,
            tokenizer.bos_token_id,
            tokenizer.eos_token_id,
            self.processor.image_processor.glyph_height,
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
        settings = self._forward_params | self._sanitize_parameters(**options)[1]
        reader = self.reader(settings.get("backend", "auto"))
        is_one = isinstance(inputs, _ITERABLE_BUT_ONE) or hasattr(inputs, "shape") or hasattr(inputs, "read")
        if is_one or not isinstance(inputs, Iterable | Dataset):
            return self.run_single(inputs, {"reader": reader}, {"reader": reader}, {"reader": reader})
        results = _read_many(reader, inputs, settings.get("threads"))
        return list(results) if isinstance(inputs, list | tuple) else results

    def preprocess(self, picture: Picture, reader: Reader) -> Cells:  # type: ignore[override]
        try:
            return reader.prepare(picture)
        except PictureError as error:
            raise PictureError(f"{describe(picture)}: {error}") from error

    def _forward(self, cells: Cells, reader: Reader) -> Hypothesis:  # type: ignore[override]
        return reader.search(cells)

    def postprocess(self, hypothesis: Hypothesis, reader: Reader) -> Reading:  # type: ignore[override]
        return reader.write(hypothesis)

    def save_pretrained(self, save_directory: str | os.PathLike[str], **kwargs: Any) -> None:
        """Write a whole model folder. The base class would leave out the processor's own config."""
        self.model.save_pretrained(save_directory, **kwargs)
        self.processor.save_pretrained(save_directory)


def _read_many(reader: Reader, inputs: Any, threads: int | None) -> Iterator[Reading | Failure]:
    names: deque[str] = deque()

    def pictures() -> Iterator[Picture]:
        for index, picture in enumerate(inputs):
            names.append(f"{describe(picture)} (item {index})")
            yield picture

    for result in reader.read_many(pictures(), threads):
        name = names.popleft()
        yield {"error": f"{name}: {result}"} if isinstance(result, PictureError) else result

"""The `formula-recognition` pipeline."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, cast, overload

import transformers
from torch.utils.data import Dataset
from transformers.utils import is_peft_available

from glyphwise.correcting.corrector import Corrector
from glyphwise.correcting.folder import DEFAULT_CORRECTOR
from glyphwise.hub_configs import find_model
from glyphwise.ink.errors import PictureError
from glyphwise.ink.pictures import Picture, describe, load_grey
from glyphwise.ink.preparation import find_ink
from glyphwise.latex.formats import FORMATS, add_format
from glyphwise.latex.parsing import LatexError
from glyphwise.modeling.adapters import without_adapters
from glyphwise.modeling.corrector.latex_correction import LatexCorrectionPipeline, open_corrector
from glyphwise.modeling.decoding.batch_engine import BATCH_SIZE, BatchEngine
from glyphwise.modeling.decoding.ensemble import Ensemble, Member
from glyphwise.modeling.inkreader.backends import BACKENDS, Backends
from glyphwise.modeling.inkreader.modeling_inkreader import InkReaderForConditionalGeneration
from glyphwise.modeling.processor_pipeline import ProcessorPipeline
from glyphwise.processing.tokenization_latex import LatexTokenizer
from glyphwise.reading.calibration import Calibration
from glyphwise.reading.folder import explained
from glyphwise.reading.ink_engine import InkEngine
from glyphwise.reading.reader import Reader
from glyphwise.reading.results import MAX_BEAM_WIDTH, MAX_TOP_K, VOTINGS, Failure, Reading
from glyphwise.reading.search import Lexicon

__all__ = ["FormulaRecognitionPipeline"]

TASK = "formula-recognition"
_ITERABLE_BUT_ONE = (str, bytes, bytearray, memoryview, dict)

_Check = tuple[Callable[[Any], bool], str]  # An option's test, and what to pass instead.


def _one_of(choices: Sequence[str]) -> _Check:
    return lambda value: value in choices, f"choose from {', '.join(choices)}"


def _count(most: int | None = None) -> _Check:
    return (
        lambda value: isinstance(value, int) and 1 <= value <= (most or value),
        f"pass a whole number from 1 to {most}" if most else "pass a whole number of at least 1",
    )


_OPTIONS: dict[str, _Check] = {
    "backend": _one_of(BACKENDS),
    "threads": _count(),
    "batch_size": _count(),
    "top_k": _count(MAX_TOP_K),
    "doubts": (lambda value: isinstance(value, bool), "pass True or False"),
    "format": _one_of(FORMATS),
    "beam_width": _count(MAX_BEAM_WIDTH),
    "ensemble": (
        lambda value: (
            isinstance(value, list | tuple)
            and all(isinstance(one, str | os.PathLike | FormulaRecognitionPipeline) for one in value)
        ),
        f"pass a list of model folders or {TASK} pipelines",
    ),
    "voting": _one_of(VOTINGS),
    "corrector": (
        lambda value: isinstance(value, bool | str | os.PathLike | LatexCorrectionPipeline),
        "pass True, False, a corrector's folder or a latex-correction pipeline",
    ),
}


class FormulaRecognitionPipeline(ProcessorPipeline):
    """Reads pictures of formulas into `{"latex", "score"}`.

    Args:
        backend: `"onnx"`, `"torch"`, or `"auto"` for ONNX Runtime with a lone InkReader on a CPU.
        threads: How many pictures of a list ONNX Runtime reads at once. The default is one for each core.
        batch_size: How many pictures of a list are decoded together, except by InkReader's own search.
        top_k: How many readings to give. The runners-up are listed under `"alternatives"`.
        doubts: Whether to list the doubtful tokens under `"doubts"`.
        format: `"markdown"`, `"mathml"` or `"typst"` adds the formula in that form, under that key.
        beam_width: 1, the default, is greedy. For an InkReader, any width replaces its own search.
        ensemble: Further models that vote with this one, as folders or pipelines.
        voting: `"soft"` averages their probabilities at each step. `"hard"` takes the commonest reading.
        corrector: `True` mends readings with the bundled corrector. A folder or a pipeline names another.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._backends = Backends()
        self._lexicons: dict[tuple[int, int], Lexicon] = {}
        self._opened: dict[Path, FormulaRecognitionPipeline] = {}
        self._correctors: dict[Path, Corrector] = {}
        if not hasattr(self.model.config, "calibration"):  # Only our own configs have one.
            raise ValueError(
                f"{TASK} needs an InkReader or another glyphwise recognizer as its `model`, "
                f"not a {type(self.model).__name__}"
            )
        folder = self.model.name_or_path
        if folder and Path(folder, "adapter_config.json").is_file() and not is_peft_available():
            # transformers has loaded the base weights and said nothing.
            raise ValueError('the model\'s adapter needs peft; in the clone, run: pip install ".[train]"')
        self._forward_params |= self._sanitize_parameters(batch_size=self._batch_size)[1]
        self.reader()  # So that the first picture is no slower.

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        if unknown := options.keys() - _OPTIONS.keys():
            raise TypeError(f"{TASK} has no option {', '.join(unknown)}; it takes {', '.join(_OPTIONS)}")
        options = {name: value for name, value in options.items() if value is not None}
        for name, value in options.items():
            is_valid, advice = _OPTIONS[name]
            if not is_valid(value):
                raise ValueError(f"`{name}` is {value!r}; {advice}")
        output = {"format": options.pop("format")} if "format" in options else {}
        return options, options, output

    def reader(self, backend: str | None = None, **options: Any) -> Reader:
        """Return the reading engine over the models as they are now. Options add to the pipeline's own."""
        settings = self._forward_params | self._sanitize_parameters(backend=backend, **options)[1]
        if "voting" in settings and not settings.get("ensemble"):
            raise ValueError("`voting` needs an `ensemble` of further models to vote with")
        shared = {name: settings[name] for name in ("top_k", "doubts") if name in settings}
        shared["calibration"] = Calibration(**self.model.config.calibration or {})
        shared["corrector"] = self._corrector(settings.get("corrector", False))
        if self._takes_ink_engine(settings):
            return self._ink_engine(settings.get("backend", "auto"), **shared)
        if settings.get("backend") == "onnx":
            raise ValueError(
                "the onnx back end runs only a lone InkReader with its own search and canonical tokens; "
                "leave the back end unset"
            )
        ensemble = Ensemble([self.member(), *map(self._other_member, settings.get("ensemble", ()))])
        return BatchEngine(
            ensemble,
            ensemble.manager(),
            settings.get("voting", "soft"),
            settings.get("beam_width", 1),
            settings.get("batch_size", BATCH_SIZE),
            **shared,
        )

    def member(self) -> Member:
        """Return the model and its processor as a member of an ensemble."""
        model = self.model
        return Member(model.name_or_path or type(model).__name__, model.config, self.processor, lambda: model)

    def _other_member(self, other: "str | os.PathLike[str] | FormulaRecognitionPipeline") -> Member:
        if isinstance(other, FormulaRecognitionPipeline):
            return other.member()
        if (folder := find_model(Path(other))) not in self._opened:
            self._opened[folder] = load_pipeline(folder, device=self.device, backend="torch")
        return self._opened[folder].member()

    def _corrector(self, choice: bool | str | os.PathLike[str] | LatexCorrectionPipeline) -> Corrector | None:
        if isinstance(choice, LatexCorrectionPipeline):
            return choice.corrector()
        if choice is False:
            return None
        if (
            folder := DEFAULT_CORRECTOR if choice is True else find_model(Path(choice))
        ) not in self._correctors:
            self._correctors[folder] = open_corrector(folder)
        return self._correctors[folder]

    def __getstate__(self) -> dict[str, Any]:
        """A copy, such as a worker process gets, opens its own correctors."""
        return vars(self) | {"_correctors": {}}

    def _bare_model(self) -> Any:
        """The model inside a peft wrapper, which holds the adapter's layers too."""
        return self.model.get_base_model() if hasattr(self.model, "get_base_model") else self.model

    def _takes_ink_engine(self, settings: dict[str, Any]) -> bool:
        return (
            isinstance(self._bare_model(), InkReaderForConditionalGeneration)
            and isinstance(self.processor.tokenizer, LatexTokenizer)
            and not (settings.get("ensemble") or settings.get("beam_width"))
        )

    def _ink_engine(self, backend: str, **shared: Any) -> InkEngine:
        tokenizer, config = self.processor.tokenizer, self.model.config
        if (sizes := (len(tokenizer), config.vocab_size)) not in self._lexicons:
            self._lexicons = {sizes: Lexicon.of(tokenizer.get_vocab(), config.vocab_size)}
        return InkEngine(
            self._backends.choose(self._bare_model(), backend),
            self._lexicons[sizes],
            self.processor.image_processor.glyph_height,
            **shared,
        )

    @overload  # type: ignore[override]
    def __call__(self, inputs: list[Any] | tuple[Any, ...], **options: Any) -> list[Reading | Failure]: ...
    @overload
    def __call__(self, inputs: Iterator[Any] | Dataset, **options: Any) -> Iterator[Reading | Failure]: ...
    @overload
    def __call__(self, inputs: Picture, **options: Any) -> Reading: ...
    def __call__(self, inputs: Any, num_workers: Any = None, **options: Any) -> Any:
        """Read a path, a file's bytes, a PIL image or an array; or a list or a stream of them, in order.

        A bad picture raises `PictureError` when it comes alone, and gives `{"error"}` among others.
        `num_workers`, which every pipeline takes, changes nothing.
        """
        _, settings, output = self._sanitize_parameters(**options)
        settings, output = self._forward_params | settings, self._postprocess_params | output
        is_one = isinstance(inputs, _ITERABLE_BUT_ONE) or hasattr(inputs, "shape") or hasattr(inputs, "read")
        if is_one or not isinstance(inputs, Iterable | Dataset):
            try:
                return self.run_single(inputs, settings, settings, output)
            except PictureError as error:
                raise PictureError(f"{describe(inputs)}: {error}") from error
        results = _read_many(self.reader(**settings), inputs, settings.get("threads"), **output)
        return list(results) if isinstance(inputs, list | tuple) else results

    def preprocess(self, picture: Picture, **settings: Any) -> Any:  # type: ignore[override]
        if self._takes_ink_engine(self._forward_params | settings):
            return find_ink(load_grey(picture))
        return cast(BatchEngine, self.reader(**settings)).prepare(picture)

    def _forward(self, prepared: Any, **settings: Any) -> Reading:  # type: ignore[override]
        reader = cast(InkEngine | BatchEngine, self.reader(**settings))
        return reader.read_ink(prepared) if isinstance(reader, InkEngine) else reader.read_prepared(prepared)

    def postprocess(self, reading: Reading, format: str = "latex") -> Reading:  # type: ignore[override]
        return add_format(reading, format)

    def save_pretrained(self, save_directory: str | os.PathLike[str], **kwargs: Any) -> None:
        """Write a whole model folder, with any adapter merged. The base class leaves out the processor."""
        if Path(save_directory, "adapter_config.json").exists():
            raise ValueError(
                f"{save_directory}: holds an adapter, which would apply twice; choose another folder"
            )
        without_adapters(self._bare_model()).save_pretrained(save_directory, **kwargs)
        self.processor.save_pretrained(save_directory)


def load_pipeline(folder: Path, **options: Any) -> FormulaRecognitionPipeline:
    """Open a model folder, with its adapter if it has one. A fault in its files is a `ValueError`."""
    pipeline: Any = transformers.pipeline  # Its overloads know only transformers' own tasks.
    with explained(folder):
        return cast(FormulaRecognitionPipeline, pipeline(TASK, model=str(folder), **options))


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

"""The `latex-correction` pipeline."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, overload

import transformers
from torch.utils.data import Dataset

from glyphwise.correcting.corrector import Correction, Corrector
from glyphwise.correcting.folder import load_corrector
from glyphwise.correcting.gates import Gates
from glyphwise.correcting.opinions import Critic
from glyphwise.modeling.corrector.backends import fastest_backend, fingerprint, torch_backend
from glyphwise.modeling.corrector.modeling_latex_bert import LatexBertForCorrection
from glyphwise.modeling.processor_pipeline import ProcessorPipeline
from glyphwise.reading.folder import explained
from glyphwise.reading.results import Doubt, Failure

__all__ = ["LatexCorrectionPipeline"]

TASK = "latex-correction"
_BACKENDS = {"auto": fastest_backend, "torch": torch_backend}
_OPTIONS = ("gate", "threshold", "backend")

Formula = tuple[str, list[Doubt] | None]


class LatexCorrectionPipeline(ProcessorPipeline):
    """Mends LaTeX into `{"latex", "changed", "score", "edits"}`.

    Args:
        gate: `"confidence"` or `"bleu"`. The default is the one that did better when the model was tuned.
        threshold: From 0 to 1, in place of that gate's tuned thresholds.
        backend: `"torch"`, or `"auto"` for ONNX Runtime if the model has the bundled one's sizes.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not isinstance(self.model, LatexBertForCorrection):
            raise ValueError(f"{TASK} needs a LaTeX BERT as its `model`, not a {type(self.model).__name__}")
        self.model.float()  # The weights are stored in half precision, in which a CPU is slow.
        self._critic: tuple[object, Critic] | None = None
        self.corrector()  # So that the first formula is no slower.

    def __getstate__(self) -> dict[str, Any]:
        """A copy, such as a worker process gets, starts its own session."""
        return vars(self) | {"_critic": None}

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        if unknown := options.keys() - _OPTIONS:
            raise TypeError(f"{TASK} has no option {', '.join(unknown)}; it takes {', '.join(_OPTIONS)}")
        if options.get("backend") not in (None, *_BACKENDS):
            raise ValueError(f"`backend` is {options['backend']!r}; choose from {', '.join(_BACKENDS)}")
        return {}, {name: value for name, value in options.items() if value is not None}, {}

    def corrector(self, **options: Any) -> Corrector:
        """Return the engine over the model as it is now. Options add to the pipeline's own."""
        settings = self._forward_params | self._sanitize_parameters(**options)[1]
        key = (backend := settings.pop("backend", "auto")), fingerprint(self.model)
        if (kept := self._critic) is None or kept[0] != key:
            kept = self._critic = (
                key,
                Critic(_BACKENDS[backend](self.model), self.processor.tokenizer.get_vocab()),
            )
        return Corrector(kept[1], Gates(**self.model.config.gates or {}).choose(**settings))

    @overload  # type: ignore[override]
    def __call__(self, inputs: str | Mapping[str, Any], **options: Any) -> Correction: ...
    @overload
    def __call__(self, inputs: list[Any] | tuple[Any, ...], **options: Any) -> list[Correction | Failure]: ...
    @overload
    def __call__(self, inputs: Iterator[Any] | Dataset, **options: Any) -> Iterator[Correction | Failure]: ...
    def __call__(self, inputs: Any, num_workers: Any = None, batch_size: Any = None, **options: Any) -> Any:
        """Mend a string or a recognizer's `{"latex", "doubts"}`; or a list or a stream of them, in order.

        Anything else raises `TypeError` when it comes alone, and gives `{"error"}` among others.
        `num_workers` and `batch_size`, which every pipeline takes, change nothing.
        """
        if isinstance(inputs, str | bytes | Mapping) or not isinstance(inputs, Iterable | Dataset):
            return self.run_single(inputs, {}, options, {})
        results = self._correct_many(self.corrector(**options), inputs)
        return list(results) if isinstance(inputs, list | tuple) else results

    def _correct_many(self, corrector: Corrector, inputs: Any) -> Iterator[Correction | Failure]:
        for index, item in enumerate(inputs):
            try:
                formula = self.preprocess(item)
            except TypeError as error:
                yield {"error": f"item {index}: {error}"}
            else:
                yield corrector(*formula)

    def preprocess(self, item: Any) -> Formula:  # type: ignore[override]
        latex, doubts = (item.get("latex"), item.get("doubts")) if isinstance(item, Mapping) else (item, None)
        if not isinstance(latex, str):
            raise TypeError(f'expected a string, or a reading with one under "latex", not {item!r:.80}')
        if doubts is not None and not (isinstance(doubts, list) and all(map(_is_doubt, doubts))):
            raise TypeError(
                '"doubts" must be a list of {"start", "end", "score"}, with each score from 0 to 1'
            )
        return latex, doubts

    def _forward(self, formula: Formula, **options: Any) -> Correction:  # type: ignore[override]
        return self.corrector(**options)(*formula)

    def postprocess(self, correction: Correction) -> Correction:  # type: ignore[override]
        return correction

    def save_pretrained(self, save_directory: str | os.PathLike[str], **kwargs: Any) -> None:
        """Write a whole model folder. The base class leaves out the processor."""
        self.model.save_pretrained(save_directory, **kwargs)
        self.processor.save_pretrained(save_directory)


def _is_doubt(doubt: Any) -> bool:
    match doubt:
        case {"start": int(), "end": int(), "score": int(score) | float(score)}:
            return 0 <= score <= 1
    return False


def open_corrector(folder: Path) -> Corrector:
    """Open a corrector of any size. A fault in its files is a `ValueError`."""
    if corrector := load_corrector(folder):
        return corrector
    pipeline: Any = transformers.pipeline  # Its overloads know only transformers' own tasks.
    with explained(folder):
        return pipeline(TASK, model=str(folder)).corrector()

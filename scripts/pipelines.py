"""Open the pipeline for the commands that need torch."""

from pathlib import Path
from typing import Any, cast

import torch
import transformers

from glyphwise.modeling.formula_recognition import TASK, FormulaRecognitionPipeline
from glyphwise.reading.folder import explained


def open_pipeline(folder: Path, threads: int, **options: Any) -> FormulaRecognitionPipeline:
    torch.set_num_threads(threads)
    transformers.logging.disable_progress_bar()
    pipeline: Any = transformers.pipeline  # Its overloads know only transformers' own tasks.
    with explained(folder):
        return cast(FormulaRecognitionPipeline, pipeline(TASK, model=str(folder), threads=threads, **options))

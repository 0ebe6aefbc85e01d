"""Open the pipeline for the commands that need torch."""

from pathlib import Path
from typing import Any

import torch
import transformers

from glyphwise.modeling.formula_recognition import FormulaRecognitionPipeline, load_pipeline


def open_pipeline(folder: Path, threads: int, **options: Any) -> FormulaRecognitionPipeline:
    torch.set_num_threads(threads)
    transformers.logging.disable_progress_bar()
    return load_pipeline(folder, threads=threads, **options)

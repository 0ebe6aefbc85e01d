"""Open the pipeline for the commands that need torch."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers

from glyphwise.modeling.decoding.ensemble import Ensemble, Member
from glyphwise.modeling.decoding.swapping import SwappingEnsemble
from glyphwise.modeling.formula_recognition import FormulaRecognitionPipeline, load_pipeline
from glyphwise.reading.folder import explained


def open_pipeline(folder: Path, threads: int, **options: Any) -> FormulaRecognitionPipeline:
    torch.set_num_threads(threads)
    transformers.logging.disable_progress_bar()
    return load_pipeline(folder, threads=threads, **options)


def open_ensemble(folders: Sequence[Path], threads: int, max_cache: int) -> Ensemble:
    """Several models swap their encoders and decoders in and out of memory. A lone one stays whole."""

    def member(folder: Path) -> Member:
        with explained(folder):
            config = transformers.AutoConfig.from_pretrained(folder)
            processor = transformers.AutoProcessor.from_pretrained(folder)
        return Member(
            str(folder), config, processor, lambda: open_pipeline(folder, threads, backend="torch").model
        )

    if len(folders) == 1:
        return Ensemble([open_pipeline(folders[0], threads, backend="torch").member()])
    return SwappingEnsemble([member(folder) for folder in folders], max_cache)

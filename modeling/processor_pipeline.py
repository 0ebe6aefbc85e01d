"""What our pipelines share: each loads one processor, and none of its parts."""

from typing import Any

from transformers import Pipeline


class ProcessorPipeline(Pipeline):
    model: Any
    processor: Any

    _load_processor = True  # type: ignore[assignment]
    _load_image_processor = _load_video_processor = False  # type: ignore[assignment]
    _load_feature_extractor = _load_tokenizer = False  # type: ignore[assignment]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        for about_downloads in ("local_files_only", "cache_dir"):  # `pipeline()` passes these on too.
            kwargs.pop(about_downloads, None)
        super().__init__(*args, **kwargs)

"""Where glyphwise keeps what it can make again."""

import os
from pathlib import Path


def cache_folder(name: str) -> Path:
    from platformdirs import user_cache_path  # Reading with the bundled model needs no cache.

    return Path(os.environ.get("GLYPHWISE_CACHE") or user_cache_path("glyphwise")) / name

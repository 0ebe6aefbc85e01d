"""One folder per model: its config and card, and its weights where they ship."""

from pathlib import Path

DEFAULT_READER = Path(__file__).parent / "inkreader"


def find_model(name: str | Path) -> Path:
    """Return a folder's path, or that of the bundled config of this name if there is no such folder."""
    bundled = DEFAULT_READER.parent / str(name).lower()
    return bundled if not Path(name).exists() and (bundled / "config.json").is_file() else Path(name)

"""One folder per model: its config and card, and its weights where they ship."""

from pathlib import Path

DEFAULT_READER = Path(__file__).parent / "inkreader"


def find_model(name: str | Path) -> Path:
    """Return a folder's path, or that of the bundled config of this name if no such folder holds a model."""
    places = Path(name).expanduser(), DEFAULT_READER.parent / str(name).lower()
    return next((folder for folder in places if (folder / "config.json").is_file()), places[0])


def has_weights(folder: Path) -> bool:
    return any(folder.glob("*.safetensors"))

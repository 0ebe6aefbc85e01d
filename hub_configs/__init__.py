"""One folder per model: its config and card, and its weights where they ship."""

from pathlib import Path

DEFAULT_READER = Path(__file__).parent / "inkreader"

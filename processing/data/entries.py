"""A labelled picture as a source gives it, before it is checked."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Entry:
    origin: str  # "data/gt.txt, line 7"
    picture: Path | bytes | None
    latex: str
    fold: int = -1
    split: str = "train"  # What the row itself says.

    def problem(self, cause: object) -> str:
        name = f"{self.picture.name}: " if isinstance(self.picture, Path) else ""
        return f"{self.origin}: {name}{cause}"

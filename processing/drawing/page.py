"""A formula as it was drawn, and how it is to reach the reader."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

Medium = Literal["screen", "scanner", "jpeg", "camera"]


@dataclass(frozen=True)
class Page:
    ink: np.ndarray  # Bright on black.
    tokens: list[str]
    medium: Medium = "screen"
    clutter: float = 0.0  # If not 0, the size in pixels of the text of which stray marks are to be added.

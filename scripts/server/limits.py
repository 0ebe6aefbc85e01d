"""What the server accepts. Together, these bound its memory."""

from dataclasses import dataclass

LATEX_QUEUE = 64
LATEX_BYTES = 128 * 2**10  # Enough for the longest LaTeX that converts, even if each character is escaped.


@dataclass(frozen=True)
class Limits:
    upload_bytes: int = 20 * 2**20
    upload_seconds: int = 30
    queue: int = 32

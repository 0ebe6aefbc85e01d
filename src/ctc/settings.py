"""The settings of a search, and its limits."""

from dataclasses import dataclass
from typing import Self

from glyphwise.ctc.arguments import as_amount, as_choice, as_integer

LM_TYPES = ("Words", "NGrams", "NGramsForecast", "NGramsForecastAndSample")
MAX_BEAM_WIDTH = 100_000
MAX_STEPS = 100_000_000  # A line's frames times the beam width. Each takes up to 28 bytes.


@dataclass(frozen=True)
class Settings:
    """The defaults serve where the signature is ours to choose: with a tokenizer, and in the command."""

    beam_width: int = 25
    lm_type: str = "NGramsForecast"
    lm_smoothing: float = 0.01

    @classmethod
    def checked(cls, beam_width: object, lm_type: object, lm_smoothing: object) -> Self:
        return cls(
            as_integer("beam_width", beam_width, 1, MAX_BEAM_WIDTH),
            as_choice("lm_type", lm_type, LM_TYPES),
            as_amount("lm_smoothing", lm_smoothing),
        )

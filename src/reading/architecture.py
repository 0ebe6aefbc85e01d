"""The sizes that decide InkReader's graphs, and the version of a model folder."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

FORMAT_VERSION = 1
HEAD_SIZE = 64


def check_format(version: int) -> None:
    if version > FORMAT_VERSION:
        raise ValueError(
            f"the model has format version {version}, and this glyphwise opens versions up to "
            f"{FORMAT_VERSION}; upgrade glyphwise"
        )


def check_width(hidden_size: int) -> None:
    if hidden_size <= 0 or hidden_size % HEAD_SIZE:
        raise ValueError(f"`hidden_size` is {hidden_size}; use a multiple of {HEAD_SIZE}, a head's size")


@dataclass(frozen=True)
class Architecture:
    """Models that agree in these fields of their config run the same graphs, each with its own weights."""

    vocab_size: int
    hidden_size: int
    stem_size: int
    encoder_layers: int
    decoder_layers: int
    num_drafts: int

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> Self:
        return cls(**{field.name: config[field.name] for field in fields(cls)})

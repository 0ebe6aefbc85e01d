"""Checks of arguments. Each returns the value in its one working type, or names the argument."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np

Text = str | bytes


def as_text(name: str, value: object) -> str:
    if isinstance(value, str):
        return value
    if not isinstance(value, bytes | bytearray):
        raise ValueError(f"`{name}` is of type {type(value).__name__}; pass the text as str or UTF-8 bytes")
    try:
        return value.decode()
    except UnicodeDecodeError as error:
        raise ValueError(f"`{name}` is not UTF-8: byte {error.start} is invalid; pass it as str") from error


def as_array(name: str, values: Any) -> np.ndarray:
    """Take anything array-like, or a torch tensor of any precision on any device."""
    if hasattr(values, "detach"):
        values = values.detach().cpu()
        # NumPy has no bfloat16.
        values = values.float() if values.is_floating_point() and values.element_size() < 4 else values
    try:
        array = np.asarray(values)
        array = array.astype(np.float64) if array.dtype == object else array
    except (TypeError, ValueError) as error:
        raise ValueError(f"`{name}` is not a rectangular array of numbers: {error}") from error
    if not np.can_cast(array.dtype, np.float64, "same_kind"):
        raise ValueError(f"`{name}` holds {array.dtype} values; pass real numbers")
    return array


def as_integer(name: str, value: object, least: int, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, (int, Integral)) or not least <= int(value) <= most:
        raise ValueError(f"`{name}` is {value!r}; pass a whole number from {least:,} to {most:,}")
    return int(value)


def as_amount(name: str, value: object) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) < math.inf:
        raise ValueError(f"`{name}` is {value!r}; pass a finite number of at least 0")
    return float(value)


def as_choice(name: str, value: object, choices: Collection[str]) -> str:
    """Accept any letter case."""
    given = as_text(name, value).lower() if isinstance(value, Text) else None
    for choice in choices:
        if given == choice.lower():
            return choice
    raise ValueError(f"`{name}` is {value!r}; choose one of {', '.join(choices)}")

"""Sinusoidal position codes. They are computed for each call, so no table limits a size or a length."""

import torch
from torch import Tensor

_BASE = 10_000.0


def sequence_code(start: int, length: int, width: int, device: torch.device) -> Tensor:
    """Return `(length, width)`, with sines on the even channels and cosines on the odd."""
    rates = _BASE ** (torch.arange(0, width, 2, device=device) / -width)
    angles = torch.arange(start, start + length, device=device)[:, None] * rates
    return torch.stack([angles.sin(), angles.cos()], -1).flatten(1)


def axis_code(length: int, width: int, device: torch.device) -> Tensor:
    """Return `(length, width)` for the rows or the columns of a grid: all sines, then all cosines."""
    rates = _BASE ** -torch.linspace(0, 1, width // 2, device=device)
    angles = torch.arange(length, device=device)[:, None] * rates
    return torch.cat([angles.sin(), angles.cos()], -1)

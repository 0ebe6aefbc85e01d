"""Batch normalisation over the batches of all processes together."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, distributed
from torch.nn import functional as F
from torch.overrides import TorchFunctionMode


class SharedStatistics(TorchFunctionMode):
    """In this context, processes with equally large batches normalise as one would with all of them.

    `nn.SyncBatchNorm` runs only on GPUs, and converting to it drops the activation of timm's layers.
    """

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        is_shared = func is F.batch_norm and kwargs["training"]
        return (_batch_norm if is_shared else func)(*args, **kwargs or {})


class _MeanOverProcesses(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, own: Tensor) -> Tensor:
        share = own.contiguous() / distributed.get_world_size()
        distributed.all_reduce(share)
        return share

    backward = forward  # type: ignore[assignment]


def _batch_norm(
    x: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    weight: Tensor,
    bias: Tensor,
    training: bool,
    momentum: float,
    eps: float,
) -> Tensor:
    """`x` is `(batch, channels, height, width)`."""
    mean = _MeanOverProcesses.apply(x.float().mean((0, 2, 3)))
    centred = x.float() - mean[:, None, None]
    variance = _MeanOverProcesses.apply(centred.square().mean((0, 2, 3)))
    count = x[:, 0].numel() * distributed.get_world_size()
    running_mean.lerp_(mean.detach(), momentum)
    running_var.lerp_(variance.detach() * count / (count - 1), momentum)
    scale = weight * (variance + eps).rsqrt()
    return torch.addcmul(bias[:, None, None], centred, scale[:, None, None]).to(x.dtype)

"""From pixels to a grid of features: plain convolutions, and timm's EfficientNetV2 and Swin.

The papers are Tan and Le (2021) and Liu et al. (2021). timm is Apache-2.0.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from glyphwise.modeling.recognizers.configuration_recognizers import RecognizerConfig, SwinTrnConfig


def convolution(inputs: int, outputs: int, kernel: int, *after: nn.Module, **options: Any) -> nn.Sequential:
    """Return a convolution, its batch norm and `after`. Unless told, it has no bias and keeps the size."""
    options = {"bias": False, "padding": kernel // 2} | options
    return nn.Sequential(nn.Conv2d(inputs, outputs, kernel, **options), nn.BatchNorm2d(outputs), *after)


def plain_stem(inputs: int, widths: Sequence[int]) -> nn.Sequential:
    """Return a convolution for each of `widths`, with pooling that halves the picture."""
    # Pooling before the ReLU gives the same values as after it, and leaves it a quarter of the work.
    return nn.Sequential(
        *(
            convolution(narrow, wide, 3, nn.MaxPool2d(2, ceil_mode=True), nn.ReLU())
            for narrow, wide in zip([inputs, *widths], widths, strict=False)
        )
    )


class TimmBackbone(nn.Module):
    """Holds the `parts` of a timm model that are used, under timm's own names."""

    def __init__(self, config: RecognizerConfig, **arguments: Any) -> None:
        super().__init__()
        self.arguments = {"in_chans": config.num_channels, **arguments, **(config.backbone_args or {})}
        self.parts = nn.ModuleDict()

    def _create(self, name: str | None, pretrained: bool = False) -> Any:
        try:
            import timm
        except ModuleNotFoundError as error:
            raise ModuleNotFoundError(
                f'the backbone {name} needs timm; in the clone of glyphwise, run: pip install ".[timm]"',
                name=error.name,
            ) from error
        return timm.create_model(str(name), pretrained=pretrained, num_classes=0, **self.arguments)

    def _keep(self, network: nn.Module, *names: str) -> None:
        self.parts.update({name: network.get_submodule(name) for name in names})
        for parameter in self.parts.parameters():
            parameter._is_hf_initialized = True  # type: ignore[attr-defined]  # Or `post_init` redraws it.

    def load_pretrained(self, name: str) -> None:
        try:
            network = self._create(name, pretrained=True)
        except (OSError, RuntimeError) as error:  # timm raises the second for a name that it does not know.
            raise OSError(
                f"cannot fetch the backbone's weights, {name}; to start from random ones, set "
                f"`pretrained_backbone` to null in the config ({error})"
            ) from error
        for key, part in self.parts.items():
            part.load_state_dict(network.get_submodule(key).state_dict())


class EfficientNetBackbone(TimmBackbone):
    """An unpadded stem of our own, then EfficientNet's stages. It gives `(batch, width, rows, columns)`."""

    def __init__(self, config: RecognizerConfig) -> None:
        super().__init__(config)
        network = self._create(config.backbone)
        self.width: int = network.conv_head.in_channels
        narrow = network.conv_stem.out_channels
        self.stem = nn.Sequential(
            nn.Conv2d(config.num_channels, narrow, 3, 2, bias=False), nn.BatchNorm2d(narrow, 1e-3), nn.SiLU()
        )
        self._keep(network, "blocks")

    def forward(self, pixel_values: Tensor) -> Tensor:
        if min(size := pixel_values.shape[2:]) < 3:
            raise ValueError(f"`pixel_values` is {size[0]} x {size[1]}, but EfficientNet needs 3 x 3 or more")
        return self.parts["blocks"](self.stem(pixel_values))


class SwinBackbone(TimmBackbone):
    """Swin with learned absolute positions. It gives `(batch, rows, columns, width)`."""

    def __init__(self, config: SwinTrnConfig) -> None:
        rate = config.drop_path_rate if config.dropout else 0.0
        super().__init__(config, img_size=config.image_size, drop_path_rate=rate)
        network = self._create(config.backbone)
        self.width: int = network.num_features
        self.side = config.image_size
        patches = network.patch_embed
        self.positions = nn.Parameter(torch.empty(*patches.grid_size, patches.proj.out_channels))
        self._keep(network, "patch_embed", "layers", "norm")

    def forward(self, pixel_values: Tensor) -> Tensor:
        if (size := pixel_values.shape[2:]) != (self.side, self.side):
            raise ValueError(
                f"`pixel_values` is {size[0]} x {size[1]}, but this SwinTRN has positions for {self.side} x "
                f"{self.side}; give the image processor's `size` and the config's `image_size` the same side"
            )
        x = self.parts["patch_embed"](pixel_values) + self.positions
        return self.parts["norm"](self.parts["layers"](x))

import pytest
import torch
from tiny import TINY
from transformers import AutoConfig, AutoModelForImageTextToText

from glyphwise.hub_configs import find_model


@pytest.fixture(params=TINY)
def name(request):
    return request.param


@pytest.fixture
def build():
    """Make a bundled model, by default at a tiny size."""

    def make(name, tiny=True, **changes):
        config = AutoConfig.from_pretrained(find_model(name), **(TINY[name] if tiny else {}) | changes)
        if config.backbone:
            pytest.importorskip("timm")
        torch.manual_seed(0)
        return AutoModelForImageTextToText.from_config(config)

    return make


@pytest.fixture
def pixels():
    generator = torch.Generator().manual_seed(1)
    return torch.randn(3, 3, 64, 64, generator=generator) + torch.randn(3, 3, 1, 1, generator=generator)


@pytest.fixture
def labels():
    return torch.tensor([[5, 9, 9, 7, 200, 1], [8, 1, -100, -100, -100, -100], [3, 4, 243, 1, -100, -100]])


@pytest.fixture
def recognizer(build, name, pixels):
    """A tiny model whose batch norms have seen the pictures, so that their features do not fade."""
    model = build(name)
    for module in model.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = 1.0
    with torch.no_grad():
        model.encoder(pixels)
    return model.eval()

import sys

import pytest
import torch
from torch.testing import assert_close

import glyphwise


def pretrained(model, folder):
    """Load a random timm model into `model` as its pretrained backbone, and return it."""
    timm, config = pytest.importorskip("timm"), model.config
    sizes = {"img_size": 64} if "swin" in config.backbone else {}
    source = timm.create_model(config.backbone, num_classes=7, **sizes, **config.backbone_args).eval()
    for key, value in source.state_dict().items():
        if value.is_floating_point() and value.ndim == 1 and "running_var" not in key:
            value.normal_(0.5, 0.3)
    timm.models._hub.save_for_hf(source, folder, safe_serialization=True)
    config.pretrained_backbone = f"local-dir:{folder}"
    model.load_pretrained_backbone()
    return source


@pytest.mark.parametrize("name", ["efficient-satrn", "efficient-aster"])
def test_efficientnet_gets_timms_stages_and_keeps_its_stem(build, name, pixels, tmp_path):
    model = build(name).eval()
    backbone = model.encoder.stem[0] if "satrn" in name else model.encoder.backbone
    stem = backbone.stem(pixels)
    source = pretrained(model, tmp_path)
    assert_close(backbone(pixels), source.blocks(stem))


def test_swin_gets_all_but_its_positions_from_timm(build, pixels, tmp_path):
    model = build("swin-trn").eval()
    expected = pretrained(model, tmp_path).forward_features(pixels).flatten(1, 2)
    assert not torch.allclose(model.encoder(pixels).last_hidden_state, expected, atol=1e-4)
    torch.nn.init.zeros_(model.encoder.backbone.positions)
    assert_close(model.encoder(pixels).last_hidden_state, expected)


def test_missing_weights_say_how_to_go_on(build, tmp_path):
    model = build("efficient-aster", pretrained_backbone=f"local-dir:{tmp_path}")
    with pytest.raises(OSError, match="set `pretrained_backbone` to null"):
        model.load_pretrained_backbone()


def test_only_a_timm_backbone_needs_timm(build, monkeypatch):
    monkeypatch.setitem(sys.modules, "timm", None)
    build("lite-satrn").load_pretrained_backbone()
    with pytest.raises(ModuleNotFoundError, match=r'pip install "\.\[timm\]"'):
        glyphwise.AsterForConditionalGeneration(glyphwise.AsterConfig())

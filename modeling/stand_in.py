"""A stand-in for PP-FormulaNet-S, the formula reader with the lowest published CPU time.

It has that model's published sizes and random weights, so it tells speed and nothing about accuracy:
a PP-HGNetV2-B4 encoder on 384 x 384 pixels, and a two-layer decoder with a cache that writes three of
50,000 tokens a step. It runs in single precision on ONNX Runtime, and starts from ready pixels.
"""

import logging
import warnings
from typing import Any

import numpy as np
import onnxruntime as ort
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import HGNetV2Backbone, HGNetV2Config

SIDE, TOKENS_PER_STEP = 384, 3
_WIDTH, _HEADS, _LAYERS, _VOCABULARY, _POSITIONS = 384, 16, 2, 50_000, 1027


def _by_head(x: Tensor) -> Tensor:
    return x.unflatten(-1, (_HEADS, -1)).transpose(0, 1)[None]  # (1, heads, length, head size)


class _Vision(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        config = HGNetV2Config()  # Its defaults are B4's.
        self.backbone = HGNetV2Backbone(config)
        self.narrow = nn.Linear(config.stage_out_channels[-1], _WIDTH)
        self.keys_and_values = nn.Linear(_WIDTH, 2 * _LAYERS * _WIDTH)
        # With the default initialisation the features fade to subnormal numbers, which would slow the peer.
        for weight in self.backbone.parameters():
            if weight.ndim == 4:
                nn.init.kaiming_normal_(weight)

    def forward(self, pixels: Tensor) -> list[Tensor]:
        features = self.narrow(self.backbone(pixels).feature_maps[-1][0].flatten(1).T)
        return [_by_head(part) for part in self.keys_and_values(features).chunk(2 * _LAYERS, -1)]


class _Attention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.query, self.out = nn.Linear(_WIDTH, _WIDTH), nn.Linear(_WIDTH, _WIDTH)

    def forward(self, x: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        mixed = F.scaled_dot_product_attention(_by_head(self.query(x)), keys, values)
        return self.out(mixed[0].transpose(0, 1).flatten(1))


class _Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.before_own, self.before_cross = nn.LayerNorm(_WIDTH), nn.LayerNorm(_WIDTH)
        self.key_and_value, self.own, self.cross = nn.Linear(_WIDTH, 2 * _WIDTH), _Attention(), _Attention()
        self.mlp = nn.Sequential(
            nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, 4 * _WIDTH), nn.GELU(), nn.Linear(4 * _WIDTH, _WIDTH)
        )

    def forward(self, x: Tensor, memory: list[Tensor], past: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        normed = self.before_own(x)
        new = self.key_and_value(normed).chunk(2, -1)
        present = [torch.cat([old, _by_head(part)], 2) for old, part in zip(past, new, strict=True)]
        x = x + self.own(normed, *present)
        x = x + self.cross(self.before_cross(x), *memory)
        return x + self.mlp(x), present


class _Writer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed, self.position = nn.Embedding(_VOCABULARY, _WIDTH), nn.Embedding(_POSITIONS, _WIDTH)
        self.embed_norm = nn.LayerNorm(_WIDTH)
        self.blocks = nn.ModuleList(_Block() for _ in range(_LAYERS))
        self.head = nn.Sequential(nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, _VOCABULARY, bias=False))

    def forward(self, tokens: Tensor, memory: list[Tensor], past: list[Tensor]) -> list[Tensor]:
        x = self.embed_norm(
            self.embed(tokens) + self.position(torch.arange(TOKENS_PER_STEP) + past[0].shape[2])
        )
        cache = []
        for index, block in enumerate(self.blocks):
            pair = slice(2 * index, 2 * index + 2)
            x, present = block(x, memory[pair], past[pair])
            cache += present
        return [self.head(x).argmax(-1), *cache]


def _to_onnx(module: nn.Module, example: tuple[Any, ...], dynamic_shapes: Any = None) -> bytes:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(module.eval(), example, dynamic_shapes=dynamic_shapes, verbose=False)
    assert program is not None
    return program.model_proto.SerializeToString()


def export_stand_in() -> tuple[bytes, bytes]:
    """Return the encoder's and the decoder's graph."""
    memory, past = ([_by_head(torch.zeros(n, _WIDTH)).clone() for _ in range(2 * _LAYERS)] for n in (144, 6))
    dynamic = None, [None] * len(memory), [{2: torch.export.Dim.DYNAMIC}] * len(past)
    return (
        _to_onnx(_Vision(), (torch.zeros(1, 3, SIDE, SIDE),)),
        _to_onnx(_Writer(), (torch.arange(TOKENS_PER_STEP), memory, past), dynamic),
    )


class StandIn:
    def __init__(self, graphs: tuple[bytes, bytes], threads: int) -> None:
        options = ort.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry(
            "session.force_spinning_stop", "1"
        )  # Frees the cores between graphs.
        self._vision, self._writer = (
            ort.InferenceSession(g, options, ["CPUExecutionProvider"]) for g in graphs
        )
        self._inputs = [value.name for value in self._writer.get_inputs()]
        self._pixels = np.random.default_rng(0).random((1, 3, SIDE, SIDE), np.float32)

    def write(self, length: int) -> list[int]:
        """Encode one picture and write `length` tokens, which mean nothing."""
        memory = self._vision.run(None, {"pixels": self._pixels})
        tokens, past = np.zeros(TOKENS_PER_STEP, np.int64), [array[:, :, :0] for array in memory]
        written: list[int] = []
        while len(written) < length:
            tokens, *past = self._writer.run(
                None, dict(zip(self._inputs, [tokens, *memory, *past], strict=True))
            )
            written += tokens.tolist()
        return written[:length]

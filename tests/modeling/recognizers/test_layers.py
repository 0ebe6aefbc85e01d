"""The layers against hand calculations and torch's own modules."""

from math import cos, sin

import torch
from torch import nn
from torch.nn import functional as F
from torch.testing import assert_close

from glyphwise.modeling.recognizers.modeling_satrn import AdaptivePositions
from glyphwise.modeling.recognizers.positions import axis_code, sequence_code

CPU = torch.device("cpu")


def torch_attention(ours, x, source, mask=None):
    projections = ours.query, ours.key, ours.value
    theirs = nn.MultiheadAttention(x.shape[-1], 2, kdim=source.shape[-1], vdim=source.shape[-1])
    weights = {"in_proj_bias": torch.cat([part.bias for part in projections])}
    if x.shape[-1] == source.shape[-1]:
        weights["in_proj_weight"] = torch.cat([part.weight for part in projections])
    else:
        weights |= {f"{key}_proj_weight": part.weight for key, part in zip("qkv", projections, strict=True)}
    theirs.load_state_dict(weights | ours.out.state_dict(prefix="out_proj."))
    return theirs(x, source, source, attn_mask=mask)[0]


def test_position_codes():
    steps = [[sin(p), cos(p), sin(p / 100), cos(p / 100)] for p in (600, 601)]
    assert_close(sequence_code(600, 2, 4, CPU), torch.tensor(steps))
    third = [sin(2), sin(0.02), sin(0.0002), cos(2), cos(0.02), cos(0.0002)]
    assert_close(axis_code(3, 6, CPU)[2], torch.tensor(third))


@torch.no_grad()
def test_the_first_gates_scale_the_rows_and_the_others_the_columns():
    positions = AdaptivePositions(4, 0)
    positions.gate[3].weight.zero_()
    positions.gate[3].bias.copy_(torch.tensor([0.5] * 4 + [0.25] * 4).logit())
    row, column = (torch.tensor([sin(p), sin(p / 1e4), cos(p), cos(p / 1e4)]) for p in (1, 2))
    assert_close(positions(torch.ones(1, 2, 3, 4))[0, 1, 2], 1 + row / 2 + column / 4)


def test_an_encoder_layer_keeps_the_grid(build):
    layer, grid = build("lite-satrn").eval().encoder.layers[0], torch.randn(1, 2, 5, 24)
    x = torch.cat(list(grid[0]))  # Row by row.
    y = layer.norm(x + torch_attention(layer.attention, layer.norm(x), layer.norm(x)))
    expected = layer.convolutions(y.T.reshape(1, 24, 2, 5))[0].flatten(1).T + x
    assert_close(layer(grid).flatten(0, 2), expected)


def test_the_transformer_decoder(build):
    decoder, source, tokens = build("lite-satrn").eval().decoder, torch.randn(7, 24), torch.tensor([0, 9, 4])
    x, future = decoder.embed(tokens) * 4 + sequence_code(0, 3, 16, CPU), torch.ones(3, 3).triu(1).bool()
    for layer in decoder.layers:
        x = layer.attention_norm(x + torch_attention(layer.attention, x, x, future))
        x = layer.cross_attention_norm(x + torch_attention(layer.cross_attention, x, source))
        x = layer.feed_forward_norm(x + F.relu(layer.down(F.relu(layer.up(x)))))
    assert_close(decoder(tokens[None], decoder.remember(source[None]))[0], decoder.head(x))


def test_fill_looks_ahead_but_not_at_padding(build):
    fill = build("lite-satrn").eval().decoder.fill
    logits = fill(torch.tensor([[5, 6, 7, 2, 2], [5, 6, 8, 2, 2]]))
    assert_close(logits[:1, :3], fill(torch.tensor([[5, 6, 7]])))
    assert not torch.allclose(logits[0, 0], logits[1, 0], atol=1e-3)


def test_the_lstm_decoder(build):
    decoder, columns, tokens = build("cnn-attention").eval().decoder, torch.randn(7, 12), torch.tensor([0, 9])
    lstm, state, top, expected = nn.LSTM(12 + 16, 16, 2), None, torch.zeros(16), []
    cells = decoder.cells.state_dict()
    lstm.load_state_dict({f"{key[2:]}_l{key[0]}": weight for key, weight in cells.items()})
    for token in tokens:
        inner = columns @ decoder.key.weight.T + decoder.query.weight @ top + decoder.query.bias
        context = (inner.tanh() @ decoder.score.weight[0]).softmax(0) @ columns
        (top,), state = lstm(torch.cat([context, decoder.embed(token)])[None], state)
        expected.append(decoder.head(top))
    assert_close(decoder(tokens[None], decoder.remember(columns[None]))[0], torch.stack(expected))

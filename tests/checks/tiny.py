"""Sizes at which each bundled recognizer is built, and learns, in moments."""

DECODER = {"decoder_hidden_size": 16, "decoder_layers": 2}
TRANSFORMER = DECODER | {"decoder_ffn_dim": 24, "decoder_attention_heads": 2}
SATRN = TRANSFORMER | {"encoder_hidden_size": 24, "encoder_ffn_dim": 12, "encoder_attention_heads": 2}
EFFICIENT = {"backbone_args": {"channel_multiplier": 0.125, "depth_multiplier": 0.1}}
SWIN = {"embed_dim": 8, "depths": [2, 2], "num_heads": [1, 2], "window_size": 4}
TINY = {
    "efficient-satrn": SATRN | EFFICIENT,
    "lite-satrn": SATRN | {"stem_channels": [4, 8, 8, 24]},
    "satrn-small": SATRN | {"stem_channels": [4, 24], "encoder_layers": 2},
    "swin-trn": TRANSFORMER | {"image_size": 64, "backbone_args": SWIN},
    "efficient-aster": DECODER | EFFICIENT | {"encoder_hidden_size": 12},
    "cnn-attention": DECODER | {"stem_channels": [4, 8, 12]},
}

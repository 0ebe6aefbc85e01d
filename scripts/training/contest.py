"""Read the config files of the 2021 contest winner, whose layout recipes follow but for these keys."""

from typing import Any

_NETWORKS = {
    "EfficientSATRN": "efficient-satrn",
    "LiteSATRN": "lite-satrn",
    "SATRN": "satrn-small",
    "SWIN": "swin-trn",
    "EfficientASTER": "efficient-aster",
    "ASTER": "efficient-aster",
}
_SIZES = {
    "hidden_dim": "hidden_size",
    "filter_dim": "ffn_dim",
    "layer_num": "layers",
    "head_num": "attention_heads",
}
# Old key -> its place in a recipe. Those without one have no effect, or follow from others.
_MOVED = {
    **{
        f"SATRN.{part}.{old}": f"config.{part}_{new}"
        for part in ("encoder", "decoder")
        for old, new in _SIZES.items()
    },
    "ASTER.hidden_dim": "config.encoder_hidden_size",
    "ASTER.embedding_dim": "config.decoder_hidden_size",
    "ASTER.layer_num": "config.decoder_layers",
    "dropout_rate": "config.dropout",
    "data.test": "data.validation",
}
_IDLE = (
    "SATRN.decoder.src_dim",
    "ASTER.src_dim",
    "print_epochs",
    "optimizer.is_cycle",
    "data.dataset_proportions",
    "data.random_split",
    "data.test_proportions",
)


def from_contest(settings: dict[str, Any]) -> dict[str, Any]:
    """Rename settings, whose keys are dotted paths. A recipe's own pass unchanged."""
    idle = (*_IDLE, "SATRN.encoder.") if settings.get("network") == "SWIN" else _IDLE
    renamed = {_MOVED.get(key, key): value for key, value in settings.items() if not key.startswith(idle)}
    if (network := str(settings.get("network"))) in _NETWORKS:
        renamed["network"] = _NETWORKS[network]
    return renamed

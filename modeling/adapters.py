"""LoRA adapters, through peft: add one to any recognizer, and fold one into the weights."""

import copy
from typing import Any

from torch import nn


def with_lora(model: Any, rank: int, alpha: float, has_new_symbols: bool) -> Any:
    """Adapt every linear layer and plain convolution. For new symbols, train both ends of the decoder."""
    from peft import LoraConfig, get_peft_model

    whole = ["decoder.embed", "decoder.head"] if has_new_symbols else []
    adapted = [
        name
        for name, layer in model.named_modules()
        # peft knows neither timm's self-padding convolutions nor how to merge grouped ones.
        if name not in whole
        and (isinstance(layer, nn.Linear) or (type(layer) is nn.Conv2d and layer.groups == 1))
    ]
    settings = LoraConfig(r=rank, lora_alpha=alpha, target_modules=adapted, modules_to_save=whole or None)  # type: ignore[arg-type]
    return get_peft_model(model, settings)


def adapter_switches(model: nn.Module) -> list[Any]:
    """Return what decides a model's outputs besides its weights: which adapters are on, and how much."""
    if not hasattr(model, "peft_config"):
        return []
    return [
        (layer.disable_adapters, *layer.active_adapters, *getattr(layer, "scaling", {}).values())
        for layer in _adapted_layers(model).values()
    ]


def without_adapters(model: Any) -> Any:
    """Return a plain model that computes the same: a merged copy, or `model` itself if it has no adapter."""
    if not hasattr(model, "peft_config"):
        return model
    model = copy.deepcopy(model)
    for name, layer in _adapted_layers(model).items():
        is_on = not layer.disable_adapters and bool(layer.active_adapters)
        if hasattr(layer, "unload_and_optionally_merge_module"):
            plain = layer.unload_and_optionally_merge_module(is_on, False, None)
        else:
            if is_on and not layer.merged:
                layer.merge()
            plain = layer.get_base_layer()
        model.set_submodule(name, plain)
    # The copy remembers having had an adapter, and would save its weights under an adapter's names.
    merged = type(model)(model.config).to(model.device, model.dtype).train(model.training)
    merged.load_state_dict(model.state_dict())
    return merged


def _adapted_layers(model: nn.Module) -> dict[str, Any]:
    from peft.tuners.tuners_utils import BaseTunerLayer
    from peft.utils import AuxiliaryTrainingWrapper

    kinds = BaseTunerLayer, AuxiliaryTrainingWrapper
    return {name: layer for name, layer in model.named_modules() if isinstance(layer, kinds)}

"""LoRA adapters, through peft: add one to any recognizer, and fold one into the weights."""

import copy
from typing import Any

from torch import Tensor, nn


def with_lora(model: Any, rank: int, alpha: float, has_new_symbols: bool) -> Any:
    """Adapt every linear layer and plain convolution. New symbols need the embedding and output layer whole."""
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
    """Return all that decides a model's outputs besides its weights: which adapters are on, and how strongly."""
    if not hasattr(model, "peft_config"):
        return []
    return [
        (layer.disable_adapters, *layer.active_adapters, *getattr(layer, "scaling", {}).values())
        for layer in _adapted_layers(model).values()
    ]


def merged_weights(model: nn.Module) -> dict[str, Tensor]:
    """Return the parameters that a model without adapters needs to compute the same. `model` stays as it is."""
    if hasattr(model, "peft_config"):
        model = copy.deepcopy(model)
        for name, layer in _adapted_layers(model).items():
            is_on = not layer.disable_adapters and bool(layer.active_adapters)
            if hasattr(layer, "unload_and_optionally_merge_module"):
                plain = (
                    layer.unload_and_optionally_merge_module(is_on, False, None)
                    if is_on
                    else layer.original_module
                )
            else:
                if is_on and not layer.merged:
                    layer.merge()
                plain = layer.get_base_layer()
            model.set_submodule(name, plain)
    return dict(model.named_parameters())


def _adapted_layers(model: nn.Module) -> dict[str, Any]:
    from peft.tuners.tuners_utils import BaseTunerLayer
    from peft.utils import AuxiliaryTrainingWrapper

    kinds = BaseTunerLayer, AuxiliaryTrainingWrapper
    return {name: layer for name, layer in model.named_modules() if isinstance(layer, kinds)}

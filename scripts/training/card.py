"""The card of a trained model."""

from collections.abc import Mapping
from pathlib import Path

from huggingface_hub import ModelCard, ModelCardData

from glyphwise.hub_configs import find_model, has_weights
from glyphwise.scripts.training.progress import describe_validation
from glyphwise.scripts.training.recipe import Recipe

_CARD = """---
{metadata}
---

# {name}

A formula reader for glyphwise: `{network}`, trained by `glyphwise train` ({mode}) on {pictures:,} pictures.

```python
import glyphwise
from transformers import pipeline

reader = pipeline("formula-recognition", model="{name}")
```

## Results

On the {validated:,} validation pictures, which also chose this checkpoint and calibrated its score,
greedy decoding gives {results}. `log.jsonl` has the whole run.

## Terms

The terms of all that it learnt from apply.

| Source | Terms |
| --- | --- |
{terms}
"""


def write_card(
    folder: Path,
    recipe: Recipe,
    pictures: int,
    validated: int,
    best: dict[str, float],
    terms: Mapping[str, str],
) -> None:
    """`terms` are those of the pictures' sources. The models that it started or learnt from add their own."""
    assert recipe.prefix is not None
    models = (find_model(one) for one in (not recipe.from_scratch and recipe.network, recipe.teacher) if one)
    licences = {
        f"The model `{model.resolve().name}`": _licence(model) for model in models if has_weights(model)
    }
    known = set(filter(None, licences.values()))
    metadata = ModelCardData(
        license=known.pop() if len(known) == 1 else None,
        library_name="transformers",
        pipeline_tag="image-to-text",
        tags=["formula-recognition", "latex", "glyphwise"],
    )
    card = _CARD.format(
        metadata=metadata.to_yaml(),
        name=recipe.prefix.resolve().name,
        network=recipe.network.resolve().name,
        mode=recipe.train_type + " with LoRA" * bool(recipe.lora) + ", from scratch" * recipe.from_scratch,
        pictures=pictures,
        validated=validated,
        results=describe_validation(best),
        terms="\n".join(
            f"| {name} | {own or 'See its card'} |" for name, own in {**licences, **terms}.items()
        ),
    )
    (folder / "README.md").write_text(card, encoding="utf-8")


def _licence(model: Path) -> str | None:
    card = model / "README.md"
    return ModelCard.load(card, ignore_metadata_errors=True).data.license if card.is_file() else None

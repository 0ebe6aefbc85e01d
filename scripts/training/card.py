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

{summary}

```python
import glyphwise
from transformers import pipeline

{role} = pipeline("{task}", model="{name}")
```

## Results

{results} `log.jsonl` has the whole run.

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
    """`terms` are those of the pictures' sources."""
    mode = recipe.train_type + " with LoRA" * bool(recipe.lora) + ", from scratch" * recipe.from_scratch
    _write(
        folder,
        recipe,
        terms,
        pipeline_tag="image-to-text",
        task="formula-recognition",
        role="reader",
        summary=f"A formula reader for glyphwise: `{recipe.network.resolve().name}`, "
        f"trained by `glyphwise train` ({mode}) on {pictures:,} pictures.",
        results=f"On the {validated:,} validation pictures, which also chose this checkpoint and calibrated "
        f"its score,\ngreedy decoding gives {describe_validation(best)}.",
    )


def write_corrector_card(folder: Path, recipe: Recipe, results: str, terms: Mapping[str, str]) -> None:
    _write(
        folder,
        recipe,
        {f"The formulas in `{Path(name).name}`": "Their makers'" for name in recipe.data.train} | dict(terms),
        pipeline_tag="fill-mask",
        task="latex-correction",
        role="corrector",
        summary="A LaTeX corrector for glyphwise, trained by `glyphwise train`.",
        results=results,
    )


def _write(folder: Path, recipe: Recipe, terms: Mapping[str, str], pipeline_tag: str, **words: str) -> None:
    """The models that it started or learnt from add their terms."""
    assert recipe.prefix is not None
    models = (find_model(one) for one in (not recipe.from_scratch and recipe.network, recipe.teacher) if one)
    licences = {
        f"The model `{model.resolve().name}`": _licence(model) for model in models if has_weights(model)
    }
    known = set(filter(None, licences.values()))
    metadata = ModelCardData(
        license=known.pop() if len(known) == 1 else None,
        library_name="transformers",
        pipeline_tag=pipeline_tag,
        tags=[words["task"], "latex", "glyphwise"],
    )
    card = _CARD.format(
        metadata=metadata.to_yaml(),
        name=recipe.prefix.resolve().name,
        **words,
        terms="\n".join(
            f"| {name} | {own or 'See its card'} |" for name, own in {**licences, **terms}.items()
        ),
    )
    (folder / "README.md").write_text(card, encoding="utf-8")


def _licence(model: Path) -> str | None:
    card = model / "README.md"
    return ModelCard.load(card, ignore_metadata_errors=True).data.license if card.is_file() else None

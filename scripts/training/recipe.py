"""The settings of a run, from the model's own recipe, the user's file and the flags, in that order."""

from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from glyphwise.hub_configs import DEFAULT_READER, find_model
from glyphwise.processing.augmentation import Augmentations
from glyphwise.scripts.training.contest import from_contest

RECIPE_FILE = "recipe.yaml"
FOLDS = 5

_MAX_BYTES = 100_000
_FOR_LORA = [("optimizer.lr", 1e-3)]  # An adapter starts at zero, and needs larger steps.

Setting = tuple[str, Any]  # A dotted key and its value.
Share = Annotated[float, Field(ge=0, le=1)]
# One name or a list. Blank ones stand for none.
Names = Annotated[
    list[str], BeforeValidator(lambda value: [*filter(None, value if isinstance(value, list) else [value])])
]
Place = Annotated[Path | None, BeforeValidator(lambda value: value or None)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)


class Data(_Section):
    train: Names = []
    validation: Names = []
    fold: Annotated[int, Field(ge=0, lt=FOLDS)] = 0
    token_paths: Names = []
    canonical: bool = False
    crop: bool | None = None
    pad_square: bool | None = None
    rgb: Literal[1, 3] | None = None


class Size(_Section):
    height: Annotated[int, Field(ge=16, le=4096)]
    width: Annotated[int, Field(ge=16, le=4096)]


class Optimizer(_Section):
    optimizer: Literal["AdamW", "Adam", "Adadelta"] = "AdamW"
    lr: PositiveFloat = 5e-4
    enc_lr: PositiveFloat = 5e-4
    dec_lr: PositiveFloat = 5e-4
    weight_decay: NonNegativeFloat = 1e-6


class Scheduler(_Section):
    scheduler: Literal["CustomCosine", "Constant"] = "CustomCosine"
    cycle: PositiveInt = 1
    cycle_steps: PositiveInt | None = None
    warmup_ratio: Annotated[float, Field(ge=0, lt=1)] = 0.1


class Forcing(_Section):
    tf_max: Share = 0.8
    tf_min: Share = 0.3


class Distillation(_Section):
    temperature: PositiveFloat = 10
    alpha: Share = 0.1


class Lora(_Section):
    rank: PositiveInt = 16
    alpha: PositiveFloat = 32


class Pretraining(_Section):
    text: Annotated[Names, Field(min_length=1)]
    steps: PositiveInt = 2000
    batch_size: PositiveInt = 32
    lr: PositiveFloat = 1e-3
    masked_share: Share = 0.3


class Recipe(_Section):
    """docs/training.md explains each key."""

    network: Path = DEFAULT_READER
    config: dict[str, Any] = {}
    input_size: Size | None = None
    data: Data = Data()
    prefix: Place = None
    checkpoint: Place = None
    train_type: Literal["single_opt", "dual_opt", "distillation"] = "single_opt"
    teacher: Place = None
    distillation: Distillation = Distillation()
    lora: Annotated[
        Lora | None, BeforeValidator(lambda on: {True: {}}.get(on) if isinstance(on, bool) else on)
    ] = None
    pretraining: Pretraining | None = None
    num_epochs: PositiveInt = 30
    max_steps: PositiveInt | None = None
    batch_size: PositiveInt = 16
    gradient_accumulation_steps: PositiveInt = 1
    optimizer: Optimizer = Optimizer()
    scheduler: Scheduler = Scheduler()
    teacher_forcing_ratio: Forcing = Forcing()
    max_grad_norm: PositiveFloat = 2.0
    augmentation: Augmentations = Augmentations()
    precision: Literal["float32", "bfloat16"] = "float32"
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 21
    max_sequence: Annotated[int, Field(ge=2, le=400)] = 230
    eval_steps: PositiveInt | None = None
    save_steps: PositiveInt = 500
    logging_steps: PositiveInt = 10
    num_workers: NonNegativeInt = 0
    report_to: Names = []
    project_name: str | None = None
    exp_name: str | None = None

    @model_validator(mode="after")
    def _check_teacher(self) -> Self:
        if (self.train_type == "distillation") != (self.teacher is not None):
            raise ValueError("--train_type distillation and --teacher_ckpt need each other")
        return self

    @property
    def trackers(self) -> list[str]:
        return [*dict.fromkeys([*self.report_to, *["wandb"] * bool(self.project_name)])]


def load_recipe(file: Path | None, overrides: Iterable[Setting]) -> Recipe:
    wanted = _nested([*(_read(file) if file else []), *overrides])
    network = find_model(str(wanted.get("network") or DEFAULT_READER))
    if not (network / "config.json").is_file():
        names = ", ".join(sorted(path.parent.name for path in DEFAULT_READER.parent.glob("*/config.json")))
        raise ValueError(f"{network}: there is no such model; give a model folder, or one of {names}")
    own = recipe_file(network)
    defaults = _nested([*(_read(own) if own else []), *(_FOR_LORA if wanted.get("lora") else [])])
    try:
        return Recipe(**_merged(defaults, wanted) | {"network": network})
    except ValidationError as error:
        raise ValueError(f"{file or 'the recipe'}: " + "; ".join(map(_explain, error.errors()))) from error


def recipe_file(network: Path) -> Path | None:
    """Trained weights without a recipe, as `save_pretrained` writes them, get the one for fine-tuning."""
    if (network / RECIPE_FILE).is_file():
        return network / RECIPE_FILE
    return DEFAULT_READER / RECIPE_FILE if any(network.glob("*.safetensors")) else None


def _read(file: Path) -> Iterable[Setting]:
    if file.stat().st_size > _MAX_BYTES:
        raise ValueError(f"{file}: over the limit of {_MAX_BYTES:,} bytes for a recipe")
    try:
        settings = yaml.safe_load(file.read_bytes())
        if not isinstance(settings, dict):
            raise ValueError("a recipe is YAML, with lines such as `num_epochs: 10`")
        return from_contest(dict(islice(_dotted(settings), _MAX_BYTES))).items()
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise ValueError(f"{file}: {' '.join(str(error).split())}") from error


def _dotted(settings: Mapping[Any, Any], prefix: str = "") -> Iterator[Setting]:
    for key, value in settings.items():
        yield from (
            _dotted(value, f"{prefix}{key}.") if isinstance(value, dict) else [(f"{prefix}{key}", value)]
        )


def _nested(settings: Iterable[Setting]) -> dict[str, Any]:
    """Later settings replace earlier ones."""
    layers = (
        reduce(lambda inner, key: {key: inner}, keys.split(".")[::-1], value) for keys, value in settings
    )
    return reduce(_merged, layers, {})


def _merged(below: Any, above: Any) -> Any:
    if not (isinstance(below, dict) and isinstance(above, dict)):
        return below if isinstance(below, dict) and above is True else above  # --lora keeps a file's rank.
    return below | {str(key): _merged(below.get(key), value) for key, value in above.items()}


def _explain(error: Mapping[str, Any]) -> str:
    key, cause = ".".join(map(str, error["loc"])), error["msg"].removeprefix("Value error, ")
    if error["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        return f"there is no setting `{key}`"
    if error["type"] == "missing":
        return f"`{key}` is missing"
    return (
        cause
        if error["type"] == "value_error"
        else f"`{key}` is {error['input']!r:.60}: {cause[0].lower()}{cause[1:]}"
    )

"""The settings of a run, from the model's own recipe, the user's file and the flags, in that order."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import reduce
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import (
    AfterValidator,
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

from glyphwise.correcting.folder import DEFAULT_CORRECTOR, is_corrector
from glyphwise.hub_configs import DEFAULT_READER, find_model, has_weights
from glyphwise.processing.augmentation import Augmentations
from glyphwise.scripts.training.contest import from_contest

RECIPE_FILE = "recipe.yaml"
FOLDS = 5

_MAX_BYTES = 100_000
_FOR_LORA = [("optimizer.lr", 3e-4)]  # An adapter starts at zero, and needs larger steps.

Setting = tuple[str, Any]  # A dotted key and its value.
Share = Annotated[float, Field(ge=0, le=1)]
# One name or a list. Blank ones stand for none.
Names = Annotated[
    list[Annotated[str, AfterValidator(os.path.expanduser)]],
    BeforeValidator(lambda value: [*filter(None, value if isinstance(value, list) else [value])]),
]
Place = Annotated[
    Annotated[Path, AfterValidator(Path.expanduser)] | None, BeforeValidator(lambda value: value or None)
]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)


class Data(_Section):
    train: Names = []
    validation: Names = []
    drawn: Place = None
    sources: Place = None
    permissive_only: bool = False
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
    optimizer: Literal["AdamW", "Adam", "Adadelta", "Muon"] = "AdamW"
    lr: PositiveFloat = 5e-4
    enc_lr: PositiveFloat | None = None
    dec_lr: PositiveFloat | None = None
    weight_decay: NonNegativeFloat = 1e-6


class Scheduler(_Section):
    scheduler: Literal["CustomCosine", "Trapezoid", "Constant"] = "CustomCosine"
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
    from_scratch: bool = False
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
    start_share: Annotated[float, Field(ge=0, lt=1)] = 0
    max_grad_norm: PositiveFloat = 2.0
    augmentation: Augmentations = Augmentations()
    precision: Literal["float32", "bfloat16"] = "float32"
    compile: bool = False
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

    @model_validator(mode="after")
    def _check_drawing(self) -> Self:
        data = self.data
        if not data.drawn:
            if data.sources or data.permissive_only or self.compile:
                raise ValueError(
                    "`data.sources`, `data.permissive_only` and `compile` are for --drawn pictures"
                )
        elif not (self.max_steps and data.validation) or data.train or self.teacher:
            raise ValueError("--drawn needs `max_steps` and --validation, and takes no --data or teacher")
        return self

    @property
    def trackers(self) -> list[str]:
        return [*dict.fromkeys([*self.report_to, *["wandb"] * bool(self.project_name)])]


def load_recipe(
    file: Path | None,
    overrides: Iterable[Setting],
    kind_for: Callable[[Path], type[Recipe]] = lambda _: Recipe,
) -> Recipe:
    """`kind_for` gives the class that knows a model's settings."""
    wanted = _nested([*(_read(file) if file else []), *overrides])
    network = find_model(str(wanted.get("network") or DEFAULT_READER))
    if not (network / "config.json").is_file():
        names = ", ".join(sorted(path.parent.name for path in DEFAULT_READER.parent.glob("*/config.json")))
        raise ValueError(f"{network}: there is no such model; give a model folder, or one of {names}")
    own = recipe_file(network)
    defaults = _nested(
        [*(_read(own) if own else []), *([] if wanted.get("lora") in (None, False) else _FOR_LORA)]
    )
    try:
        return kind_for(network)(**_merged(defaults, wanted) | {"network": network})
    except ValidationError as error:
        raise ValueError(f"{file or 'the recipe'}: " + "; ".join(map(_explain, error.errors()))) from error


def recipe_file(network: Path) -> Path | None:
    """Trained weights without a recipe, as `save_pretrained` writes them, get the one for fine-tuning."""
    if (network / RECIPE_FILE).is_file():
        return network / RECIPE_FILE
    bundled = DEFAULT_CORRECTOR if is_corrector(network) else DEFAULT_READER
    return bundled / RECIPE_FILE if has_weights(network) else None


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        """PyYAML lets a repeated key silently replace the first."""
        for key, count in Counter(str(key.value) for key, _ in node.value).items():
            if count > 1:
                raise ValueError(f"`{key}` is given {count} times")
        return super().construct_mapping(node, deep)


def _read(file: Path) -> Iterable[Setting]:
    if file.stat().st_size > _MAX_BYTES:
        raise ValueError(f"{file}: over the limit of {_MAX_BYTES:,} bytes for a recipe")
    try:
        settings = yaml.load(file.read_bytes(), _Loader)
        if not isinstance(settings, dict):
            raise ValueError("a recipe is YAML, with lines such as `num_epochs: 10`")
        return from_contest(dict(islice(_dotted(settings), _MAX_BYTES))).items()
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise ValueError(f"{file}: {' '.join(str(error).split())}") from error


def _dotted(settings: Mapping[Any, Any], prefix: str = "") -> Iterator[Setting]:
    for key, value in settings.items():
        if value and isinstance(value, dict):
            yield from _dotted(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _nested(settings: Iterable[Setting]) -> dict[str, Any]:
    """Later settings replace earlier ones."""
    layers = (
        reduce(lambda inner, key: {key: inner}, keys.split(".")[::-1], value) for keys, value in settings
    )
    return reduce(_merged, layers, {})


def _merged(below: Any, above: Any) -> Any:
    if not (isinstance(below, dict) and isinstance(above, dict) and above):
        return below if isinstance(below, dict) and above is True else above  # --lora keeps a file's rank.
    return below | {str(key): _merged(below.get(key), value) for key, value in above.items()}


def _explain(error: Mapping[str, Any]) -> str:
    key, cause = ".".join(map(str, error["loc"])), error["msg"].removeprefix("Value error, ")
    if error["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        return f"there is no setting `{key}`"
    if error["type"] == "missing":
        return f"`{key}` is missing"
    if error["type"] == "value_error":
        return cause
    return f"`{key}` is {error['input']!r:.60}: {cause[0].lower()}{cause[1:]}"

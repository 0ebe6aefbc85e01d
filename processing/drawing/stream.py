"""A studio's pictures as a streaming source of `datasets`."""

import itertools
from collections.abc import Iterator
from functools import partial
from typing import Any

import PIL.Image
from datasets import Features, Image, IterableDataset, Value

from glyphwise.processing.drawing.studio import Studio

FEATURES = Features(image=Image(), latex=Value("string"), kind=Value("string"))


def stream_pictures(
    studio: Studio, *, count: int | None = None, seed: int = 0, num_shards: int = 128
) -> IterableDataset:
    """Return rows of `image`, `latex` and `kind`: `studio.picture((seed, n))` for each n below `count`.

    Args:
        count: None for a stream without end.
        num_shards: Workers and nodes each take whole shards, so make it a multiple of their number.
    """
    if num_shards < 1 or (count is not None and count < 0):
        raise ValueError(
            f"expected `num_shards` of 1 or more and `count` of 0 or more, not {num_shards} and {count}"
        )
    # A generator's arguments are hashed, which for a whole studio would take long. Those of `map` are not.
    settings = {"shards": list(range(num_shards)), "step": num_shards, "count": count}
    numbers = IterableDataset.from_generator(_numbers, gen_kwargs=settings)
    return numbers.map(partial(_row, studio, seed), remove_columns=["number"], features=FEATURES)


def _numbers(shards: list[int], step: int, count: int | None) -> Iterator[dict[str, int]]:
    for shard in shards:
        for number in itertools.count(shard, step) if count is None else range(shard, count, step):
            yield {"number": number}


def _row(studio: Studio, seed: int, row: dict[str, int]) -> dict[str, Any]:
    picture = studio.picture((seed, row["number"]))
    return {"image": PIL.Image.fromarray(picture.grey), "latex": picture.latex, "kind": picture.kind}

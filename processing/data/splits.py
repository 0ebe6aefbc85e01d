"""Tell the splits of a data set apart, and choose one."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator

from datasets.data_files import SPLIT_KEYWORDS

from glyphwise.processing.data.entries import Entry

# "val" -> "validation", and so on.
USUAL_SPLITS = {word: str(split) for split, words in SPLIT_KEYWORDS.items() for word in words}


def usual_split(name: str) -> str | None:
    """Return the split that a name such as `data/val-01.parquet` speaks of. Any mention of a test wins."""
    found = {USUAL_SPLITS.get(word) for word in re.findall("[a-z]+", name.lower())}
    return next((split for split in ("test", "validation", "train") if split in found), None)


def choose_split(source: object, names: Collection[str], split: str | None) -> str:
    """Return `split` as the source spells it. The default is `train`, or an only split that is no test."""
    wanted = (split or "train").lower()
    same = [name for name in names if name.lower() == wanted]
    alike = [name for name in names if usual_split(name) == USUAL_SPLITS.get(wanted, wanted)]
    only = [name for name in names if not split and len(names) == 1 and usual_split(name) != "test"]
    if len(found := same or alike or only) != 1:
        raise ValueError(f"{source}: there is no split {wanted!r}; name one of {', '.join(sorted(names))}")
    return found[0]


def split_entries(
    source: object, parts: Collection[str], read: Callable[[str], Iterable[Entry]], split: str | None
) -> Iterator[Entry]:
    """Read one of the source's `parts`. A source that is all `train` may still be split by a column."""
    if list(parts) != ["train"]:
        return iter(read(choose_split(source, parts, split)))
    chosen = choose_split(source, {entry.split for entry in read("train")} or parts, split)
    return (entry for entry in read("train") if entry.split == chosen)

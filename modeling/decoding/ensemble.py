"""The models that read together, and their vote."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from torch import Tensor

from glyphwise.modeling.decoding.manager import DecodingManager
from glyphwise.modeling.decoding.rules import common_rules
from glyphwise.modeling.decoding.search import Encoded, Hypothesis, encode

Note = TypeVar("Note")
Result = TypeVar("Result")

Inputs = Sequence[Mapping[str, Tensor]]
"""One picture, as each member's processor returned it."""


@dataclass(frozen=True)
class Member:
    """A model with its processor. Errors call it by `name`."""

    name: str
    config: Any
    processor: Any
    load: Callable[[], Any] = field(repr=False)  # Returns the model.


class Ensemble:
    """One or more models of any architectures and input sizes, over one vocabulary."""

    def __init__(self, members: Sequence[Member]) -> None:
        self.members, self.tokenizer = members, members[0].processor.tokenizer
        for member in members:
            if (size := len(member.processor.tokenizer)) > member.config.vocab_size:
                raise ValueError(
                    f"{member.name} scores {member.config.vocab_size} tokens, and its tokenizer has {size}; "
                    "use the processor that it was trained with"
                )
        for member in members[1:]:
            _check_same_vocabulary(members[0], member)

    def manager(self) -> DecodingManager:
        """Return a manager with the rules that all members' configs have in common."""
        each = [getattr(member.config, "decoding_rules", None) for member in self.members]
        return DecodingManager(self.tokenizer, common_rules(each))

    def run(
        self,
        batches: Iterable[tuple[Note, Sequence[Inputs]]],
        decode: Callable[[Note, Sequence[Any], Sequence[Encoded]], Result],
    ) -> Iterator[Result]:
        """Encode each batch, and yield what `decode` makes of its note, the models and their encodings."""
        models = [member.load() for member in self.members]
        for note, pictures in batches:
            yield decode(note, models, encode_each(models, pictures))


def encode_each(models: Sequence[Any], pictures: Sequence[Inputs]) -> list[Encoded]:
    """Return each model's encoding of the pictures, or an empty list if there are no pictures."""
    return [encode(model, *own) for model, own in zip(models, zip(*pictures, strict=True), strict=False)]


def _check_same_vocabulary(first: Member, other: Member) -> None:
    ours, theirs = (member.processor.tokenizer.get_vocab() for member in (first, other))
    if ours != theirs:
        odd = sorted(ours.keys() ^ theirs.keys())
        cause = f"only one of them has {some_of(odd)}" if odd else "their tokens are in different orders"
        raise ValueError(
            f"{first.name} and {other.name} cannot vote together, as {cause}; "
            "train an ensemble's models with one vocabulary"
        )


def some_of(tokens: Sequence[str]) -> str:
    return " ".join(tokens[:8]) + (f" and {len(tokens) - 8} more" if len(tokens) > 8 else "")


def tally(ballots: Sequence[Sequence[Hypothesis]]) -> list[tuple[Hypothesis, float]]:
    """Return the winner and then the others, each with its probability averaged over the voters.

    A ballot's first hypothesis is its vote, and any others are only offered as alternatives. Finished
    readings beat cut ones, then the most votes win, then the most probability, and then the earliest voter.
    """
    votes = _pooled(ballot[:1] for ballot in ballots)
    winner = max(votes.values(), key=lambda same: (same[0].finished, len(same), _total(same)))
    rivals = [same for same in _pooled(ballots).values() if same[0].finished and same[0].ids != winner[0].ids]
    return [
        (max(same, key=lambda hypothesis: hypothesis.probability), _total(same) / len(ballots))
        for same in (winner, *sorted(rivals, key=_total, reverse=True))
    ]


def _pooled(ballots: Iterable[Sequence[Hypothesis]]) -> dict[tuple[int, ...], list[Hypothesis]]:
    pooled = defaultdict(list)
    for ballot in ballots:
        for ids, hypothesis in {hypothesis.ids: hypothesis for hypothesis in ballot}.items():
            pooled[ids].append(hypothesis)
    return pooled


def _total(hypotheses: Sequence[Hypothesis]) -> float:
    return sum(hypothesis.probability for hypothesis in hypotheses)

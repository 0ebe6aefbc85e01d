"""One batched, cached search: greedy or with beams, over one model or the soft vote of several."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import PreTrainedTokenizerBase
from transformers.modeling_outputs import BaseModelOutput

from glyphwise.modeling.decoding.manager import DecodingManager
from glyphwise.reading.results import MAX_BEAM_WIDTH

MAX_LENGTH = 500  # The transformer decoder has no more positions.

Encoded = dict[str, Tensor]
"""An encoder's `states`, `(batch, positions, width)`, with their `attention_mask` if they are padded."""


@dataclass(frozen=True)
class Hypothesis:
    """Token ids, without the start and end tokens.

    Args:
        steps: The log-probability of each token, and then of the end if there is one.
        finished: False if the length limit cut it.
    """

    ids: tuple[int, ...]
    steps: tuple[float, ...]
    finished: bool

    @property
    def rank(self) -> float:
        """The summed log-probability over the length, in which the start token counts."""
        return sum(self.steps) / (1 + len(self.steps))

    @property
    def probability(self) -> float:
        return math.exp(sum(self.steps)) if self.finished else 0.0


class _Beam(NamedTuple):
    total: float
    sample: int
    parent: int  # Its row at the step before.
    ids: tuple[int, ...]
    steps: tuple[float, ...]


class _Decoder:
    """A model with its cache, which holds one row for each live beam."""

    def __init__(self, model: Any, encoded: Encoded) -> None:
        self._model, self._cache = model, None
        self._encoded = {name: tensor.to(model.device, copy=True) for name, tensor in encoded.items()}

    def step(self, tokens: Tensor) -> Tensor:
        output = self._model(
            encoder_outputs=BaseModelOutput(last_hidden_state=self._encoded["states"]),
            attention_mask=self._encoded.get("attention_mask"),
            decoder_input_ids=tokens.to(self._encoded["states"].device),
            cache=self._cache,
            use_cache=True,
        )
        self._cache = output.cache
        return output.logits[:, -1].float().log_softmax(-1)

    def follow(self, before: Sequence[_Beam], beams: Sequence[_Beam]) -> None:
        """Give each beam its parent's state. Beams of one picture already have the same view of it."""
        parents = [beam.parent for beam in beams]
        moved = [row for row, parent in enumerate(parents) if parent != row]
        strangers = [row for row in moved if row >= len(before) or before[row].sample != beams[row].sample]
        cache: Any = self._cache
        for part, rows in ((cache.self_attention_cache, moved), (cache.cross_attention_cache, strangers)):
            for layer in part.layers:
                layer.keys, layer.values = (_take(half, parents, rows) for half in (layer.keys, layer.values))
        self._encoded = {name: _take(tensor, parents, strangers) for name, tensor in self._encoded.items()}


def _take(tensor: Tensor, parents: list[int], changed: list[int]) -> Tensor:
    """Return `tensor[parents]`, copying only the rows that change: all of a cache take as long as a step."""
    if len(parents) > len(tensor):
        return tensor[parents]
    if changed:
        tensor[changed] = tensor[[parents[row] for row in changed]]
    return tensor[: len(parents)]


def check_search(beam_width: int, max_length: int) -> None:
    if not 1 <= beam_width <= MAX_BEAM_WIDTH:
        raise ValueError(f"the beam width is {beam_width}; pass 1 to {MAX_BEAM_WIDTH}")
    if not 1 <= max_length <= MAX_LENGTH:
        raise ValueError(
            f"the length limit is {max_length}, and the decoder has {MAX_LENGTH} positions; "
            f"pass 1 to {MAX_LENGTH}"
        )


@contextmanager
def _evaluating(models: Sequence[Any]) -> Iterator[None]:
    """Turn off gradients, dropout and the updating of batch statistics, and then restore each module."""
    training = [module for model in models for module in model.modules() if module.training]
    try:
        for module in training:
            module.training = False
        with torch.inference_mode():
            yield
    finally:
        for module in training:
            module.training = True


def encode(model: Any, *batches: Mapping[str, Tensor]) -> Encoded:
    """Run the encoder on what the processor returned, and join the results into one batch."""
    with _evaluating([model]):
        if model.device.type != "cpu":
            return _encode(model, join(batches))
        # One picture's feature maps stay in a core's cache, where a batch's take gigabytes and longer.
        return join(
            [
                _encode(model, {name: tensor[row, None] for name, tensor in batch.items()})
                for batch in batches
                for row in range(len(batch["pixel_values"]))
            ]
        )


def _encode(model: Any, inputs: Mapping[str, Tensor]) -> Encoded:
    inputs = {
        name: tensor.to(model.device, model.dtype if tensor.is_floating_point() else None)
        for name, tensor in inputs.items()
        if name not in ("labels", "decoder_input_ids")
    }
    mask = {"attention_mask": inputs["attention_mask"]} if "attention_mask" in inputs else {}
    return {"states": model.encoder(**inputs).last_hidden_state, **mask}


def join(parts: Sequence[Mapping[str, Tensor]]) -> dict[str, Tensor]:
    """Join batches into one, padding their second axis with zeros."""
    return {name: pad_sequence([row for part in parts for row in part[name]], True) for name in parts[0]}


def search(
    models: Sequence[Any],
    encoded: Sequence[Encoded],
    tokenizer: PreTrainedTokenizerBase,
    manager: DecodingManager | None = None,
    *,
    beam_width: int = 1,
    max_length: int = 230,
    count: int = 1,
) -> list[list[Hypothesis]]:
    """Return each picture's `count` best hypotheses, or fewer. Cut ones come only if none finished.

    A hypothesis that ends keeps its place in the beam, so a width of 1 is greedy decoding. A picture leaves
    the batch once it has no live beam, or none that could still rank among the best.

    Args:
        models: Several vote softly: their probabilities are averaged at each step.
        encoded: What `encode` returned for each model.
        max_length: The most tokens to write, the end token included.
    """
    check_search(beam_width, max_length)
    decoders = [_Decoder(model, own) for model, own in zip(models, encoded, strict=True)]
    end, size = tokenizer.eos_token_id, len(tokenizer)

    def settle(options: list[_Beam], ended: list[Hypothesis]) -> list[_Beam]:
        """Fill a picture's free places, add those that end to `ended`, and return those that go on."""
        chosen = options[: beam_width - len(ended)]
        ended += [Hypothesis(beam.ids[:-1], beam.steps, True) for beam in chosen if beam.ids[-1] == end]
        ended.sort(key=lambda hypothesis: -hypothesis.rank)
        live = [beam for beam in chosen if beam.ids[-1] != end]
        # A total only falls, so a beam's rank is at best its total over the greatest length.
        bar = ended[count - 1].rank if len(ended) >= count else -math.inf
        return live if live and live[0].total / (1 + max_length) > bar else []

    found: list[list[Hypothesis]] = [[] for _ in range(len(encoded[0]["states"]))]
    beams = [_Beam(0.0, sample, sample, (), ()) for sample in range(len(found))]
    written = torch.full((len(beams), 1), tokenizer.bos_token_id)
    with _evaluating(models):
        for _ in range(max_length):
            scores = _soft_vote([decoder.step(written[:, -1:])[:, :size].cpu() for decoder in decoders])
            options = _extend(beams, manager(written, scores) if manager else scores, beam_width)
            live = [beam for sample in options for beam in settle(options[sample], found[sample])]
            before, beams = beams, _seated(live)
            if not beams:
                break
            for decoder in decoders:
                decoder.follow(before, beams)
            tokens = torch.tensor([beam.ids[-1:] for beam in beams])
            written = torch.cat([written[[beam.parent for beam in beams]], tokens], 1)
    cut = defaultdict(list)
    for beam in sorted(beams, key=lambda beam: (-beam.total, beam.ids)):
        cut[beam.sample].append(Hypothesis(beam.ids, beam.steps, False))
    return [(ended or cut[sample])[:count] for sample, ended in enumerate(found)]


def _soft_vote(each: list[Tensor]) -> Tensor:
    """Average probabilities as logarithms, which do not underflow."""
    scores = each[0] if len(each) == 1 else torch.stack(each).logsumexp(0) - math.log(len(each))
    return scores.nan_to_num(-1e4, neginf=-math.inf)  # A run that diverged must still get its validation.


def _extend(beams: list[_Beam], scores: Tensor, width: int) -> dict[int, list[_Beam]]:
    """Return each sample's `width` likeliest continuations, best first."""
    steps, tokens = scores.topk(min(width, scores.shape[1]))
    options: dict[int, list[tuple[float, tuple[int, ...], int, float, int]]] = defaultdict(list)
    for row, (beam, *own) in enumerate(zip(beams, steps.tolist(), tokens.tolist(), strict=True)):
        # Ids break ties, so that a beam's row, which depends on other pictures, decides nothing.
        options[beam.sample] += [
            (-beam.total - step, beam.ids, token, step, row)
            for step, token in zip(*own, strict=True)
            if step > -math.inf
        ]
    return {
        sample: [
            _Beam(-cost, sample, row, (*ids, token), (*beams[row].steps, step))
            for cost, ids, token, step, row in sorted(own)[:width]
        ]
        for sample, own in options.items()
    }


def _seated(beams: list[_Beam]) -> list[_Beam]:
    """Order beams so that as many as possible stay in their parent's row."""
    seats = {beam.parent: beam for beam in beams if beam.parent < len(beams)}
    rest = (beam for beam in beams if seats.get(beam.parent) is not beam)
    return [seats.get(row) or next(rest) for row in range(len(beams))]


def read_tokens(
    model: Any,
    tokenizer: PreTrainedTokenizerBase,
    inputs: Mapping[str, Tensor],
    *,
    beam_width: int = 1,
    max_length: int = 230,
    manager: bool = True,
) -> list[list[str]]:
    """Return the tokens, without special ones, that a model reads in a processor's batch.

    Args:
        manager: Whether a `DecodingManager` with the config's `decoding_rules` bars tokens.
    """
    rules = getattr(model.config, "decoding_rules", None)
    found = search(
        [model],
        [encode(model, inputs)],
        tokenizer,
        DecodingManager(tokenizer, rules) if manager else None,
        beam_width=beam_width,
        max_length=max_length,
    )
    return [tokens_of(best, tokenizer) for best, *_ in found]


def tokens_of(hypothesis: Hypothesis, tokenizer: PreTrainedTokenizerBase) -> list[str]:
    return list(tokenizer.convert_ids_to_tokens(list(hypothesis.ids), skip_special_tokens=True))

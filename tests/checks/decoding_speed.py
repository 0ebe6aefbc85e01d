"""Time our decoding against the 2021 contest winner's way, on the same weights and pictures.

    python tests/checks/decoding_speed.py MODEL FOLDER [--count 256] [--batch-size N] [--rounds 3]

The winner's way is greedy decoding of a batch that always runs to the length limit, and beam search of one
picture at a time. It gets our cache and manager, so only the batching and the stopping differ. Both sides
start from the processor's tensors. The exit status is 1 if the two read a picture differently.
"""

import argparse
import statistics
import sys
import time
from pathlib import Path

import torch
from transformers.modeling_outputs import BaseModelOutput

from glyphwise.hub_configs import find_model
from glyphwise.labels import read_labels
from glyphwise.modeling.decoding.batch_engine import BATCH_SIZE
from glyphwise.modeling.decoding.ensemble import Ensemble
from glyphwise.modeling.decoding.search import encode, join, search
from glyphwise.scripts.options import add_threads_option
from glyphwise.scripts.pipelines import open_pipeline

LIMIT, WIDTH = 230, 3


class Sides:
    def __init__(self, pipeline):
        self.model, self.tokenizer = pipeline.model, pipeline.processor.tokenizer
        self.manager = Ensemble([pipeline.member()]).manager()

    def our_encoder(self, pictures):
        return encode(self.model, *pictures)

    def our_search(self, encoded, width):
        found = search(
            [self.model], [encoded], self.tokenizer, self.manager, beam_width=width, max_length=LIMIT
        )
        return [list(best.ids) for best, *_ in found]

    def their_encoder(self, pictures):
        inputs = {name: tensor.to(self.model.device) for name, tensor in join(pictures).items()}
        return self.model.encoder(**inputs).last_hidden_state, inputs.get("attention_mask")

    def their_search(self, encoded, width):
        states, mask = encoded
        if width == 1:
            return self._greedy(states, mask)
        cells = [states.shape[1]] * len(states) if mask is None else mask.sum(1).tolist()
        return [self._beam(own[None, :count], width) for own, count in zip(states, cells, strict=True)]

    def _step(self, states, mask, written, cache):
        output = self.model(
            encoder_outputs=BaseModelOutput(last_hidden_state=states),
            attention_mask=mask,
            decoder_input_ids=written[:, -1:],
            cache=cache,
            use_cache=True,
        )
        return self.manager(written, output.logits[:, -1].log_softmax(-1)), output.cache

    def _greedy(self, states, mask):
        written, cache = torch.full((len(states), 1), self.tokenizer.bos_token_id, device=states.device), None
        for _ in range(LIMIT):
            scores, cache = self._step(states, mask, written, cache)
            written = torch.cat([written, scores.argmax(1, keepdim=True)], 1)
        end = self.tokenizer.eos_token_id
        return [ids[: ids.index(end)] if end in ids else ids for ids in written[:, 1:].tolist()]

    def _beam(self, states, width):
        written = torch.full((1, 1), self.tokenizer.bos_token_id, device=states.device)
        totals, cache, ended = states.new_zeros(1), None, []
        for _ in range(LIMIT):
            scores, cache = self._step(states.expand(len(written), -1, -1), None, written, cache)
            totals, places = (totals[:, None] + scores).flatten().topk(width - len(ended))
            rows, tokens = places // scores.shape[1], places % scores.shape[1]
            written, ends = (
                torch.cat([written[rows], tokens[:, None]], 1),
                tokens == self.tokenizer.eos_token_id,
            )
            ended += zip(
                (totals[ends] / written.shape[1]).tolist(), written[ends, 1:-1].tolist(), strict=True
            )
            if ends.all():
                break
            written, totals = written[~ends], totals[~ends]
            cache.reorder_cache(rows[~ends])
        return max(ended)[1] if ended else written[0, 1:].tolist()


def timed(encoder, decoder, batches, width):
    """Return the readings, and the seconds in the encoder and in the search."""
    readings, encoding, decoding = [], 0, 0
    for pictures in batches:
        start = time.perf_counter()
        encoded = encoder(pictures)
        if torch.cuda.is_available():
            torch.cuda.synchronize()
        middle = time.perf_counter()
        readings += decoder(encoded, width)
        encoding, decoding = encoding + middle - start, decoding + time.perf_counter() - middle
    return readings, encoding, decoding


@torch.inference_mode()
def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", type=find_model)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=256)
    parser.add_argument("--batch-size", type=int, default=BATCH_SIZE)
    parser.add_argument("--rounds", type=int, default=3)
    add_threads_option(parser)
    arguments = parser.parse_args()
    pipeline = open_pipeline(arguments.model, arguments.threads, backend="torch")
    rows = read_labels(arguments.folder).rows[: arguments.count]
    pictures = [pipeline.processor(row.picture, return_tensors="pt") for row in rows]
    size = arguments.batch_size
    batches = [pictures[at : at + size] for at in range(0, len(pictures), size)]
    sides = Sides(pipeline)
    ways = (sides.our_encoder, sides.our_search), (sides.their_encoder, sides.their_search)
    for way in ways:
        timed(*way, [pictures[:2]], 1)  # Warm up.
    print(f"{len(rows)} pictures on {pipeline.device}, {arguments.threads} threads; median ms a picture")
    print(f"{'search':8}{'part':12}{'ours':>8}{'theirs':>8}{'ratio':>7}  same readings")
    agree = True
    for name, width in (("greedy", 1), (f"beam {WIDTH}", WIDTH)):
        turns = [[timed(*way, batches, width) for way in ways] for _ in range(arguments.rounds)]
        same = sum(ours == theirs for ours, theirs in zip(turns[0][0][0], turns[0][1][0], strict=True))
        agree &= same == len(rows)
        for part, first in (("decoding", 2), ("end to end", 1)):
            ours, theirs = (
                1000 * statistics.median(sum(turn[side][first:]) for turn in turns) / len(rows)
                for side in (0, 1)
            )
            print(f"{name:8}{part:12}{ours:8.1f}{theirs:8.1f}{theirs / ours:7.1f}  {same} of {len(rows)}")
    return int(not agree)


if __name__ == "__main__":
    sys.exit(main())

"""Time word beam search beside flashlight-text and pyctcdecode, and on long lines and large dictionaries.

    pip install --no-deps --target PEERS flashlight-text pyctcdecode pygtrie
    PYTHONPATH=PEERS python tests/checks/ctc_speed.py FOLDER [--rounds 21]

FOLDER holds `data/iam/` and `data/large/`. Figures are medians of CPU time, and the sides take turns. The
exit status is 1 if a target is missed.
"""

import argparse
import multiprocessing
import re
import statistics
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
from ctc_cases import read
from flashlight.lib.text import decoder as flashlight
from pyctcdecode import build_ctcdecoder

from glyphwise import WordBeamSearch
from glyphwise.ctc.settings import LM_TYPES

WIDTH, SMOOTHING = 25, 0.01


def milliseconds(sides, rounds, calls=1):
    times = [[] for _ in sides]
    for _ in range(rounds + 1):
        for side, taken in zip(sides, times, strict=True):
            start = time.process_time()
            for _ in range(calls):
                side()
            taken.append((time.process_time() - start) / calls)
    return [1000 * statistics.median(taken[1:]) for taken in times]


def lexicon_decoder(corpus, chars, word_chars, log_probabilities):
    """No language model, all tokens, threshold 50 and summed paths. Each word ends in a space."""
    space, blank = chars.index(" "), len(chars)
    trie = flashlight.Trie(blank + 1, space)
    for number, word in enumerate(sorted(set(re.findall(f"[{re.escape(word_chars)}]+", corpus)))):
        trie.insert([*map(chars.index, word), space], number, 0.0)
    trie.smear(flashlight.SmearingMode.MAX)
    options = flashlight.LexiconDecoderOptions(
        beam_size=WIDTH,
        beam_size_token=blank + 1,
        beam_threshold=50,
        lm_weight=0,
        word_score=0,
        unk_score=-np.inf,
        sil_score=0,
        log_add=True,
        criterion_type=flashlight.CriterionType.CTC,
    )
    decoder = flashlight.LexiconDecoder(options, trie, flashlight.ZeroLM(), space, blank, -1, [], False)
    return lambda: decoder.decode(log_probabilities.ctypes.data, *log_probabilities.shape)


def beside_peers(corpora, alphabet, mat, rounds):
    """A turn is ten lines in a row, or one, which finds the caches filled by another side."""
    logs = np.log(mat[:, 0]).astype(np.float32)
    plain = partial(build_ctcdecoder([*alphabet[0], ""]).decode, logs, beam_width=WIDTH)
    for name, corpus in corpora.items():
        lexicon = lexicon_decoder(corpus, *alphabet, logs)
        for mode in LM_TYPES:
            ours = WordBeamSearch(WIDTH, mode, SMOOTHING, corpus, *alphabet)
            sides = [partial(ours.compute, mat), lexicon, partial(ours.decode, mat), plain]
            for calls in (10, 1):
                compute, first, decode, second = milliseconds(
                    sides, rounds if calls == 1 else rounds // 4, calls
                )
                print(
                    f"{name} {mode:24}{calls:2} a turn: compute {compute:.2f} ms, decode {decode:.2f}, "
                    f"flashlight {first:.2f} ({first / compute:.1f}x), "
                    f"pyctcdecode {second:.1f} ({second / compute:.0f}x)"
                )
                yield first >= 2 * compute and second >= 10 * compute


def long_lines(corpus, alphabet, mat):
    for mode in LM_TYPES[:3]:
        ours = WordBeamSearch(WIDTH, mode, SMOOTHING, corpus, *alphabet)
        lines = [np.tile(mat, (copies, 1, 1)) for copies in (10, 100, 1000)]
        times = milliseconds([partial(ours.compute, line) for line in lines], 5)
        ratios = np.divide(times[1:], times[:-1])
        print(f"{mode:16}1,000, 10,000 and 100,000 frames: {np.round(times, 1)} ms, ratios {ratios.round(1)}")
        yield max(ratios) <= 12


def build_once(count, mode, alphabet):
    codes = np.random.default_rng(0).integers(ord("a"), ord("z") + 1, (count, 10), np.uint8)
    codes[:, -1] = ord(" ")
    corpus = codes.tobytes().decode()
    WordBeamSearch(WIDTH, mode, SMOOTHING, "a", *alphabet)
    start = time.process_time()
    WordBeamSearch(WIDTH, mode, SMOOTHING, corpus, *alphabet)
    return 1000 * (time.process_time() - start)


def large_dictionaries(alphabet):
    """Each build has a new process, or the small one alone would find its memory ready from the last."""
    for mode in ("Words", "NGramsForecast"):
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            times = [pool.apply(build_once, (count, mode, alphabet)) for count in (100_000, 1_000_000) * 3]
        small, large = statistics.median(times[::2]), statistics.median(times[1::2])
        print(
            f"{mode:16}100,000 and 1,000,000 words: {small:.0f} and {large:.0f} ms, ratio {large / small:.1f}"
        )
        yield large <= 15 * small  # Only the small one fits the processor's cache.


def other_sizes(corpus, alphabet, mat):
    build = partial(WordBeamSearch, lm_type="NGramsForecast", lm_smoothing=SMOOTHING, corpus=corpus)
    build = partial(build, chars=alphabet[0], word_chars=alphabet[1])
    print(f"building the large model: {milliseconds([partial(build, WIDTH)], 3)[0]:.0f} ms")
    for width in (250, 2500):
        print(f"beam width {width}: {milliseconds([partial(build(width).compute, mat)], 3)[0]:.1f} ms")
    ours, batch = build(WIDTH), np.tile(mat, (1, 1000, 1))
    for threads in (1, 2):
        start = time.perf_counter()
        ours.decode(batch, threads=threads)
        print(f"1,000 lines on {threads} threads: {time.perf_counter() - start:.2f} s by the clock")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=21)
    arguments = parser.parse_args()
    text = partial(read, arguments.folder)
    alphabet, mat = (
        (text("iam/chars.txt"), text("iam/word_chars.txt")),
        np.load(arguments.folder / "data/iam/mat_0.npy"),
    )
    corpora = {
        "small": text("iam/corpus.txt"),
        "large": text("large/corpus.txt") + "\n" + text("iam/corpus.txt"),
    }
    met = [
        *beside_peers(corpora, alphabet, mat, arguments.rounds),
        *long_lines(corpora["large"], alphabet, mat),
        *large_dictionaries(alphabet),
    ]
    other_sizes(corpora["large"], alphabet, mat)
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())

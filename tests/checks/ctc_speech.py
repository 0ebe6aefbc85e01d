"""Error rates of best-path decoding and word beam search on a real CTC model, with synthesised speech.

    python tests/checks/ctc_speech.py BOOK.txt CACHE [--split test] [--count 100]

The book's first nine tenths are the corpus. Sentences of 6 to 14 words from the last tenth, none of which
occurs in the corpus, alternate between dev and test. `espeak-ng` speaks them, and CACHE keeps the logits.
"""

import argparse
import hashlib
import io
import random
import re
import subprocess
import tempfile
import time
import wave
from functools import cache
from pathlib import Path

import numpy as np
import torch
from scipy.signal import resample_poly
from transformers import AutoModelForCTC, AutoProcessor

from glyphwise import WordBeamSearch, WordBeamSearchProcessor
from glyphwise.ctc.error_rates import error_rates

MODEL, RATE = "facebook/wav2vec2-base-960h", 16_000


def plain(text):
    return " ".join(re.findall(r"[A-Z]+(?:'[A-Z]+)*", text.upper().replace("’", "'")))


def split_book(book, split, count):
    cut = book.index("\n\n", len(book) * 9 // 10)
    known = plain(book[:cut])
    pieces = (" ".join(piece.split()) for piece in re.split(r"(?<!Mr)(?<!Mrs)[.?!]", book[cut:]))
    # Titles, digits and accents are not spoken as they are spelled.
    spoken = (plain(piece) for piece in pieces if not re.search(r"Mrs?\.|[\dà-ÿ]", piece))
    sentences = sorted({one for one in spoken if 6 <= len(one.split()) <= 14 and one not in known})
    random.Random(0).shuffle(sentences)
    return book[:cut], sentences[split == "test" :: 2][:count]


@cache
def model():
    return AutoModelForCTC.from_pretrained(MODEL)


def logits_of(sentence, processor, folder):
    file = folder / f"{hashlib.sha256(sentence.encode()).hexdigest()[:16]}.npy"
    if not file.exists():
        command = ["espeak-ng", "-v", "en-us", "-s", "160", "--stdout", sentence.lower()]
        with wave.open(io.BytesIO(subprocess.run(command, capture_output=True, check=True).stdout)) as sound:
            samples = np.frombuffer(sound.readframes(sound.getnframes()), np.int16) / 32768
            audio = resample_poly(samples, RATE, sound.getframerate())
        with torch.inference_mode():
            np.save(file, model()(**processor(audio, sampling_rate=RATE, return_tensors="pt")).logits[0])
    return np.load(file)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("book", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--count", type=int, default=100)
    arguments = parser.parse_args()
    corpus, sentences = split_book(
        arguments.book.read_text(encoding="utf-8"), arguments.split, arguments.count
    )
    arguments.cache.mkdir(parents=True, exist_ok=True)
    stock = AutoProcessor.from_pretrained(MODEL)
    logits = [logits_of(sentence, stock, arguments.cache) for sentence in sentences]
    words, known = " ".join(sentences).split(), set(plain(corpus).split())
    unknown = sum(word not in known for word in words)
    print(f"{len(sentences)} sentences, {len(words)} words, {unknown} of them not in the corpus")

    def report(name, decode):
        decode(logits[0])
        start = time.process_time()
        texts = list(map(decode, logits))
        milliseconds = (time.process_time() - start) * 1000 / len(logits)
        rates = error_rates(texts, sentences)
        print(f"{name:16}WER {rates['wer']:.1%}  CER {rates['cer']:.1%}  {milliseconds:.2f} ms an utterance")

    report("best path", lambda one: stock.decode(one.argmax(axis=1)))
    for mode in ("Words", "NGrams", "NGramsForecast"):
        decoder = WordBeamSearch.from_tokenizer(stock.tokenizer, corpus, lm_type=mode)
        with tempfile.TemporaryDirectory() as folder:
            WordBeamSearchProcessor(stock.feature_extractor, stock.tokenizer, decoder).save_pretrained(folder)
            report(mode, WordBeamSearchProcessor.from_pretrained(folder).decode)


if __name__ == "__main__":
    main()

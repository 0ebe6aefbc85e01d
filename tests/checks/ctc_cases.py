"""Build the inputs of the reference's cases, from the folder that holds `cases.json` and `data/`."""

import json

import numpy as np


def read(folder, name):
    return (folder / "data" / name).read_text(encoding="utf-8")


def cases(folder):
    """Yield each case with the decoder's arguments and its matrix."""
    book = read(folder, "large/corpus.txt").splitlines()
    for case in json.loads((folder / "cases.json").read_text(encoding="utf-8"))["cases"]:
        if "mat" not in case:
            texts = {name: read(folder, f"{case['alphabet']}/{name}.txt") for name in ("chars", "word_chars")}
            corpus = "\n".join([*book[slice(*case["corpus_lines"])], case["corpus_tail"]])
            case = {
                **texts,
                **case,
                "corpus": corpus,
                "mat": _matrix(folder / "data" / case["alphabet"], case),
            }
        names = ("beam_width", "lm_type", "lm_smoothing", "corpus", "chars", "word_chars")
        yield case, [case[name] for name in names], case["mat"]


def _matrix(folder, case):
    lines = [np.concatenate([np.load(folder / f"mat_{part}.npy") for part in line]) for line in case["lines"]]
    logits = np.log(np.concatenate([line[slice(*case["frames"])] for line in lines], axis=1))
    logits = logits / case["temperature"] + np.random.RandomState(case["seed"]).normal(
        0, case["noise"], logits.shape
    )
    powers = np.exp(logits - logits.max(axis=2, keepdims=True))
    return (powers / powers.sum(axis=2, keepdims=True)).astype(case["dtype"])

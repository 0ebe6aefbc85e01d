"""The decoding manager's tables: which tokens start no formula, and how often each may repeat."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from glyphwise.latex.vocabulary import CLOSING, OPENING

Rules = Mapping[str, Any]
"""`{"never_first": [token, ...], "max_run": {"2": [token, ...], ...}, "unlimited_run": [token, ...]}`"""

# What was not seen in so many runs of a token happens in under 1% of them, with 95% confidence.
_FEWEST_RUNS = 300
# A token that started formulas as readily as the average one would have started this many.
_MISSED_STARTS = 10
_BRACKETS = {*OPENING, *CLOSING, "{", "}", "|", "\\|"}
_FENCE = re.compile(r"\\(?:left|right|begin|end|[bB]igg?[lr]?)(?![a-zA-Z])")


def nests(token: str) -> bool:
    """Whether a token opens or closes something, so that deep nesting repeats it."""
    return token in _BRACKETS or bool(_FENCE.match(token))


def derive_rules(token_sequences: Iterable[Sequence[str]]) -> dict[str, Any]:
    """Return tables that forbid none of these labels, and nothing on little evidence.

    Only frequent tokens get a rule, and never a letter or a digit. A run may be twice the longest seen.

    Example:
        >>> derive_rules([["a", "+", "b"]] * 300)
        {'never_first': ['+'], 'max_run': {'2': ['+']}, 'unlimited_run': ['a', 'b']}
    """
    starts: Counter[str] = Counter()
    runs: Counter[str] = Counter()
    longest: Counter[str] = Counter()
    for tokens in token_sequences:
        starts.update(tokens[:1])
        for token, run in groupby(tokens):
            runs[token] += 1
            longest[token] = max(longest[token], len(list(run)))
    frequent = [token for token, count in runs.items() if count >= _FEWEST_RUNS and not token.isalnum()]
    never_first = [
        token
        for token in frequent
        if token not in starts and runs[token] * starts.total() >= _MISSED_STARTS * runs.total()
    ]
    limits = {token: 2 * longest[token] for token in frequent if not nests(token)}
    return _tables(never_first, limits) | {"unlimited_run": sorted(runs.keys() - limits.keys())}


def load_rules(file: str | Path) -> Rules:
    """Return the tables in a JSON file."""
    try:
        rules = json.loads(Path(file).read_bytes())
        unpack_rules(rules)
    except ValueError as error:
        raise ValueError(f"{file}: {error}") from error
    return rules


def unpack_rules(rules: Rules) -> tuple[set[str], dict[str, int]]:
    """Return the tokens that start no formula, and each limited token's longest run."""
    if not isinstance(rules, Mapping) or rules.keys() - {"never_first", "max_run", "unlimited_run"}:
        raise ValueError("decoding rules are an object with the keys never_first, max_run and unlimited_run")
    never_first, max_run = rules.get("never_first", []), rules.get("max_run", {})
    if not _is_tokens(never_first):
        raise ValueError("in the decoding rules, never_first must be a list of tokens")
    if not isinstance(max_run, Mapping) or not all(
        str(limit).isdecimal() and int(limit) >= 1 and _is_tokens(tokens) for limit, tokens in max_run.items()
    ):
        raise ValueError('in the decoding rules, max_run must map lengths from "1" up to lists of tokens')
    return set(never_first), {token: int(limit) for limit, tokens in max_run.items() for token in tokens}


def common_rules(each: Sequence[Rules | None]) -> Rules:
    """Return the tables that forbid only what all of `each` forbid."""
    firsts, limits = zip(*(unpack_rules(rules or {}) for rules in each), strict=True)
    limited = set.intersection(*map(set, limits))
    return _tables(set.intersection(*firsts), {token: max(own[token] for own in limits) for token in limited})


def _tables(never_first: Iterable[str], limits: Mapping[str, int]) -> dict[str, Any]:
    return {
        "never_first": sorted(never_first),
        "max_run": {
            str(limit): sorted(token for token in limits if limits[token] == limit)
            for limit in sorted(set(limits.values()))
        },
    }


def _is_tokens(value: Any) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(token, str) for token in value)

"""Spoil a formula's ids as a recognizer or a typist might."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from random import Random

from rapidfuzz.distance import Levenshtein

from glyphwise.correcting.tokens import DELIMITING, LEFTS, MASK, RIGHTS, SPECIALS

Ids = list[int]  # With the start and end tokens, which stay.

_STRAYS = [
    *"{}" * 4,
    *"()" * 2,
    *"[]|",
    "\\{",
    "\\}",
    "\\left(",
    "\\right)",
    "\\left[",
    "\\right]",
    "\\rangle",
]
_ALIKE = ["{ ( [ \\{ \\langle |".split(), "} ) ] \\} \\rangle |".split()]  # noqa: SIM905
_MOST_EDITS = 4  # A reading that is further from its truth has lost its place, and shows no confusion.


class Damage:
    """Each method changes a list in place.

    Args:
        pairs: Real readings and their truth, whose confusions `confuse` repeats in other formulas.
    """

    def __init__(self, vocabulary: Mapping[str, int], pairs: Iterable[tuple[Ids, Ids]]) -> None:
        self._ids, self._names = vocabulary, {index: name for name, index in vocabulary.items()}
        self._delimiting = [vocabulary[name] for name in sorted(DELIMITING)]
        self._is_delimiting = frozenset(self._delimiting).__contains__
        self._symbols = sorted({*self._names} - {vocabulary[name] for name in SPECIALS})
        self._misread: dict[int, list[Ids]] = defaultdict(list)  # A true id -> what was read for it.
        seen: Counter[int] = Counter()
        for reading, truth in pairs:
            seen.update(truth)
            if len(edits := Levenshtein.editops(truth, reading)) <= _MOST_EDITS:
                for action, at, source in ((edit.tag, edit.src_pos, edit.dest_pos) for edit in edits):
                    if len(edits) == 1 or action == "replace":  # Others are mostly parts of a structure.
                        read = [reading[source]] * (action != "delete")
                        own = at - (action == "insert")
                        self._misread[truth[own]].append([truth[own]] * (action == "insert") + read)
        self._rates = {index: (len(self._misread[index]) + 0.1) / (seen[index] + 50) for index in self._names}

    def mask(self, ids: Ids, random: Random, share: float) -> None:
        for at in random.sample(range(1, len(ids) - 1), max(round(share * (len(ids) - 2)), 1)):
            ids[at] = self._ids[MASK]

    def unbalance(self, ids: Ids, random: Random) -> None:
        """Lose, add or mistake a brace or delimiter."""
        places, choice = [at for at, index in enumerate(ids) if self._is_delimiting(index)], random.random()
        if not places or choice < 0.35:
            stray = random.choice(self._delimiting) if choice < 0.04 else self._ids[random.choice(_STRAYS)]
            ids.insert(random.randrange(1, len(ids)), stray)
            return
        if random.random() < 0.3:  # Braces are by far the commonest, and the easiest.
            places = [at for at in places if self._names[ids[at]] not in "{}"] or places
        at = random.choice(places)
        ids[at : at + 1] = [
            self._ids[name] for name in _mistaken(self._names[ids[at]], random) if choice > 0.9
        ]

    def confuse(self, ids: Ids, random: Random) -> None:
        """Misread one token, as the real readings did or else at random."""
        at = random.choices(range(1, len(ids) - 1), [self._rates[index] for index in ids[1:-1]])[0]
        other = random.choice(ids[1:-1] if random.random() < 0.5 else self._symbols)
        at_random: Sequence[Ids] = [], [other], [other], [ids[at], other], [ids[at]] * 2
        ids[at : at + 1] = random.choice((random.random() < 0.9 and self._misread[ids[at]]) or at_random)


def _mistaken(name: str, random: Random) -> list[str]:
    """Return a list of the one delimiter that is written for `name`, which is empty if there is none."""
    for sided in (LEFTS, RIGHTS):
        if name in sided[1:]:
            return [random.choice([sided[0], name.removeprefix(sided[0])])]
    alike = [other for group in _ALIKE if name in group for other in group if other != name]
    return random.sample(alike, min(len(alike), 1))

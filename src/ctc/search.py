"""The word beam search of Scheidl, Fiel and Sablatnig (ICFHR 2018), over one line.

Everything that the compiled loop calls is in this file, because Numba renews its cache by file.
"""

import math
from typing import Any, NamedTuple

import numba
import numpy as np
from numba.extending import register_jitable

from glyphwise.ctc.language_model import Bigrams
from glyphwise.ctc.prefix_tree import ROOT

WORDS, NGRAMS, FORECAST = range(3)
_NONE = -1

# A beam ranks by its probability times its weight, the text score. Probabilities are rescaled each frame.
_BEAM = np.dtype(
    [
        ("blank", "f8"),  # The probability of the paths that end in a blank,
        ("char", "f8"),  # and in a character.
        ("weight", "f8"),
        ("node", "i4"),
        ("context", "i4"),
        ("next_blank", "f8"),
        ("next_char", "f8"),
        ("ceiling", "f8"),  # No word character leads to a higher weight.
        ("closed_weight", "f8"),  # The weight after a non-word character; 0 if none may follow.
        ("log_words", "f8"),  # The log-probability of the closed words,
        ("closed_log_words", "f8"),  # and of those after a non-word character.
        ("text", "i4"),
        ("parent", "i4"),  # The text without its last character.
        ("label", "i4"),
        ("words", "i4"),
        ("first_pair", "i4"),  # The context's followers that begin with the prefix.
        ("end_pair", "i4"),
        ("child", "i4"),  # A list of the beams whose parent this is, by rank.
        ("sibling", "i4"),
        ("source", "i4"),  # The state that gave most to `next_char`.
    ],
    align=True,
)
# Every text that was ever kept, as a tree, so that one which is made again has the same number.
_TEXT = np.dtype([(name, "i4") for name in ("label", "child", "sibling", "rank")])
# A state is twice a beam's rank, plus 1 for its paths that end in a character.
_STEP = np.dtype([(name, "i4") for name in ("label", "before_blank", "before_char")])
# `order` breaks ties. It holds the rank of the source beam, with the label of an extension.
_CANDIDATE = np.dtype([("score", "f8"), ("order", "i8"), ("node", "i8")])
_LABEL_BITS, _EXTENDS = 24, 1 << 60

_helper = register_jitable(error_model="numpy")
# A helper would be compiled again for each constant, and each width of integer, that it is called with.
_wide: Any = np.int64


class Ending(NamedTuple):
    """A beam after the last frame."""

    ctc_score: float
    lm_score: float
    node: int
    context: int
    state: int


class Spelling(NamedTuple):
    """Each character of a text, with its frames `start:end` and its highest probability in them."""

    labels: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    peaks: np.ndarray


class Search:
    """Searches `probabilities`, which are (frames, characters + 1) with the blank last."""

    def __init__(
        self,
        probabilities: np.ndarray,
        width: int,
        mode: int,
        nodes: np.ndarray,
        separators: np.ndarray,
        bigrams: Bigrams,
    ) -> None:
        frames = len(probabilities)
        self._probabilities, self._steps = probabilities, np.empty((frames, width), _STEP)
        beams, texts = np.zeros((2, width), _BEAM), np.empty(frames * width + 2, _TEXT)
        scratch = texts, np.empty(width, _CANDIDATE), np.empty_like(separators)
        count, self._log_scale = _search(
            probabilities, mode, nodes, separators, bigrams, beams, self._steps, *scratch
        )
        self._beams = beams[frames % 2, :count]

    def __len__(self) -> int:
        return len(self._beams)

    def ending(self, rank: int) -> Ending:
        blank, char, weight, node, context = self._beams.item(rank)[:5]
        scores = math.log(blank + char) + self._log_scale, math.log(weight)
        return Ending(*scores, node, context, 2 * rank + (char > blank))

    def spelling(self, ending: Ending) -> Spelling:
        marks, peaks = np.empty((3, len(self._steps)), np.int64), np.empty(len(self._steps))
        first = _trace(self._probabilities, self._steps, ending.state, marks, peaks)
        return Spelling(marks[0, first:], marks[1, first:], marks[2, first:], peaks[first:])


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _search(
    probabilities: np.ndarray,
    mode: int,
    nodes: np.ndarray,
    separators: np.ndarray,
    bigrams: Bigrams,
    both: np.ndarray,
    steps: np.ndarray,
    texts: np.ndarray,
    best: np.ndarray,
    likely: np.ndarray,
) -> tuple[int, float]:
    """Return the number of beams that are left, and the logarithm of their probabilities' unit.

    The two rows of `both` take turns to hold the beams, best first.
    """
    blank, width = probabilities.shape[1] - 1, len(best)
    empty = both[0, 0]
    empty.blank = empty.weight = empty.ceiling = empty.closed_weight = 1.0
    empty.text, empty.parent, empty.label, empty.child = 1, 0, blank, _NONE
    _enter(empty, len(bigrams.totals) - 1, bigrams)
    texts[0].rank, texts[1].rank, texts[1].child = _NONE, 0, _NONE
    count, text_count, log_scale = 1, 2, 0.0

    for frame in range(len(probabilities)):
        y, beams, kept = probabilities[frame], both[frame % 2], both[1 - frame % 2]
        reach = 0.0

        # The texts as they are, with the paths that reach them from their parents. Filled from its end, with
        # scores of 0 in the places left over, `best` becomes a heap.
        for rank in range(count):
            beam = beams[rank]
            total, chance = beam.blank + beam.char, y[beam.label]
            beam.next_blank, beam.next_char, beam.source = total * y[blank], beam.char * chance, 2 * rank + 1
            origin = texts[beam.parent].rank
            if origin != _NONE:
                parent = beams[origin]
                beam.sibling, parent.child = parent.child, rank
                arriving = _mass(parent, beam.label) * chance
                if arriving > beam.next_char:
                    beam.source = _state(parent, origin, beam.label)
                beam.next_char += arriving
            score = (beam.next_blank + beam.next_char) * beam.weight
            _sink(best, width - 1 - rank, width, score, rank, _wide(ROOT))
            reach = max(reach, total * beam.closed_weight)
        for rank in range(count, width):
            _sink(best, width - 1 - rank, width, 0.0, rank, _wide(ROOT))
        floor = best[0].score

        # New texts. One that cannot beat the worst of `width` candidates is skipped.
        likely_count = 0
        for at in range(len(separators)):
            likely[likely_count] = separators[at]
            likely_count += reach * y[separators[at]] >= floor * (1 - 1e-9)
        for rank in range(count):
            beam = beams[rank]
            node = nodes[beam.node]
            children = node.end_child - node.first_child
            for at in range(children + (likely_count if beam.closed_weight > 0 else 0)):
                if at < children:
                    target, weight = node.first_child + at, beam.ceiling
                    label = nodes[target].label
                else:
                    target, weight, label = ROOT, beam.closed_weight, likely[at - children]
                mass = _mass(beam, label) * y[label]
                if mass * weight < floor or mass == 0:
                    continue
                twin = beam.child
                while twin != _NONE and beams[twin].label != label:
                    twin = beams[twin].sibling
                if twin != _NONE:
                    continue
                if mode == FORECAST and target != ROOT:
                    weight = _forecast(beam, nodes[target], bigrams)[0]
                order = _EXTENDS | rank << _LABEL_BITS | label
                if _is_worse(floor, best[0].order, mass * weight, order):
                    _sink(best, _wide(0), width, mass * weight, order, target)
                    floor = best[0].score

        # The best are sorted, and become the next beams.
        for rank in range(count):
            texts[beams[rank].text].rank = _NONE
        count, scale = width, 0.0
        for size in range(width - 1, -1, -1):
            score, order, target = best[size].score, best[size].order, best[size].node
            best[size] = best[0]
            count -= best[0].score == 0
            if size:
                _sink(best, _wide(0), size, score, order, target)
        for rank in range(count):
            order, step = best[rank].order, steps[frame, rank]
            origin = (order - _EXTENDS) >> _LABEL_BITS if order >= _EXTENDS else order
            old = beams[origin]
            kept[rank] = old
            beam = kept[rank]
            if order >= _EXTENDS:
                beam.label, beam.node = order & (1 << _LABEL_BITS) - 1, best[rank].node
                beam.blank, beam.char = 0.0, _mass(old, beam.label) * y[beam.label]
                step.before_char = _state(old, origin, beam.label)
                _weigh(beam, nodes[old.node], nodes[beam.node], mode, bigrams)
                text = texts[old.text].child
                while text != _NONE and texts[text].label != beam.label:
                    text = texts[text].sibling
                if text == _NONE:
                    text, text_count = text_count, text_count + 1
                    texts[text].label, texts[text].child = beam.label, _NONE
                    texts[text].sibling, texts[old.text].child = texts[old.text].child, text
                beam.text, beam.parent = text, old.text
            else:
                beam.blank, beam.char = old.next_blank, old.next_char
                step.before_blank, step.before_char = 2 * origin + (old.char > old.blank), old.source
            step.label, beam.child, texts[beam.text].rank = beam.label, _NONE, rank
            scale = max(scale, beam.blank + beam.char)
        if not count:
            break
        for rank in range(count):
            kept[rank].blank /= scale
            kept[rank].char /= scale
        log_scale += math.log(scale)
    return count, log_scale


@_helper
def _mass(beam: Any, label: int) -> float:
    """Return the probability of the paths to which `label` adds a character: a repeat needs a blank first."""
    return beam.blank if label == beam.label else beam.blank + beam.char


@_helper
def _state(beam: Any, rank: int, label: int) -> int:
    """Return the state that holds most of that probability."""
    return 2 * rank + (label != beam.label and beam.char > beam.blank)


@_helper
def _is_worse(score: float, order: int, other_score: float, other_order: int) -> bool:
    return (score < other_score) | ((score == other_score) & (order > other_order))


@_helper
def _sink(heap: np.ndarray, at: int, size: int, score: float, order: int, node: int) -> None:
    """Put a candidate in the place `at` of a heap whose top is the worst, or as far below as it belongs."""
    below = 2 * at + 1
    while below < size:
        if below + 1 < size:
            below += _is_worse(
                heap[below + 1].score, heap[below + 1].order, heap[below].score, heap[below].order
            )
        if _is_worse(score, order, heap[below].score, heap[below].order):
            break
        heap[at] = heap[below]
        at, below = below, 2 * below + 1
    heap[at].score, heap[at].order, heap[at].node = score, order, node


@_helper
def _weigh(beam: Any, before: Any, node: Any, mode: int, bigrams: Bigrams) -> None:
    """Renew the text score of a beam whose last character led from the tree's node `before` to `node`."""
    if mode == WORDS:
        beam.closed_weight = node.is_word or not node.depth
    elif node.depth:
        if mode == FORECAST:
            beam.weight, beam.first_pair, beam.end_pair = _forecast(beam, node, bigrams)
        beam.ceiling, beam.closed_weight = beam.weight, 0.0
        if node.is_word:
            beam.closed_log_words = _extended(beam, node.first_word, node.first_word + 1, bigrams)[0]
            beam.closed_weight = math.exp(beam.closed_log_words / (beam.words + 1))
    elif before.depth:
        beam.words += 1
        beam.weight, beam.log_words = beam.closed_weight, beam.closed_log_words
        beam.ceiling = math.exp(beam.log_words / (beam.words + 1)) if mode == FORECAST else beam.weight
        _enter(beam, _wide(before.first_word), bigrams)


@_helper
def _enter(beam: Any, context: int, bigrams: Bigrams) -> None:
    beam.context, beam.first_pair, beam.end_pair = context, bigrams.rows[context], bigrams.rows[context + 1]


@_helper
def _forecast(beam: Any, node: Any, bigrams: Bigrams) -> tuple[float, int, int]:
    """Return the weight of the closed words and any word below `node`, and those words' range of pairs."""
    log_words, first, end = _extended(beam, node.first_word, _wide(node.end_word), bigrams)
    return math.exp(log_words / (beam.words + 1)), first, end


@_helper
def _extended(beam: Any, first_word: int, end_word: int, bigrams: Bigrams) -> tuple[float, int, int]:
    """Return the log-probability of the closed words and then any of a range, and that range's pairs."""
    first = _bisect(bigrams.followers, _wide(beam.first_pair), _wide(beam.end_pair), _wide(first_word))
    end = _bisect(bigrams.followers, first, _wide(beam.end_pair), end_word)
    smoothing = bigrams.smoothing * (end_word - first_word) if beam.words else 0.0
    chance = (bigrams.running[end] - bigrams.running[first] + smoothing) / bigrams.totals[beam.context]
    return beam.log_words + (math.log(chance) if chance < 1 else 0.0), first, end


@_helper
def _bisect(values: np.ndarray, low: int, high: int, value: int) -> int:
    while low < high:
        middle = (low + high) >> 1
        if values[middle] < value:
            low = middle + 1
        else:
            high = middle
    return low


@numba.njit(cache=True, nogil=True)
def _trace(
    probabilities: np.ndarray, steps: np.ndarray, state: int, marks: np.ndarray, peaks: np.ndarray
) -> int:
    """Follow a final state back, filling `marks` and `peaks` from their ends. Return where they begin."""
    at, later = len(steps), _NONE
    for frame in range(len(steps) - 1, -1, -1):
        step = steps[frame, state >> 1]
        if state & 1:
            if step.label != later:
                at -= 1
                marks[0, at], marks[2, at], peaks[at] = step.label, frame + 1, 0.0
            marks[1, at] = frame
            if probabilities[frame, step.label] > peaks[at]:
                peaks[at] = probabilities[frame, step.label]
            later, state = step.label, step.before_char
        else:
            later, state = _NONE, step.before_blank
    return at

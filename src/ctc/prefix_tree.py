"""The dictionary as a prefix tree in one flat array, built by a radix sort in time linear in the text."""

from dataclasses import dataclass

import numba
import numpy as np

from glyphwise.ctc.alphabet import BREAK

ROOT = 0
# Words are numbered in the order of their labels, so those that begin with a node's prefix are the range
# `first_word:end_word`. If the prefix is a word, it is the first. Children are a range of nodes.
_FIELDS = ("label", "depth", "is_word", "first_child", "end_child", "first_word", "end_word")
NODE = np.dtype([(name, np.int32) for name in _FIELDS])


@dataclass(frozen=True)
class PrefixTree:
    nodes: np.ndarray
    spellings: np.ndarray  # The labels of all words in order, with a `BREAK` after each.
    starts: np.ndarray  # Where each word begins in `spellings`, and where they all end.

    def __len__(self) -> int:
        return len(self.starts) - 1

    def spelling(self, word: int) -> list[int]:
        return self.spellings[self.starts[word] : self.starts[word + 1] - 1].tolist()


def word_starts(labels: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.diff(labels != BREAK, prepend=False) & (labels != BREAK)).astype(np.int32)


def build_tree(labels: np.ndarray, alphabet_size: int) -> tuple[PrefixTree, np.ndarray]:
    """Return the tree of the words in `labels`, which ends in a `BREAK`, and the number of each in turn."""
    starts = word_starts(labels)
    # Only the part that is written to takes up memory.
    nodes, spellings = np.empty(len(labels) + 1, NODE), np.empty_like(labels)
    places, words = np.empty(len(starts) + 1, np.int32), np.empty_like(starts)
    queue = np.stack([starts, np.arange(len(starts), dtype=np.int32)], axis=1)
    spare, stack = np.empty((len(starts), 3), np.int32), np.empty(len(nodes), np.int32)
    tally, seen = np.zeros((2, alphabet_size + 1), np.int32)
    node_count, word_count = _sort(labels, queue, spare, stack, tally, seen, nodes, spellings, places, words)
    spellings.resize(places[word_count], refcheck=False)
    nodes.resize(node_count, refcheck=False)
    return PrefixTree(nodes, spellings, places[: word_count + 1].copy()), words


@numba.njit(cache=True, nogil=True)
def _sort(
    labels: np.ndarray,
    queue: np.ndarray,
    spare: np.ndarray,
    stack: np.ndarray,
    tally: np.ndarray,
    seen: np.ndarray,
    nodes: np.ndarray,
    spellings: np.ndarray,
    places: np.ndarray,
    words: np.ndarray,
) -> tuple[int, int]:
    """Fill the last four arrays, depth first, and return the numbers of nodes and of distinct words.

    A row of `queue` is an occurrence of a word: its start and its turn in the text. `spare` adds its kind,
    the next label plus 1. Until a node is visited, its range of words holds its range of those rows.
    """
    root = nodes[ROOT]
    root.label, root.depth, root.first_word, root.end_word = BREAK, 0, 0, len(queue)
    stack[0], height, node_count, word_count, places[0] = ROOT, 1, 1, 0, 0
    while height:
        height -= 1
        node = nodes[stack[height]]
        first, end, kinds = node.first_word, node.end_word, 0
        # A loop without branches, in which the waits for a large text's scattered labels overlap.
        for row in range(first, end):
            spare[row, 0], spare[row, 1] = queue[row, 0], queue[row, 1]
            spare[row, 2] = labels[queue[row, 0] + node.depth] + 1
        for row in range(first, end):
            kind = spare[row, 2]
            if not tally[kind]:
                at = kinds
                while at and seen[at - 1] > kind:
                    seen[at] = seen[at - 1]
                    at -= 1
                seen[at] = kind
                kinds += 1
            tally[kind] += 1
        node.is_word, node.first_word, node.first_child = tally[0] > 0, word_count, node_count
        filled = first
        for at in range(kinds):
            kind = seen[at]
            tally[kind], filled = filled, filled + tally[kind]
            if kind:
                child = nodes[node_count]
                child.label, child.depth = kind - 1, node.depth + 1
                child.first_word, child.end_word = tally[kind], filled
                node_count += 1
        node.end_child = node_count
        for row in range(first, end):
            kind = spare[row, 2]
            queue[tally[kind], 0], queue[tally[kind], 1] = spare[row, 0], spare[row, 1]
            tally[kind] += 1
            if not kind:
                words[spare[row, 1]] = word_count
        for at in range(kinds):
            tally[seen[at]] = 0
        if node.is_word:
            for at in range(node.depth + 1):
                spellings[places[word_count] + at] = labels[queue[first, 0] + at]
            places[word_count + 1] = places[word_count] + node.depth + 1
            word_count += 1
        for at in range(node.end_child - node.first_child):
            stack[height] = node.end_child - 1 - at
            height += 1
    for at in range(node_count):
        node = nodes[node_count - 1 - at]
        is_leaf = node.first_child == node.end_child
        node.end_word = node.first_word + node.is_word if is_leaf else nodes[node.end_child - 1].end_word
    return node_count, word_count

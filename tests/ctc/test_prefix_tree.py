import numpy as np

from glyphwise.ctc.alphabet import Alphabet
from glyphwise.ctc.prefix_tree import ROOT, build_tree


def test_each_node_holds_the_sorted_words_that_begin_with_its_prefix():
    alphabet, text = Alphabet("abc", "abc"), "".join(np.random.default_rng(0).choice(list("abc "), 900))
    tree, numbers = build_tree(alphabet.word_labels(text), 3)
    words = [alphabet.spell(tree.spelling(number)) for number in range(len(tree))]
    assert words == sorted(set(text.split()))
    assert [words[number] for number in numbers] == text.split()
    prefixes = {ROOT: ""}
    for at, node in enumerate(tree.nodes):
        prefix = prefixes[at]
        assert words[node["first_word"] : node["end_word"]] == [
            one for one in words if one.startswith(prefix)
        ]
        assert (node["is_word"], node["depth"]) == (prefix in words, len(prefix))
        for child in range(node["first_child"], node["end_child"]):
            prefixes[child] = prefix + "abc"[tree.nodes[child]["label"]]
    assert sorted(prefixes.values()) == sorted({one[:end] for one in words for end in range(len(one) + 1)})

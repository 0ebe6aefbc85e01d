import pytest
import torch

from glyphwise.labels import read_labels
from glyphwise.latex.canonical import canonical_tokens
from glyphwise.modeling.decoding.manager import DecodingManager
from glyphwise.modeling.decoding.rules import derive_rules
from glyphwise.processing.tokenization_latex import LatexTokenizer
from glyphwise.processing.tokenization_literal import LiteralTokenizer, read_token_files

LITERAL = LiteralTokenizer.from_vocabulary(["a", "+", "{", "}", "\\left("])
RULES = {"never_first": ["+", "\\unknown"], "max_run": {"1": ["{", "}", "\\left("], "2": ["+"]}}


def allowed(manager, tokenizer, *rows):
    ids = [tokenizer.convert_tokens_to_ids([tokenizer.bos_token, *row.split()]) for row in rows]
    scores = manager(torch.tensor(ids), torch.zeros(len(rows), len(tokenizer)))
    return [set(tokenizer.convert_ids_to_tokens((row == 0).nonzero()[:, 0].tolist())) for row in scores]


@pytest.mark.parametrize(
    ("written", "barred"),
    [
        ("", "} +"),
        ("a", "}"),
        ("a +", "}"),
        ("a + +", "} +"),
        ("+ + a +", "}"),
        ("{ a", "<EOS>"),
        ("{ a }", "}"),
        ("{ { { a } }", "<EOS>"),
        ("\\left( \\left(", "}"),
    ],
)
def test_literal_rules(written, barred):
    expected = LITERAL.get_vocab().keys() - {"<SOS>", "<PAD>", *barred.split()}
    assert allowed(DecodingManager(LITERAL, RULES), LITERAL, written) == [expected]


def test_rows_are_judged_each_by_itself():
    first, second = allowed(DecodingManager(LITERAL, RULES), LITERAL, "{ + +", "{ } +")
    assert (first - second, second - first) == ({"}"}, {"+", "<EOS>"})


def test_a_token_is_left_after_an_underflow_and_spare_ids_are_barred():
    scores = torch.full((1, len(LITERAL) + 2), -torch.inf)
    scores[0, [LITERAL.pad_token_id, -1]] = 0
    result = DecodingManager(LITERAL, RULES)(torch.tensor([[0]]), scores)
    left = LITERAL.convert_ids_to_tokens(result[0].isfinite().nonzero()[:, 0].tolist())
    assert left == ["<EOS>", "a", "{", "\\left("]


def test_the_tables_yield_when_they_would_leave_nothing():
    tokenizer = LiteralTokenizer.from_vocabulary(["+"])
    manager = DecodingManager(tokenizer, {"never_first": ["+", "<EOS>"]})
    assert allowed(manager, tokenizer, "") == [{"+", "<EOS>"}]


def test_canonical_tokens_follow_the_grammar_in_any_order_of_calls():
    tokenizer = LatexTokenizer.from_vocabulary(["<pad>", "<s>", "</s>", "}", "\\frac", "^", "x"])
    manager = DecodingManager(tokenizer, {"max_run": {"1": ["\\frac", "}"]}})
    expected = {
        "": {"</s>", "\\frac", "x"},
        "\\frac": {"\\frac", "x"},
        "\\frac x": {"\\frac", "x", "^", "}"},
        "\\frac x }": {"\\frac", "x"},
        "\\frac x } x }": {"\\frac", "x", "^", "</s>"},
    }
    for written in [*expected, *reversed(expected)]:
        assert allowed(manager, tokenizer, written) == [expected[written]]


def test_the_contests_tables(shared):
    folder = shared / "recognizers"
    tokenizer = LiteralTokenizer.from_vocabulary(read_token_files([folder / "tokens.txt"]))
    manager = DecodingManager(tokenizer, folder / "decoding_rules.json")
    assert len(allowed(manager, tokenizer, "")[0]) == 244 - 2 - 44
    for token, longest in {"\\cdot": 5, "x": 4, "i": 3, "+": 2, "\\alpha": 1}.items():
        assert token not in allowed(manager, tokenizer, "a " + f"{token} " * longest)[0]
        assert token in allowed(manager, tokenizer, "a " + f"{token} " * (longest - 1))[0]
    assert "}" in allowed(manager, tokenizer, "{ " * 9 + "a " + "} " * 8)[0]


def test_derived_tables_allow_every_label(shared):
    labels = [canonical_tokens(row.latex) for row in read_labels(shared / "formulas/dev/im2latex").rows]
    rules = derive_rules(labels)
    assert rules["never_first"] and rules["max_run"]
    assert not {tokens[0] for tokens in labels} & set(rules["never_first"])
    text = " " + " | ".join(" ".join(tokens) for tokens in labels) + " "
    for limit, tokens in rules["max_run"].items():
        assert not any(f" {token}" * (int(limit) + 1) + " " in text for token in tokens)

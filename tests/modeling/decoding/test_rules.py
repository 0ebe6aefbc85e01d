import json

import pytest

from glyphwise.modeling.decoding.rules import common_rules, derive_rules, load_rules


def test_frequent_signs_get_rules_with_a_margin_and_nothing_else_does():
    labels = [["-", "x", "=", "{", "1", "1", "}", "'", "'"]] * 300 + [["x", "\\wr", "y"]] * 5
    assert derive_rules(iter(labels)) == {
        "never_first": ["'", "=", "{", "}"],
        "max_run": {"2": ["-", "="], "4": ["'"]},
        "unlimited_run": ["1", "\\wr", "x", "y", "{", "}"],
    }


@pytest.mark.parametrize("labels", [[], [[]], [["a", "+", "b"]] * 299])
def test_few_labels_give_no_rules(labels):
    rules = derive_rules(labels)
    assert (rules["never_first"], rules["max_run"]) == ([], {})


def test_a_token_of_a_few_long_formulas_may_still_start_one():
    assert derive_rules([["a", "+"] * 100] * 5)["never_first"] == []


def test_common_rules_forbid_only_what_all_forbid():
    first = {"never_first": ["=", "+"], "max_run": {"1": ["+", "-"]}}
    second = {"never_first": ["="], "max_run": {"3": ["+"]}}
    assert common_rules([first, second]) == {"never_first": ["="], "max_run": {"3": ["+"]}}
    assert common_rules([first, None]) == {"never_first": [], "max_run": {}}


def test_a_file_may_have_a_byte_order_mark(tmp_path):
    (file := tmp_path / "rules.json").write_text(json.dumps({"never_first": ["="]}), "utf-8-sig")
    assert load_rules(file) == {"never_first": ["="]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "line 1"),
        ("[]", "an object with the keys"),
        ('{"neverfirst": []}', "an object with the keys"),
        ('{"never_first": "="}', "list of tokens"),
        ('{"max_run": {"+": 2}}', "max_run must map lengths"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(text, cause, tmp_path):
    (file := tmp_path / "rules.json").write_text(text)
    with pytest.raises(ValueError, match=f"rules.json: .*{cause}"):
        load_rules(file)

import doctest

import pytest
from transformers import AutoConfig, AutoProcessor, AutoTokenizer

import glyphwise
from glyphwise.hub_configs import find_model
from glyphwise.latex import lexing
from glyphwise.latex.parsing import LatexError
from glyphwise.processing import tokenization_literal
from glyphwise.processing.tokenization_literal import LiteralTokenizer, read_token_files


@pytest.fixture(scope="module")
def contest():
    return AutoTokenizer.from_pretrained(find_model("lite-satrn"))


@pytest.mark.parametrize("module", [lexing, tokenization_literal])
def test_docstring_examples(module):
    failed, attempted = doctest.testmod(module)
    assert attempted and not failed


def test_the_bundled_ids_follow_the_token_file(contest, shared):
    tokens = (shared / "recognizers/tokens.txt").read_text().split()
    assert contest.convert_ids_to_tokens(range(244)) == ["<SOS>", "<EOS>", "<PAD>", *tokens]


@pytest.mark.parametrize(
    ("plain", "spaced"),
    [
        (r"\frac{a}{b}", r"\frac { a } { b }"),
        (r"\left(12\right)", r"\left( 1 2 \right)"),
        (r"\left\{x\right.", r"\left\{ x \right."),
        (r"\roman12", r"\roman1 2"),
        (r"\begin{matrix}a&b\\c\end{matrix}", r"\begin{matrix} a & b \\ c \end{matrix}"),
        (r"a\ b", r"a \ b"),
        (r"x\in t", r"x \in t"),
        (r"5\%+1", "5 % + 1"),
        ("", ""),
    ],
)
def test_plain_and_spaced_latex_give_the_same_ids_and_decode_to_plain(contest, plain, spaced):
    ids = [*contest.convert_tokens_to_ids(spaced.split()), 1]
    assert contest([plain, spaced])["input_ids"] == [ids, ids]
    assert contest.decode([0, *ids, 2], skip_special_tokens=True) == plain


def test_spaces_inside_a_token_do_not_matter(contest):
    assert contest.split_formula(r"\left ( \begin { matrix }") == [r"\left(", r"\begin{matrix}"]


def test_an_unknown_token_is_named(contest):
    assert contest.split_formula(r"a\wr(") == ["a", r"\wr", "("]
    with pytest.raises(LatexError, match=r"no token for \\wr \( in"):
        contest(r"a\wr(")


@pytest.mark.parametrize("model", ["inkreader", "lite-satrn"])
@pytest.mark.parametrize("kind", ["inkreader", "lite-satrn"])
def test_either_tokenizer_grows_and_reloads_with_any_model(model, kind, tmp_path):
    processor = AutoProcessor.from_pretrained(find_model(model))
    processor.tokenizer = tokenizer = AutoTokenizer.from_pretrained(find_model(kind))
    size, old = len(tokenizer), tokenizer(r"\sin x")["input_ids"]
    assert tokenizer.add_tokens([r"\wreath", "x", "é", "é"]) == 2
    assert tokenizer.add_tokens([r"\wre", r"\si"]) == 2
    processor.save_pretrained(tmp_path)
    AutoConfig.from_pretrained(find_model(model)).save_pretrained(tmp_path)
    for loaded in AutoProcessor.from_pretrained(tmp_path).tokenizer, AutoTokenizer.from_pretrained(tmp_path):
        assert type(loaded) is type(tokenizer) and len(loaded) == size + 4
        assert loaded(r"\sin x")["input_ids"] == old
        ids = loaded(r"\wre\wreath é")["input_ids"]
        assert ids == [size + 2, size, size + 1, loaded.eos_token_id]
        assert loaded.decode(ids, skip_special_tokens=True) == r"\wre\wreath é"
        with pytest.raises(LatexError, match=r"\\wreaths"):
            loaded(r"\wreaths")


def test_the_canonical_tokenizer_splits_into_canonical_tokens():
    tokens = glyphwise.LatexTokenizer.from_vocabulary().split_formula(r"x^2\unheard")
    assert tokens == ["x", "^", "2", "}", r"\unheard"]


def test_token_files_merge_without_empty_tokens(tmp_path):
    (tmp_path / "a").write_bytes(b"\xef\xbb\xbfx\r\n\\\r\n\r\n y \r\n")
    (tmp_path / "b").write_text("y\né\n<PAD>\n", encoding="utf-8")
    tokenizer = LiteralTokenizer.from_vocabulary(read_token_files([tmp_path / "a", tmp_path / "b"]))
    assert tokenizer.get_vocab() == {"<SOS>": 0, "<EOS>": 1, "<PAD>": 2, "x": 3, "\\": 4, "y": 5, "é": 6}


@pytest.mark.parametrize(
    ("content", "cause"),
    [("x\n".encode("utf-16"), "not UTF-8"), (b"x\ny\t12\n", "line 2: expected one"), (b"\n", "no tokens")],
)
def test_a_bad_token_file_is_named(tmp_path, content, cause):
    (tmp_path / "tokens.txt").write_bytes(content)
    with pytest.raises(ValueError, match=f"tokens.txt.*{cause}"):
        read_token_files([tmp_path / "tokens.txt"])

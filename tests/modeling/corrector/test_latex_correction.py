import copy

import pytest
import torch
from transformers import pipeline

import glyphwise
from glyphwise.correcting.edits import apply
from glyphwise.correcting.tokens import VOCABULARY

UNUSUAL = [
    "E=mc^3",
    "a^2+b^2=d^2",
    r"\sin^2x+\cos^2y=7",
    r"x=\frac{-b\pm\sqrt{b^2-5ac}}{3q}",
    r"e^{i\pi}-1=0",
    r"\sum_{i=1}^{n}x_j",
    r"\int f(x)\,dy",
    r"x\in[0,1)\cup(2,\infty]",
    r"\left]a,b\right[ \cap ]c,d[",
    r"H|\psi\rangle=E|\phi\rangle",
    r"p(a|b)=\left.\frac{df}{dx}\right|_{0}",
    r"f(x)=\left\{\begin{array}{ll}1&x>0\\0&x\le0\end{array}\right.",
    "  \\myop{ x }{y}\t+ \\R^n\\!\\! \\ \n",
    r"$$ a \over b $$",
]


@pytest.fixture(scope="module")
def corrector():
    return pipeline("latex-correction", device="cpu")


@pytest.mark.parametrize("latex", UNUSUAL)
def test_an_unusual_formula_comes_back_as_it_is(corrector, latex):
    result = corrector(latex)
    assert (result["latex"], result["changed"], result["edits"]) == (latex, False, [])
    assert result.keys() == {"latex", "changed", "score", "edits"}


@pytest.mark.parametrize("backend", ["auto", "torch"])
@pytest.mark.parametrize(
    ("latex", "truth"),
    [
        (r"\frac{a+b{c}", r"\frac{a+b}{c}"),
        (r"x _ { i } + y _ { j = z _ { k }", r"x _ { i } + y _ { j } = z _ { k }"),
        (r"$\mine{y}  \le x^{2}}$", r"$\mine{y}  \le x^{2}$"),
        (r"f(x=g(x)+h(x)", r"f(x)=g(x)+h(x)"),
        (r"f\left(x\right)=g\left(x", r"f\left(x\right)=g\left(x\right)"),
        (r"y=\sqrt{1+x^{2", r"y=\sqrt{1+x^{2}}"),
    ],
)
def test_damage_is_mended_and_the_edits_say_how(corrector, latex, truth, backend):
    result = corrector(latex, backend=backend)
    assert (result["latex"], result["changed"], apply(latex, result["edits"])) == (truth, True, truth)


def test_a_list_goes_on_past_bad_items(corrector):
    long = "x^{2" + "+y" * 300
    inputs = ["x^{2", None, {"latex": "x^{2", "doubts": []}, {"latex": "x", "doubts": [1]}, long]
    results = corrector(inputs)
    assert [result.get("latex") for result in results] == ["x^{2}", None, "x^{2}", None, long]
    assert results[1]["error"].startswith("item 1: expected a string")
    assert results[4]["skipped"] == "it has 604 tokens, and the limit is 512"
    assert list(corrector(iter(inputs))) == results
    assert corrector([]) == []
    with pytest.raises(TypeError, match="expected a string"):
        corrector(b"x")


def test_options(corrector):
    assert not corrector("f(x=g(x)+h(x)", threshold=1)["changed"]
    assert [corrector("x^{2", gate="bleu", threshold=at)["changed"] for at in (0, 1)] == [False, True]
    with pytest.raises(TypeError, match="has no option gates"):
        corrector("x", gates="bleu")
    with pytest.raises(ValueError, match="choose from confidence, bleu"):
        pipeline("latex-correction", gate="none")


def test_the_same_weights_fill_masks():
    filler = pipeline("fill-mask", model=glyphwise.DEFAULT_CORRECTOR, device="cpu")
    best = filler(r"\sum_{i[MASK]1}^{n}x_{i}")[0]
    assert (best["token_str"], best["sequence"]) == ("=", r"\sum_{i=1}^{n}x_{i}")


def test_changed_weights_are_followed_saved_and_used_by_the_reader(
    corrector, reader, easy, quadratic, tmp_path
):
    """This one wants every token to be a `z`, which only the recognizer's probabilities hold back."""
    eager = copy.deepcopy(corrector)
    assert eager("a+b", threshold=0.5)["latex"] == "a+b"
    with torch.no_grad():
        eager.model.action_head.bias[1] = eager.model.token_head.bias[VOCABULARY.index("z")] = 100
    assert eager("a+b", threshold=0.5)["latex"] == "zzz"
    eager.save_pretrained(tmp_path)
    for options in ({"corrector": tmp_path}, {"corrector": eager, "beam_width": 1}):
        result = reader(quadratic, **options)
        assert result["latex"].startswith("zz") and result["uncorrected"] == easy[quadratic]
    assert reader(quadratic, corrector=True) == reader(quadratic)

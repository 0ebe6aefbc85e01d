from xml.etree.ElementTree import fromstring

import pytest

from glyphwise.latex.parsing import LatexError
from glyphwise.scripts import preview as module
from glyphwise.scripts.preview import preview


def test_only_layout_and_text_survive_whatever_the_converter_writes(monkeypatch):
    tree = fromstring(
        '<math onclick="a()"><mi href="/a" id="latex" style="position:fixed" class="b">x</mi>'
        '<mspace width="&quot;&gt;"/><mtext><script>&lt;b&gt;</script>&amp;<img src="a"/></mtext></math>'
    )
    monkeypatch.setattr(module, "layout", lambda latex: tree)
    assert preview("") == (
        '<math><mi>x</mi><mspace width="&quot;&gt;"></mspace><mtext>&lt;b&gt;&amp;</mtext></math>'
    )


@pytest.mark.parametrize(
    "latex",
    [
        r"\href{/a}{x}",
        r"\style{color:red}{x}",
        r"\color{red}x",
        r"\text{\textbf{x}}",
        r"x\label{latex}",
        r"\eqref{a}",
    ],
)
def test_typed_latex_brings_no_link_name_or_style(latex):
    try:
        elements = list(fromstring(preview(latex)).iter())
    except LatexError:
        elements = []
    assert not [e for e in elements if not e.tag.startswith("m") or {"href", "style", "id"} & set(e.attrib)]


def test_a_table_keeps_its_alignment():
    cells = fromstring(preview(r"\begin{aligned}a&=b\end{aligned}")).iter("mtd")
    assert [cell.get("class") for cell in cells] == ["flush-right tight-right", "flush-left tight-left"]

import doctest
import importlib
import re

import pytest
from huggingface_hub import ModelCard

import glyphwise


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/reading.md",
        "docs/model.md",
        "docs/formats.md",
        "docs/sources.md",
        "docs/recognizers.md",
        "docs/data.md",
        "docs/decoding.md",
        "docs/correcting.md",
        "docs/ctc.md",
        "hub_configs/inkreader/README.md",
        "hub_configs/latex-corrector/README.md",
    ],
)
def test_python_examples_run_and_print_what_they_say(page, root, tmp_path, monkeypatch, capsys):
    (tmp_path / "src").symlink_to(root / "src")
    monkeypatch.chdir(tmp_path)
    code = "\n".join(re.findall(r"```python\n(.*?)```", (root / page).read_text(encoding="utf-8"), re.DOTALL))
    (tmp_path / "example.py").write_text(code, encoding="utf-8")
    spec = importlib.util.spec_from_file_location("example", tmp_path / "example.py")
    spec.loader.exec_module(importlib.util.module_from_spec(spec))
    promised = re.findall(r"^ *print\(.*  # (.*)$", code, re.MULTILINE)
    assert promised
    printed = capsys.readouterr().out.splitlines()
    assert [line for line in printed if "train_runtime" not in line] == promised


@pytest.mark.parametrize(
    "module",
    [
        *(f"latex.{name}" for name in ("canonical", "writing", "formats", "grammar", "lexing")),
        *(f"processing.{name}" for name in ("tokenization_latex", "tokenization_literal", "augmentation")),
        "modeling.decoding.rules",
        "ctc.word_beam_search",
        *("correcting.tokens", "correcting.gates", "processing.tokenization_latex_bert"),
    ],
)
def test_docstring_examples(module):
    failed, attempted = doctest.testmod(importlib.import_module(f"glyphwise.{module}"))
    assert attempted and not failed


def test_the_card_states_the_terms_of_the_weights():
    assert ModelCard.load(glyphwise.DEFAULT_READER / "README.md").data.license == "cc-by-nc-sa-4.0"

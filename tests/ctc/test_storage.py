import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from glyphwise import WordBeamSearch
from glyphwise.ctc.settings import LM_TYPES
from glyphwise.ctc.storage import FILE_NAME


@pytest.mark.parametrize("mode", LM_TYPES)
def test_a_saved_decoder_decodes_the_same(mode, tmp_path):
    decoder = WordBeamSearch(7, mode, 0.3, "bé b éb b é", "éb ", "bé", dictionary="b é bb éb")
    decoder.save_pretrained(tmp_path / "new")
    mat = np.random.default_rng(0).dirichlet(np.ones(4), (20, 3))
    assert WordBeamSearch.from_pretrained(tmp_path / "new").decode(mat, n_best=7) == decoder.decode(
        mat, n_best=7
    )


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("format_version", "2", "upgrade glyphwise"),
        ("settings", '{"beam_width": 0, "lm_type": "Words", "lm_smoothing": 0}', "`beam_width`"),
        ("alphabet", "{}", "lacks 'columns'"),
        ("spellings", np.int32([0, -1, 9, -1]), "words are damaged"),
        ("spellings", np.int32([0, -1, 1]), "words are damaged"),
        ("counts", np.int64([1]), "do not fit"),
        ("pairs", np.int64([4]), "do not fit"),
        ("pairs", np.float64([1]), "cast"),
    ],
)
def test_a_damaged_file_is_refused(name, value, message, tmp_path):
    WordBeamSearch(7, "NGrams", 0, "a b", "ab ", "ab").save_pretrained(tmp_path)
    file = tmp_path / FILE_NAME
    with safe_open(file, "np") as stored:
        header, arrays = stored.metadata(), load_file(file)
    (arrays if name in arrays else header)[name] = value
    save_file(arrays, file, header)
    with pytest.raises(ValueError, match=f"{FILE_NAME}.*{message}"):
        WordBeamSearch.from_pretrained(tmp_path)


def test_a_missing_or_foreign_file(tmp_path):
    with pytest.raises(FileNotFoundError, match=FILE_NAME):
        WordBeamSearch.from_pretrained(tmp_path)
    (tmp_path / FILE_NAME).write_text("words")
    with pytest.raises(ValueError, match="cannot open"):
        WordBeamSearch.from_pretrained(tmp_path)

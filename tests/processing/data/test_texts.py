import gzip
import lzma

import pytest

from glyphwise.processing.data.texts import load_texts

TEXT = '\ufeff007\r\n\r\n$x^2$\r\nNaN\r\n" a , é \r\n'.encode()
FORMULAS = ["007", "x^2", "NaN", '" a , é']


@pytest.mark.parametrize(
    ("name", "pack"),
    [("test [1].txt", bytes), ("a.lst", bytes), ("a.txt.xz", lzma.compress), ("a.gz", gzip.compress)],
)
def test_one_formula_a_line(name, pack, tmp_path):
    (tmp_path / name).write_bytes(pack(TEXT))
    assert load_texts([tmp_path / name, str(tmp_path / name)]) == FORMULAS * 2
    (tmp_path / name).write_bytes(pack(b"y"))
    assert load_texts(tmp_path / name) == ["y"]
    assert [file.name for file in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", None, "no such file"),
        ("a.txt", b"", "holds no formula"),
        ("a.txt", "x".encode("utf-16"), "not UTF-8"),
        ("a.txt.xz", lzma.compress(TEXT)[:-30], "damaged or cut short"),
        ("a.txt.gz", gzip.compress(TEXT, mtime=0)[:-12], "damaged or cut short"),
    ],
)
def test_bad_files_are_named(name, content, cause, tmp_path):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=f"{name}: .*{cause}"):
        load_texts([tmp_path / name])

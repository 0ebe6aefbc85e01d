import numpy as np
import pytest

from glyphwise.processing.drawing.cache import cached


@pytest.fixture
def gathering(tmp_path, monkeypatch):
    """Return a file, the list of the contents that were gathered from it, and the cached call."""
    monkeypatch.setenv("GLYPHWISE_CACHE", str(tmp_path / "cache"))
    file, calls = tmp_path / "input", []
    file.write_text("1")

    def gather():
        calls.append(file.read_text())
        return {"value": np.array(int(calls[-1]))}

    return file, calls, lambda settings="": cached(gather, [file], settings)["value"]


def test_an_entry_follows_content_and_settings(gathering):
    file, calls, value = gathering
    assert (value(), value()) == (1, 1)
    file.write_text("2")
    assert (value(), value("other")) == (2, 2)
    file.write_text("1")
    assert value() == 1
    assert calls == ["1", "2", "2"]


@pytest.mark.parametrize("kept", [0, 3, 100])
def test_a_damaged_entry_is_gathered_again(gathering, tmp_path, kept):
    _, calls, value = gathering
    value()
    (entry,) = (tmp_path / "cache/drawing").iterdir()
    entry.write_bytes(entry.read_bytes()[:kept])
    assert (value(), value(), len(calls)) == (1, 1, 2)


def test_a_failure_leaves_no_entry_and_nothing_is_pickled(gathering, tmp_path):
    with pytest.raises(ValueError, match="allow_pickle"):
        cached(lambda: {"value": np.array([{}])}, [])
    assert list((tmp_path / "cache/drawing").iterdir()) == []

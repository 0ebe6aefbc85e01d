import io

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image


@pytest.fixture
def png():
    def draw(width=40):
        """Return a picture that is 10 pixels high."""
        file = io.BytesIO()
        Image.linear_gradient("L").resize((width, 10)).save(file, "PNG")
        return file.getvalue()

    return draw


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write files, by name, below a new working directory."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")

    def write(files):
        for name, content in files.items():
            file = tmp_path / "work" / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content.encode() if isinstance(content, str) else content)

    return write


@pytest.fixture
def parquet():
    def pack(**columns):
        file = io.BytesIO()
        pq.write_table(pa.table(columns), file)
        return file.getvalue()

    return pack

import numpy as np
import pytest

from glyphwise.ctc.matrix_files import read_matrix


@pytest.mark.parametrize(
    "text",
    [
        "0.5,0.25,0.25\n0,1,0",
        "\ufeff0.5;0.25;0.25;\r\n;;;\r\n0;1;0;\r\n\r\n",
        "Line 3, page 2\n\na;b;blank\n0,5;0,25;0,25\n0;1;0\n",
        "# from savetxt\n5.0e-01  2.5e-01 2.5e-01\n 0 1 0\n",
        '0,1,2\n"0.5", "0.25", "0.25"\n0,1,0\n',
        "\t0.5\t0.25\t0.25\n\t0\t1\t0\n",
    ],
)
def test_tables_as_people_save_them(text, tmp_path):
    (tmp_path / "mat.csv").write_bytes(text.encode())
    assert read_matrix(tmp_path / "mat.csv").tolist() == [[[0.5, 0.25, 0.25]], [[0, 1, 0]]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0.5,0.2x,0.3\n0,1,0", "line 1: '0.2x' is not a number"),
        ("0,1,0\n0.5,,0.5", "line 2: '' is not a number"),
        ("0,1,0\n\n0.5,0.5", "line 3 has 2 numbers"),
        ("#DIV/0!,1,0\n0,1,0", "line 1: '#DIV/0!' is not a number"),
        ("", "no line"),
    ],
)
def test_bad_tables(text, message, tmp_path):
    (tmp_path / "mat.csv").write_text(text)
    with pytest.raises(ValueError, match=f"mat.csv: {message}"):
        read_matrix(tmp_path / "mat.csv")


def test_arrays(tmp_path):
    file, array = tmp_path / "mat.npy", np.arange(24.0).reshape(2, 3, 4)
    np.save(file, array)
    assert np.array_equal(read_matrix(file), array)
    assert np.array_equal(read_matrix(file, batch_first=True)[:, 1], array[1])
    np.save(file, array[0])
    assert np.array_equal(read_matrix(file.rename(tmp_path / "MAT.NPY"))[:, 0], array[0])


def test_bad_arrays(tmp_path):
    file = tmp_path / "mat.npy"
    for array, message in ((np.array([[{}]]), "objects"), (np.ones(3), "shape")):
        np.save(file, array)
        with pytest.raises(ValueError, match=message):
            read_matrix(file)
    for size in (140, 0):
        file.write_bytes(file.read_bytes()[:size])
        with pytest.raises(ValueError, match="not a whole"):
            read_matrix(file)

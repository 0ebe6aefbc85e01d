import json
import os
import pickle
from pathlib import Path

import pyarrow as pa
import pytest
from datasets import Dataset, Features, Image, Value, concatenate_datasets

from glyphwise.processing.data.sources import load_formulas, picture_of

TEXTS = ["1e5", "NaN", "007", "null", r"\frac { a } { b }"]
NAMES = [f"{at}.png" for at in range(len(TEXTS))]
PAIRS = list(zip(NAMES, TEXTS, strict=True))
TABBED = "".join(f"{name}\t{latex}\n" for name, latex in PAIRS)
CSV = "File_Name,width,LaTeX\n" + "".join(f"{name},1,${latex}$\n" for name, latex in PAIRS)
JSONL = "".join(json.dumps({"file_name": name, "Formula": latex}) + "\n" for name, latex in PAIRS)


def pictures_of(formulas):
    return [Path(own).read_bytes() if isinstance(own, str) else own for own in map(picture_of, formulas.rows)]


def latex_of(source, **options):
    return list(load_formulas(source, **options).rows["latex"])


@pytest.fixture
def pictures(png):
    return [png(10 * (at + 1)) for at in range(len(TEXTS))]


@pytest.mark.parametrize(
    ("source", "table", "content", "folder", "first"),
    [
        ("d", "d/gt.txt", TABBED, "d/images", 1),
        ("d", "d/labels.tsv", TABBED, "d/images", 1),
        ("d/my list.dat", "d/my list.dat", TABBED, "d/images", 1),
        ("d", "d/metadata.csv", CSV, "d", 2),
        ("d", "d/train/metadata.jsonl", JSONL, "d/train", 1),
        ("d", "d/data/training/metadata.csv", CSV, "d/data/training", 2),
    ],
)
def test_tables(source, table, content, folder, first, write, pictures, capfd):
    write({table: content} | {f"{folder}/{name}": own for name, own in zip(NAMES, pictures, strict=True)})
    before = sorted(Path().rglob("*"))
    found = load_formulas(source)
    assert found.rows.remove_columns("image").to_dict() == {
        "latex": TEXTS,
        "origin": [f"{table}, line {first + at}" for at in range(5)],
        "aspect": [1, 2, 3, 4, 5],
        "fold": [-1] * 5,
    }
    assert (pictures_of(found), found.problems) == (pictures, [])
    assert (sorted(Path().rglob("*")), capfd.readouterr()) == (before, ("", ""))


@pytest.mark.parametrize("source", ["d", "d/set.parquet"])
@pytest.mark.parametrize("kind", ["bytes", "paths", "struct of paths", "feature"])
def test_parquet(kind, source, write, pictures, parquet):
    cells = {"paths": NAMES, "struct of paths": [{"bytes": None, "path": name} for name in NAMES]}
    write({f"d/images/{name}": own for name, own in zip(NAMES, pictures, strict=True) if kind in cells})
    text = pa.array([rf"\[{latex}\]" for latex in TEXTS]).dictionary_encode()
    write({"d/set.parquet": parquet(Image=cells.get(kind, pictures), label=range(5), TEXT=text)})
    if kind == "feature":
        features = Features({"image": Image(), "latex_formula": Value("string")})
        Dataset.from_dict({"image": pictures, "latex_formula": TEXTS}, features).to_parquet("d/set.parquet")
    found = load_formulas(source)
    assert (list(found.rows["latex"]), pictures_of(found), found.problems) == (TEXTS, pictures, [])
    assert found.rows[4]["origin"] == "d/set.parquet, row 5"


def test_sources_concatenate_and_reach_a_worker_without_their_pictures(write, png, parquet):
    large = png() + bytes(1_000_000)
    write({"a/gt.txt": "a.png\tx", "a/a.png": png(), "b.parquet": parquet(image=[large], text=["y"])})
    sent = pickle.dumps(concatenate_datasets([load_formulas(source).rows for source in ("a", "b.parquet")]))
    assert len(sent) < 10_000
    assert list(map(picture_of, pickle.loads(sent))) == [str(Path("a/a.png").absolute()), large]


def test_bad_lines_are_named_and_the_rest_kept(write, png):
    rows = ["a.png\tx", "gone.png\tx", "cut.png\tx", "text.png\tx", "a.png\t$ $", "a.png x", "b.png\tx+y"]
    rows += ["c.png\tp", "b.png\tx + y", "images/c.png\tq", f"{'n' * 300}.png\tx"]
    write({f"d/images/{name}.png": png() for name in "abc"})
    write({"d/gt.txt": "\n".join(rows), "d/images/cut.png": png()[:60], "d/images/text.png": "hello"})
    found = load_formulas("d")
    assert list(found.rows["origin"]) == [f"d/gt.txt, line {line}" for line in (1, 7, 9)]
    starts = [
        "2: gone.png: no such file",
        "3: cut.png: the picture is damaged or cut short",
        "4: text.png: not a picture",
        "5: a.png: the label is empty",
        "6: expected a file name and its LaTeX",
        "8: c.png: the same picture has another label in d/gt.txt, line 10",
        "10: c.png: the same picture has another label in d/gt.txt, line 8",
        "11: nnn",
    ]
    assert len(found.problems) == len(starts)
    for start in starts:
        assert any(problem.startswith(f"d/gt.txt, line {start}") for problem in found.problems)


def test_bad_parquet_rows_are_named_by_file_and_row(write, png, parquet):
    first = parquet(image=[png(10), None, png(20)[:60], png(30)], latex=["a", "b", "c", None])
    write({"d/0.parquet": first, "d/1.parquet": parquet(image=[png(50), png(10)], latex=["e", "f"])})
    found = load_formulas("d")
    assert list(found.rows["latex"]) == ["e"]
    assert [problem.partition(" (")[0] for problem in found.problems] == [
        "d/0.parquet, row 2: the row holds no picture",
        "d/0.parquet, row 3: the picture is damaged or cut short",
        "d/0.parquet, row 4: the label is empty",
        "d/0.parquet, row 1: the same picture has another label in d/1.parquet, row 2",
        "d/1.parquet, row 2: the same picture has another label in d/0.parquet, row 1",
    ]


def test_changes_show_even_if_size_and_time_stay(write, png, parquet):
    for latex, width in ("x", 10), ("y", 20):
        files = {"d/gt.txt": f"a.png\t{latex}", "d/a.png": png(width).ljust(999)}
        write(files := files | {"d/p.parquet": parquet(image=["a.png"], latex=[latex])})
        for name in files:
            os.utime(name, (0, 0))
        for source in ("d", "d/p.parquet"):
            row = load_formulas(source).rows[0]
            assert (row["latex"], row["aspect"]) == (latex, width / 10)


@pytest.mark.parametrize("layout", ["subfolders", "row folders", "column", "shards", "card"])
def test_splits(layout, write, png, parquet):
    names = ("train", "val", "test")
    write({f"d/{name}/a.png": png() for name in names})
    if layout == "subfolders":
        write({f"d/{name}/metadata.csv": f"file_name,text\na.png,{name}" for name in names})
    elif layout == "row folders":
        write({"d/metadata.csv": "file_name,text\n" + "".join(f"{name}/a.png,{name}\n" for name in names)})
    elif layout == "column":
        write(
            {
                "d/a.png": png(),
                "d/labels.csv": "Split,image,text\n" + "".join(f"{n},a.png,{n}\n" for n in names),
            }
        )
    elif layout == "shards":
        write(
            {f"d/data/{name}-00000-of-00001.parquet": parquet(image=[png()], text=[name]) for name in names}
        )
    else:
        write({f"d/{at}.parquet": parquet(image=[png()], text=[name]) for at, name in enumerate(names)})
        files = [{"split": name, "path": f"{at}.parquet"} for at, name in enumerate(names)]
        write({"d/README.md": f"---\nconfigs: {[{'config_name': 'default', 'data_files': files}]}\n---\n"})
    found = [latex_of("d", split=split) for split in (None, "val", "validation", "Test")]
    assert found == [["train"], ["val"], ["val"], ["test"]]
    with pytest.raises(ValueError, match="no split 'extra'; name one of test, train, val"):
        load_formulas("d", split="extra")


def test_a_split_column_of_parquet(write, png, parquet):
    write({"a.parquet": parquet(image=[png(10), png(20)], text=["x", "y"], split=["test", "train"])})
    assert [latex_of("a.parquet"), latex_of("a.parquet", split="test")] == [["y"], ["x"]]
    assert load_formulas("a.parquet").rows[0]["origin"] == "a.parquet, row 2"


def test_an_only_split_is_taken_unless_it_is_a_test(write, png, parquet):
    write({"a/mine/gt.txt": "a.png\tx", "a/mine/a.png": png()})
    write({"b/crohme_test2014.parquet": parquet(image=[png()], text=["y"])})
    assert latex_of("a") == ["x"]
    with pytest.raises(ValueError, match="no split 'train'; name one of test"):
        load_formulas("b")
    assert latex_of("b", split="test") == latex_of("b/crohme_test2014.parquet") == ["y"]


@pytest.mark.parametrize("separator", ",;\t")
def test_ready_made_folds(separator, write, pictures):
    info = (
        "\ufeffMade in May\r\nFold,level,image_name\r\n3,1,0.png\r\n\r\n0.0,1,images/1.png\r\n5,1,2.png\r\n"
    )
    info += "1,1,4.png\r\n2,1,4.png\r\n"
    write({"d/gt.txt": TABBED, "d/data_info.txt": info.replace(",", separator)})
    write({f"d/images/{name}": own for name, own in zip(NAMES, pictures, strict=True)})
    found = load_formulas("d")
    assert list(found.rows["fold"]) == [3, 0, -1, -1, -1]
    assert found.problems == [
        "d/data_info.txt, line 6: 2.png: the fold '5' is not one of 0 to 4",
        "d/data_info.txt, line 8: 4.png: the fold '2' differs from an earlier line's",
        "d/gt.txt, line 4: 3.png: not in data_info.txt, so it has no fold",
    ]


def test_unusable_sources(write, png, parquet):
    write(
        {
            "empty/notes.md": "",
            "gone/gt.txt": "a.png\tx",
            "folds/gt.txt": "a.png\tx",
            "folds/data_info.txt": "a,b",
        }
    )
    write({"ids.parquet": parquet(image=[png()], label=[1]), "cut.parquet": parquet(image=[png()])[:-9]})
    write({"lists.parquet": parquet(image=[png()], latex=[["x"]])})
    for source, message in {
        "empty": "empty: found no Parquet file and none of labels.tsv",
        "gone": "no usable row\n  gone/gt.txt, line 1: a.png: no such file",
        "folds": "data_info.txt: needs a header with image_name and fold, and starts with 'a,b'",
        "ids.parquet": r"one of LaTeX \(latex, formula, .* found image \(binary\), label \(int64\)",
        "cut.parquet": "cut.parquet: not a whole Parquet file",
        "lists.parquet": "the column latex holds list.*, not text",
    }.items():
        with pytest.raises(ValueError, match=message):
            load_formulas(source)

import pytest

from glyphwise.labels import bare_label, read_labels

ROWS = [("a.png", "f(x,y)"), ("b 2.JPG", r"\frac{1}{2};")]
CLEAN = "a.png\tf(x,y)\nb 2.JPG\t\\frac{1}{2};\n"


def labels(folder, text, name="labels.tsv"):
    (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return read_labels(folder)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\t\t\n\n\t\n"),
        CLEAN.replace("\t", " \t "),
        "My formulas, 2026\n\nFile\tLaTeX\n" + CLEAN,
        'file,latex\na.png,"f(x,y)"\n,\nb 2.JPG,\\frac{1}{2};\n',
        "f(x,y)\ta.png\n\\frac{1}{2};\tb 2.JPG\n",
        'id,Formula,note,image,\n1,"f(x,y)",,a.png,\n2,\\frac{1}{2};,checked,b 2.JPG,\n',
        "Pictures from scan.png, batch 2\n" + CLEAN,
        "a.png\t\\[f(x,y)\\]\nb 2.JPG\t\\(\\frac{1}{2};\\)\n",
        'sep=;\n"a.png";"f(x,y)"\n"b 2.JPG";"\\frac{1}{2};"\n',
    ],
)
def test_tables_as_people_save_them(text, tmp_path):
    found = labels(tmp_path, text, "Labels.CSV")
    assert [(row.picture.name, row.latex) for row in found.rows] == ROWS
    assert not found.problems


def test_pictures_are_found_in_images_or_beside_the_table(tmp_path):
    (tmp_path / "images").mkdir()
    for name in ("images/a.png", "b.png"):
        (tmp_path / name).touch()
    found = labels(tmp_path, "a.png\tx\nb.png\ty\nimages\\a.png\tz\n")
    assert [row.picture for row in found.rows] == [
        tmp_path / n for n in ("images/a.png", "b.png", "images/a.png")
    ]


def test_bad_rows_are_given_by_line_and_the_rest_kept(tmp_path):
    found = labels(tmp_path, 'a.png,x\nb.png\nc.png,f(x,y)\nd.png,"x\ne.png,y\n')
    assert [row.line for row in found.rows] == [1, 5]
    assert list(found.problems) == [2, 3, 4]
    assert "in quotes" in found.problems[3]


def test_a_quoted_formula_may_span_lines(tmp_path):
    found = labels(tmp_path, 'a.png,"x\n+y"\nb.png,z\n')
    assert ([(row.line, row.latex) for row in found.rows], found.problems) == ([(1, "x\n+y"), (3, "z")], {})


def test_a_faulty_first_row_is_not_taken_for_a_title(tmp_path):
    assert [row.picture.name for row in labels(tmp_path, "a.pgn\tx\nb.png\ty\n").rows] == ["a.pgn", "b.png"]
    assert list(labels(tmp_path, "a.png x\nb.png\ty\n").problems) == [1]


@pytest.mark.parametrize(("text", "cause"), [("", "no line holds"), (CLEAN.encode("utf-16"), "not UTF-8")])
def test_unusable_tables(text, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        labels(tmp_path, text)


def test_a_folder_needs_exactly_one_table(tmp_path):
    with pytest.raises(ValueError, match="found none"):
        read_labels(tmp_path)
    labels(tmp_path, CLEAN)
    with pytest.raises(ValueError, match=r"found labels\.csv and labels\.tsv"):
        labels(tmp_path, CLEAN, "labels.csv")


def pairs(found):
    return [(row.picture.name, row.latex) for row in found.rows]


@pytest.mark.parametrize("name", ["gt.txt", "train_gt.txt"])
def test_a_quote_is_a_token_in_the_contests_tables(name, tmp_path):
    rows = [("a.jpg", '" x "'), ("b.jpg", '" y'), ("c.jpg", 'f " , $ 5')]
    (tmp_path / name).write_text("".join(f"{file}\t{latex}\n" for file, latex in rows))
    assert pairs(read_labels(tmp_path / name)) == rows
    (tmp_path / name).write_text('"a.jpg"\t""" x """\n')
    assert pairs(read_labels(tmp_path / name)) == rows[:1]


def test_labels_come_before_gt_and_gt_before_metadata(tmp_path):
    for name in ("metadata.csv", "gt.txt", "labels.tsv"):
        assert labels(tmp_path, "a.png\tx", name).table.name == name


@pytest.mark.parametrize(
    ("label", "bare"),
    [(" $ x $ ", "x"), ("$$x$$", "x"), (r"$5\$$", r"5\$"), (r"\[a\\[2pt]b\]", r"a\\[2pt]b"), ("$$$$", "")]
    + [(same, same) for same in ("$a$ or $b$", r"\(a\)+\(b\)", "$ 5", r"$5\$", "$")],
)
def test_only_delimiters_around_the_whole_are_removed(label, bare):
    assert bare_label(label) == bare


def test_json_lines(tmp_path):
    lines = [
        '{"File_Name": "a.png", "LaTeX": 1.50, "width": 3}',
        "",
        r'{"file_name": "b.png", "text": "$\\beta$"}',
        '{"file_name": "c.png", "text": null}',
        r'{"file_name": "d.png", "text": "a + \theta"}',
        '{"file_name": "e.png", "text": ["x"]}',
        '{"file_name": "f.png", "words": "x"}',
        '{"file_name": "g.png"',
        "[]",
    ]
    found = labels(tmp_path, "\r\n".join(lines), "metadata.jsonl")
    assert pairs(found) == [("a.png", "1.50"), ("b.png", r"\beta"), ("c.png", "")]
    causes = {5: "backslash twice", 6: "text in 'text'", 7: "found file_name, words", 8: "JSON", 9: "JSON"}
    assert list(found.problems) == list(causes)
    assert all(cause in found.problems[line] for line, cause in causes.items())


def test_metadata_needs_a_column_of_latex(tmp_path):
    with pytest.raises(ValueError, match=r"one of LaTeX \(latex, formula, .*found file_name, width$"):
        labels(tmp_path, "file_name,width\na.png,30\n", "metadata.csv")


def test_a_faulty_row_below_the_header_is_named(tmp_path):
    found = labels(tmp_path, "file_name,width,text\n,1,x\na.png,2,y\n", "metadata.csv")
    assert (pairs(found), list(found.problems)) == ([("a.png", "y")], [2])


def test_a_tab_inside_quotes_is_not_the_separator(tmp_path):
    found = labels(tmp_path, 'a.png,"x\ty"\nb.png,z\n', "labels.csv")
    assert pairs(found) == [("a.png", "x\ty"), ("b.png", "z")]

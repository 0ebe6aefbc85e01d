import base64
import io
import os
import re

import numpy as np
import pytest
from PIL import Image

from glyphwise.ink.errors import PictureError
from glyphwise.ink.pdf import PdfRegion
from glyphwise.scripts import report as module
from glyphwise.scripts.report import Report

X = {"latex": "x", "score": 0.5}
MARKUP = "\"'></code></h2><img src=x id=injected onerror=alert(1)>&amp;"


@pytest.fixture
def file(tmp_path):
    return tmp_path / "report.html"


def write(file, *rows):
    report = Report(file)
    for row in rows:
        report.add(*row)
    report.write()
    return file.read_text(encoding="utf-8")


def thumbnails(html):
    return [Image.open(io.BytesIO(base64.b64decode(data))) for data in re.findall(r'base64,([^"]*)', html)]


def test_failures_come_first_and_then_the_least_sure(file, quadratic):
    results = {
        "sure": {"latex": "a", "score": 0.9999},
        "tie-1": X,
        "failed": PictureError("the file is empty"),
        "cut": {"latex": "b", "score": 0.0, "truncated": True},
        "tie-2": {**X, "equation_numbers": ["2.1", "<3"]},
    }
    html = write(file, *((name, quadratic, result) for name, result in results.items()))
    assert re.findall(r">([^<]*)</span><h2>(.*?)</h2>", html) == [
        ("Failed", "failed"),
        ("0%", "cut"),
        ("50%", "tie-1"),
        ("50%", "tie-2"),
        ("99%", "sure"),
    ]
    assert "5 pictures, least sure first: 1 failed, 3 under 90%, 1 at 90% or more" in html
    assert "the file is empty" in html and "cut short" in html and "numbers: 2.1, &lt;3" in html


def test_every_kind_of_picture_gets_a_bounded_thumbnail(file, quadratic, picture):
    picture.convert("RGB").save(pdf := io.BytesIO(), "PDF")
    noise = np.random.default_rng(0).integers(0, 256, (1500, 2000), np.uint8)
    strokes = b'{"strokes": [[[0, 0], [9, 9]]]}'
    kinds = [str(quadratic), quadratic.read_bytes(), picture, strokes, PdfRegion(pdf.getvalue(), 1), noise]
    found = thumbnails(write(file, *(("a", kind, X) for kind in kinds)))
    assert len(found) == len(kinds) and found[-1].size == (267, 200)
    assert all(image.width <= 960 and image.height <= 200 and np.ptp(image) > 50 for image in found)


def test_a_small_formula_on_a_large_sheet_keeps_its_size(file):
    sheet = np.full((3000, 3000), 255, np.uint8)
    sheet[1000:1030, 500:700] = 0
    assert thumbnails(write(file, ("a", sheet, X)))[0].size == (216, 46)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="there are no named pipes")
def test_a_picture_that_cannot_be_opened_again_keeps_its_row(file, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    kinds = [tmp_path / "pipe", "gone.png", "a\0b", b"text", PictureError("nothing is piped in")]
    html = write(file, *(("caf\udce9\n", kind, X) for kind in kinds))
    assert html.count(r"<h2>caf\udce9\n</h2>") == len(kinds) and not thumbnails(html)


def test_an_unusable_path_fails_at_once(tmp_path):
    (tmp_path / "a.png").write_bytes(b"picture")
    (tmp_path / "link.html").symlink_to(tmp_path / "a.png")
    for name, cause in {
        "a.png": "must end in .html",
        "link.html": "must end in .html",
        ".": "folder",
        "gone/a.html": "no such file",
    }.items():
        with pytest.raises((OSError, ValueError), match=cause):
            Report(tmp_path / name)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["a.png", "link.html"]


def test_an_interrupted_write_keeps_the_old_report(file, monkeypatch):
    def interrupted(rows):
        yield "half"
        raise KeyboardInterrupt

    old = write(file)
    monkeypatch.setattr(module, "_page", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write(file)
    assert list(file.parent.iterdir()) == [file] and file.read_text(encoding="utf-8") == old


def test_read_writes_it_without_the_server_or_torch(python, file, quadratic):
    arguments = "read", quadratic, "--report", file
    absent = "import sys; sys.modules.update(dict.fromkeys(['fastapi', 'starlette', 'pydantic', 'torch']))"
    done = python("-c", f"{absent}; import glyphwise.scripts.cli as cli; cli.main()", *arguments)
    assert done.stderr == ""
    assert "<mi>x</mi>" in file.read_text(encoding="utf-8")


def test_a_browser_renders_it_from_the_one_file(browser, file, quadratic):
    reading = {
        "latex": r"\begin{aligned}v&=\frac{1}{2}\end{aligned}",
        "score": 0.6,
        "doubts": [{"token": "v", "start": 15, "end": 16, "score": 0.7}],
        "alternatives": [{"latex": r"\sqrt{w}", "score": 0.2}],
    }
    write(file, ("a.png", quadratic, reading))
    browser.get(file.as_uri())
    assert (browser.find("mark").text, browser.find("code").text) == ("v", reading["latex"])
    above, below = browser.find_all("mfrac > mn")
    assert above.rect["y"] < below.rect["y"]
    assert browser.find("img").rect["x"] < above.rect["x"]
    assert browser.find("mtd").value_of_css_property("text-align") == "right"
    assert browser.find("li .score").text == "20%" and browser.find("li msqrt").is_displayed()
    assert browser.execute_script("return document.images[0].decode().then(() => true)")
    assert [one for one in browser.requested() if not one.startswith("data:")] == [file.as_uri()]
    assert browser.complaints() == []


def test_markup_stays_text(browser, file, quadratic):
    inside = r"\text{</mtext></math><img src=x id=injected>}"
    reading = {
        "latex": MARKUP,
        "score": 0.5,
        "doubts": [{"token": MARKUP[5:30], "start": 5, "end": 30, "score": 0.1}],
        "alternatives": [{"latex": inside, "score": 0.1}],
    }
    write(file, (MARKUP, quadratic, reading), (MARKUP, b"", PictureError(MARKUP)))
    browser.get(file.as_uri())
    texts = [node.get_property("textContent") for node in browser.find_all("h2, .problem, code")]
    assert texts == [MARKUP] * 4 + [inside]
    assert browser.find("li mtext").get_property("textContent").startswith("</mtext></math><img")
    assert browser.find_all("#injected") == [] and len(browser.find_all("img")) == 1


def test_a_long_report_opens_only_its_least_sure_group(browser, file):
    write(file, *((f"{n}.png", b"", {"latex": "x", "score": 1 - n / 1000}) for n in range(450)))
    browser.get(file.as_uri())
    titles = [summary.text for summary in browser.find_all("summary")]
    assert titles == ["1–200 55% to 75%", "201–400 75% to 95%", "401–450 95% to 100%"]
    assert (len(browser.find_all("article")), len(browser.find_all("[open] article"))) == (450, 200)

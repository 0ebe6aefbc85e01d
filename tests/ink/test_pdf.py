import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from glyphwise import PdfRegion, PictureError
from glyphwise.ink.pictures import load_grey

# A black rectangle from (100, 120) to (130, 140), in PDF's own space, whose origin is at the bottom left.
RECTANGLE = "100 120 30 20 re f"


def pdf(*contents, page="", trailer=""):
    kids = " ".join(f"{3 + 2 * at} 0 R" for at in range(len(contents)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(contents)}/Kids[{kids}]>>"]
    for content in contents:
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 200]{page}/Contents {len(objects) + 2} 0 R>>"
        )
        objects.append(f"<</Length {len(content)}>>stream\n{content}\nendstream")
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF\n".encode()


def dark_box(source):
    """Left, top, right and bottom of the dark pixels, in points."""
    return np.array(Image.fromarray(load_grey(source) < 128).getbbox()) * 72 / 300


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("", (100, 60, 130, 80)),
        ("/Rotate 90", (120, 100, 140, 130)),
        ("/Rotate 180", (170, 120, 200, 140)),
        ("/CropBox[50 30 250 190]", (50, 50, 80, 70)),
        ("/CropBox[50 30 250 190]/Rotate 270", (50, 120, 70, 150)),
    ],
)
def test_a_box_is_in_points_from_the_top_left_of_the_page_as_shown(page, expected):
    data, (left, top, right, bottom) = pdf(RECTANGLE, page=page), expected
    assert dark_box(data) == pytest.approx(expected, abs=0.5)
    region = PdfRegion(data, box=(left - 5, top - 10, right + 15, bottom + 20))
    assert dark_box(region) == pytest.approx((5, 10, 5 + right - left, 10 + bottom - top), abs=0.5)


def test_threads_get_their_own_pages():
    data = pdf(*(f"{10 * page} 120 5 5 re f" for page in range(1, 9)))
    pages = list(range(1, 9)) * 5
    with ThreadPoolExecutor(8) as pool:
        lefts = pool.map(lambda page: dark_box(PdfRegion(data, page))[0], pages)
    assert list(lefts) == pytest.approx([10 * page for page in pages], abs=0.5)


def test_white_ink_on_no_background_shows():
    grey = load_grey(pdf("1 g " + RECTANGLE))
    assert (grey[0, 0], grey[70 * 300 // 72, 115 * 300 // 72]) == (0, 255)


def test_the_pipeline_reads_a_region_and_names_a_bad_one(reader, picture, quadratic, examples, tmp_path):
    path = tmp_path / "paper.pdf"
    Image.new("L", (50, 50)).save(path, save_all=True, append_images=[picture], resolution=150, quality=95)
    assert reader(PdfRegion(path, page=2))["latex"] == examples[quadratic]
    good, bad = reader([PdfRegion(io.BytesIO(path.read_bytes()), page=2), PdfRegion(path, page=3)])
    assert good["latex"] == examples[quadratic]
    assert bad == {"error": f"{path}, page 3 (item 1): there is no page 3; the PDF has 2"}


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        (pdf("", ""), {}, "has 2 pages; choose one"),
        (pdf(""), {"page": 0}, "at least 1"),
        (pdf(""), {"box": (0, 0, 301.5, 50)}, "off the page, which is 300 x 200 points"),
        (pdf(""), {"box": (0, 50, 100, 20)}, "box is empty"),
        (pdf(""), {"box": (0, 0, 9)}, "four numbers"),
        (pdf(""), {"box": (0.1, 0.2, 0.7, 0.3)}, "too small"),
        (pdf("")[:60], {}, "damaged"),
        (
            pdf("", trailer=f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'1' * 64}>/U<{'2' * 64}>>>"),
            {},
            "encrypted",
        ),
        (b"GIF89a", {"page": 1}, "not a PDF"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_region_names_its_cause(source, options, cause):
    with pytest.raises(PictureError, match=cause):
        load_grey(PdfRegion(source, **options))

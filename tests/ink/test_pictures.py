import io
import struct
import zlib

import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw, ImageOps

from glyphwise.ink.errors import PictureError
from glyphwise.ink.pictures import load_grey


def saved(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def with_size(png, width, height):
    header = b"IHDR" + struct.pack(">II", width, height) + png[24:29]
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


FORMS = {
    "array": lambda grey: grey,
    "rgb": lambda grey: np.dstack([grey] * 3),
    "one channel": lambda grey: grey[..., None],
    "floats to 1": lambda grey: grey / 255,
    "floats to 255": lambda grey: grey.astype(np.float32),
    "floats from -1": lambda grey: grey / 127.5 - 1,
    "tensor": lambda grey: torch.tensor(np.stack([grey] * 3)) / 255,
    "16-bit png": lambda grey: saved(Image.fromarray(grey.astype(np.uint16) * 257)),
    "12 of 16 bits": lambda grey: saved(Image.fromarray(grey.astype(np.uint16) * 16), "TIFF"),
    "palette": lambda grey: saved(Image.fromarray(grey).convert("P"), "GIF"),
    "cmyk": lambda grey: saved(Image.fromarray(grey).convert("CMYK"), "TIFF"),
    "webp": lambda grey: saved(Image.fromarray(grey), "WEBP", lossless=True),
    "dark ink on nothing": lambda grey: saved(Image.fromarray(np.dstack([0 * grey] * 3 + [255 - grey]))),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_pixels(form, picture):
    grey = np.asarray(picture)
    np.testing.assert_array_equal(load_grey(FORMS[form](grey)), grey)


def test_light_ink_on_nothing_gets_dark_paper(picture):
    ink = 255 - np.asarray(picture)
    np.testing.assert_array_equal(load_grey(np.dstack([np.full_like(ink, 255)] * 3 + [ink])), ink)


@pytest.mark.parametrize("invert", [False, True])
def test_transparent_corners_take_the_shade_of_the_paper(picture, invert):
    window = picture.point(lambda value: 255 - value) if invert else picture
    expected = np.array(window)
    alpha = Image.new("L", window.size)
    ImageDraw.Draw(alpha).rounded_rectangle((0, 0, *window.size), 10, 255)
    np.testing.assert_array_equal(load_grey(Image.merge("LA", (window, alpha))), expected)


def test_a_mask_of_zeros_and_ones_is_black_and_white():
    for dtype in (bool, np.uint8, np.int64):
        assert load_grey(np.array([[0, 1]], dtype)).tolist() == [[0, 255]]


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF"])
def test_exif_orientation_is_applied_as_pillow_applies_it(picture, orientation, kind):
    exif = Image.Exif()
    exif[0x0112] = orientation
    file = saved(picture, kind, exif=exif)
    expected = ImageOps.exif_transpose(Image.open(io.BytesIO(file)))
    assert (expected.size == picture.size) == (orientation < 5)
    np.testing.assert_array_equal(load_grey(file), expected)


def test_ink_as_bright_as_its_paper_still_shows():
    for paper in range(0, 256, 5):  # Red against every green, one of which is just as bright.
        assert np.ptp(load_grey(np.uint8([[[0, paper, 0], [255, 0, 0]]]))) >= 32


def test_yellow_ink_is_darkened_on_white_and_blue_ink_lightened_on_black():
    # 0.65 of the brightness (226 and 29), and 0.35 of the channel that is farthest from the paper.
    assert load_grey(np.uint8([[[255, 255, 255], [255, 255, 0]]])).tolist() == [[255, 147]]
    assert load_grey(np.uint8([[[0, 0, 0], [0, 0, 255]]])).tolist() == [[0, 108]]


@pytest.mark.parametrize("kind", ["JPEG", "BMP"])
def test_a_very_large_picture_is_reduced(kind):
    assert load_grey(saved(Image.new("L", (6000, 4000)), kind)).shape == (2000, 3000)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda png: b"", "empty"),
        (lambda png: b"hello", "not a picture"),
        (lambda png: b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not a picture"),
        (lambda png: png[: len(png) // 2], "cut short"),
        (lambda png: Image.open(io.BytesIO(png[: len(png) // 2])), "cut short"),
        (lambda png: with_size(png, 9000, 9000), "9,000 x 9,000 pixels is over the limit of 80,000,000"),
        (lambda png: with_size(png, 50_000, 50_000), "over the limit of 80,000,000"),
        (lambda png: "no-such-file.png", "no such file"),
        (lambda png: ".", "folder"),
        (lambda png: "https://localhost/a.png", "URL"),
        (lambda png: None, "expected a path"),
        (lambda png: np.zeros((0, 5)), "no pixels"),
        (lambda png: np.zeros((2, 9, 9, 3)), r"shape \(2, 9, 9, 3\)"),
        (lambda png: np.full((9, 9), np.nan), "NaN"),
    ],
)
def test_bad_input_names_its_cause(make, cause, quadratic):
    with pytest.raises(PictureError, match=cause):
        load_grey(make(quadratic.read_bytes()))

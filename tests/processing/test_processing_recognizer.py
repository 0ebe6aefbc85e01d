import io

import numpy as np
import pytest
from PIL import ExifTags, Image
from transformers import AutoProcessor

from glyphwise import PictureError, RecognizerImageProcessor
from glyphwise.hub_configs import find_model
from glyphwise.ink.pictures import load_colour, load_grey


def resized(picture, height, width, **settings):
    """The bytes that an augmentation receives."""
    seen = []
    processor = RecognizerImageProcessor({"height": height, "width": width}, **settings)
    processor(picture, augment=[lambda pixels: seen.append(pixels) or pixels])
    return seen[0].tolist()


def grey(rows):
    return Image.fromarray(np.array(rows, np.uint8))


def test_colour_and_grey_are_normalised():
    red = RecognizerImageProcessor()(Image.new("RGB", (9, 5), "red"))["pixel_values"]
    assert red.shape == (1, 3, 128, 256) and red.dtype == np.float32
    assert red[0, :, 7, 7] == pytest.approx([0.515 / 0.229, -0.456 / 0.224, -0.406 / 0.225])
    blank = RecognizerImageProcessor(num_channels=1)(Image.new("RGB", (9, 5), "white"))["pixel_values"]
    assert blank.shape == (1, 1, 128, 256) and np.allclose(blank, 0.551 / 0.226)


def test_the_crop_keeps_all_that_is_not_pure_white():
    page = Image.new("RGB", (8, 6), "white")
    page.putpixel((2, 3), (0, 0, 0))
    page.putpixel((4, 3), (255, 255, 254))
    assert resized(page, 1, 3) == [[[0, 0, 0], [255, 255, 255], [255, 255, 254]]]
    assert resized(page, 6, 8, do_crop=False) == np.asarray(page).tolist()
    assert resized(grey([[255, 255, 255], [255, 254, 9]]), 1, 2, num_channels=1) == [[254, 9]]


def test_only_a_tall_picture_turns_anticlockwise():
    assert resized(grey([[10], [20], [30]]), 1, 3, num_channels=1) == [[10, 20, 30]]
    assert resized(grey([[10], [20]]), 2, 1, num_channels=1) == [[10], [20]]


def test_resizing_is_bilinear_and_padding_is_white():
    assert resized(grey([[0, 200]]), 1, 4, num_channels=1) == [[0, 50, 150, 200]]
    padded = resized(grey([[10, 20, 30]]), 3, 3, num_channels=1, do_pad_square=True)
    assert padded == [[255] * 3, [10, 20, 30], [255] * 3]


def test_colour_follows_exif_and_lies_on_paper():
    image, exif, file = Image.new("RGBA", (3, 1)), Image.Exif(), io.BytesIO()
    image.putpixel((0, 0), (0, 0, 200, 255))
    exif[ExifTags.Base.Orientation] = 6
    image.save(file, "PNG", exif=exif)
    assert load_colour(file).tolist() == [[[0, 0, 200]], [[255] * 3], [[255] * 3]]


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "CMYK", "I;16", "F", "LAB", "YCbCr"])
def test_colour_takes_every_mode(mode):
    image = grey([[0, 255]]).convert("RGB" if mode == "LAB" else "L").convert(mode)
    assert np.allclose(load_colour(image), [[[0] * 3, [255] * 3]], atol=2)


def test_a_large_jpeg_keeps_its_colour():
    file = io.BytesIO()
    Image.new("RGB", (4000, 2400), "red").save(file, "JPEG")
    assert load_colour(file)[0, 0] == pytest.approx([255, 0, 0], abs=2)


def test_a_batch_has_labels_and_names_a_bad_picture(quadratic, tmp_path):
    processor = AutoProcessor.from_pretrained(find_model("lite-satrn"))
    strokes = {"strokes": [[[0, 0], [30, 10]]]}
    batch = processor([quadratic, strokes], ["O", "O_0"], return_tensors="pt")
    assert batch["pixel_values"].shape == (2, 3, 128, 256)
    assert batch["labels"].tolist() == [[3, 1, -100, -100], [3, 10, 14, 1]]
    with pytest.raises(PictureError, match=r"lost.png \(item 1\): no such file"):
        processor([quadratic, tmp_path / "lost.png"])


@pytest.mark.parametrize("name", ["inkreader", "lite-satrn"])
def test_each_picture_gets_its_own_augmentation(name, quadratic):
    processor, picture = AutoProcessor.from_pretrained(find_model(name)), load_grey(quadratic)
    changed = processor([picture] * 2, augment=[np.copy, lambda pixels: np.full_like(pixels, 255)])
    assert np.array_equal(changed["pixel_values"][0], processor(picture)["pixel_values"][0])
    assert np.ptp(changed["pixel_values"][1], axis=(1, 2)).max() == 0
    with pytest.raises(ValueError, match="2 `images` but 1 of `augment`"):
        processor([picture] * 2, augment=[np.copy])


def test_settings_are_saved_and_checked(tmp_path):
    settings = {"size": {"height": 8, "width": 9}, "num_channels": 1, "do_crop": False, "do_pad_square": True}
    RecognizerImageProcessor(**settings).save_pretrained(tmp_path)
    loaded = RecognizerImageProcessor.from_pretrained(tmp_path)
    assert {key: getattr(loaded, key) for key in settings} == settings
    for wrong in {"size": 64}, {"size": {"height": 0, "width": 9}}, {"num_channels": 4}:
        with pytest.raises(ValueError, match=f"`{next(iter(wrong))}` is"):
            RecognizerImageProcessor(**wrong)

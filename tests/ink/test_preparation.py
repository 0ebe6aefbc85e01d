import cv2
import numpy as np
import pytest
from changes import CHANGES, lined, turned

from glyphwise.ink.lifting import lift, stretch
from glyphwise.ink.pictures import load_grey
from glyphwise.ink.preparation import Ink, find_ink
from glyphwise.ink.tilt import level_slope

GLYPH = 19  # Of the examples.


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_picture_reads_like_the_clean_one(change, reader, easy):
    pictures = [
        CHANGES[change](load_grey(file), GLYPH, np.random.default_rng(seed)) for seed, file in enumerate(easy)
    ]
    assert [result["latex"] for result in reader(pictures)] == list(easy.values())


@pytest.mark.parametrize("zoom", [0.5, 0.8, 1.2, 2, 4])
def test_zooming_changes_no_reading(zoom, reader, easy):
    way = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    pictures = [cv2.resize(load_grey(file), None, fx=zoom, fy=zoom, interpolation=way) for file in easy]
    assert [result["latex"] for result in reader(pictures)] == list(easy.values())


@pytest.mark.parametrize("zoom", [1, 3])
@pytest.mark.parametrize("margin", [0, 40])
@pytest.mark.parametrize(
    "name",
    ["abs", "norm", "one", "bar", "limits", "overline", "root", "determinant", "hats", "symbol", "arrow"],
)
def test_a_formulas_own_lines_and_edges_are_not_tidied_away(name, margin, zoom, typeset):
    grey = cv2.resize(typeset[name][0], None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    left, top, width, height = cv2.boundingRect((grey < 180).view(np.uint8))
    grey = np.pad(grey[top : top + height, left : left + width], margin, constant_values=255)
    np.testing.assert_array_equal(find_ink(grey).pixels, Ink.cropped(stretch(lift(grey))).pixels)


@pytest.mark.parametrize("degrees", [-10, -3, 0, 1.5, 7])
def test_the_tilt_is_measured(degrees, picture):
    slope, _ = level_slope(255 - turned(np.asarray(picture), degrees))
    assert -np.degrees(np.arctan(slope)) == pytest.approx(degrees, abs=0.4)


@pytest.mark.parametrize("squared", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_empty_ruled_paper_is_blank(seed, squared):
    assert find_ink(lined((300, 500), 20, np.random.default_rng(seed), squared)) is None


def test_a_black_speck_does_not_hide_pencil(picture, reader, examples, quadratic):
    page = np.pad(255 - (255 - np.asarray(picture)) // 4, 100, constant_values=255)
    page[10:13, 10:13] = 0
    assert reader(page)["latex"] == examples[quadratic]


def test_a_dark_panel_on_a_light_page(picture, reader, examples, quadratic):
    panel = np.pad(255 - np.asarray(picture), 10) * 0.8 + 30
    assert reader(np.pad(panel, 60, constant_values=255))["latex"] == examples[quadratic]


def test_a_large_photo_of_squared_paper_on_a_wooden_desk(picture, reader, examples, quadratic):
    draw = np.random.default_rng(0)
    formula = np.pad(cv2.resize(np.asarray(picture), None, fx=4, fy=4), 800, constant_values=255)
    sheet = np.minimum(formula, lined(formula.shape, 70, draw, squared=True) // 2 + 128)
    photo = np.pad(turned(sheet, 6), 150) * 0.85
    on_paper = np.pad(turned(0 * sheet, 6) < 128, 150)
    photo[~on_paper] = cv2.resize(draw.normal(90, 22, (400, 20)), photo.shape[::-1])[~on_paper]
    assert reader(photo.clip(0, 255))["latex"] == examples[quadratic]


def test_a_small_formula_in_a_4k_screenshot_keeps_its_pixels(picture):
    screen = np.full((2160, 3840), 255, np.uint8)
    screen[1500:, 2000:][: picture.height, : picture.width] = picture
    np.testing.assert_array_equal(find_ink(screen).pixels, find_ink(np.asarray(picture)).pixels)


@pytest.mark.parametrize("reach", [0.5, 0.62, 0.75])
def test_the_corner_of_a_shadow_is_no_desk(reach, picture, reader, examples, quadratic):
    page = np.pad(np.asarray(picture), ((130, 130), (80, 80)), constant_values=255)
    y, x = np.indices(page.shape) / np.array(page.shape)[:, None, None]
    assert reader(np.where((x > reach) | (y > 0.8), page // 2, page))["latex"] == examples[quadratic]


def test_small_print_on_a_large_ruled_page(picture):
    page = np.full((3000, 4000), 255, np.uint8)
    page[1002:, 1000:][: picture.height, : picture.width] = picture
    page[::90] = np.minimum(page[::90], 170)
    assert find_ink(page).pixels.shape == find_ink(np.asarray(picture)).pixels.shape


def test_a_box_goes_and_what_stands_beside_it_stays(reader, typeset):
    (left, first), (right, second) = typeset["one"], typeset["root"]
    boxed = np.pad(np.pad(right, 4, constant_values=255), 2)
    page = np.pad(boxed, ((20, 20), (left.shape[1] + 10, 20)), constant_values=255)
    page[35 : 35 + len(left), : left.shape[1]] = left
    assert reader(page)["latex"].replace("\\quad", "") == first + second


def test_a_pale_term_is_kept(reader, typeset):
    picture, latex = typeset["hats"]
    pale = picture.copy()
    pale[:, -50:] = 255 - (255 - picture[:, -50:]) // 5
    assert reader(pale)["latex"] == latex


@pytest.mark.parametrize(("dots", "is_kept"), [(1, False), (3, True)])
def test_an_ellipsis_far_to_the_right_is_no_speck(dots, is_kept, picture):
    page = np.pad(np.asarray(picture), ((0, 0), (0, 250)), constant_values=255)
    for dot in range(dots):
        page[40:43, picture.width + 130 + 12 * dot :][:, :3] = 0
    assert (find_ink(page).pixels.shape[1] > picture.width) == is_kept


def test_what_was_erased_is_kept_for_further_looks(picture):
    framed = np.pad(np.asarray(picture), 2)
    assert find_ink(np.asarray(picture)).untidied is None
    assert find_ink(framed).untidied.pixels.shape == framed.shape

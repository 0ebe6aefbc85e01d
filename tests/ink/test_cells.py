import cv2
import numpy as np
import pytest

from glyphwise.ink.cells import cut, cut_tightly, inked_cells
from glyphwise.ink.errors import PictureError
from glyphwise.ink.preparation import find_ink


def test_only_cells_with_ink_are_kept_column_by_column():
    ink = np.zeros((40, 60), np.uint8)
    ink[0, 50], ink[35, 3] = 200, 255
    cells = cut(ink)
    # The ink lies 2 pixels into a grid of 16, and a patch begins 4 pixels before its cell.
    assert cells.positions.tolist() == [[2, 0], [0, 3]]
    assert np.argwhere(cells.patches).tolist() == [[0, 9, 9], [1, 6, 8]]


@pytest.mark.parametrize("seed", range(5))
def test_the_tight_cut_has_the_fewest_cells_of_any_height_of_the_grid(seed):
    draw = np.random.default_rng(seed)
    ink = (draw.random(draw.integers(5, 90, 2)) < 0.004).view(np.uint8) * 255
    assert len(cut_tightly(ink)) == min(len(cut(ink, (down, 0))) for down in range(16))


@pytest.mark.parametrize("height", [10, 20, 80])
def test_glyphs_are_scaled_to_twenty_pixels(height):
    page = np.full((400, 900), 255, np.uint8)
    for left in (100, 300, 500):
        page[100 : 100 + height, left : left + height // 3] = 0
    assert find_ink(page).fitted(20).shape[0] == round(
        (height + 2) * 20 / height
    )  # With a margin of one pixel.


def test_polarity_and_margins_do_not_matter(picture):
    grey = np.asarray(picture)
    expected = inked_cells(grey).patches
    for variant in (255 - grey, np.pad(grey, 700, constant_values=255)):
        np.testing.assert_array_equal(inked_cells(variant).patches, expected)


@pytest.mark.parametrize("shape", [(1, 1), (1, 500), (300, 400)])
@pytest.mark.parametrize("shade", [0, 128, 255])
def test_a_blank_has_no_cells(shape, shade):
    assert len(inked_cells(np.full(shape, shade, np.uint8))) == 0


@pytest.mark.parametrize("shape", [(300, 400), (600, 800), (1200, 1600)])
@pytest.mark.parametrize("lighting", [0, 30])
@pytest.mark.parametrize("grain", [2, 4, 8])
def test_grainy_paper_is_blank(shape, lighting, grain):
    paper = np.random.default_rng(0).normal(180, grain, shape) + np.linspace(-lighting, lighting, shape[1])
    assert len(inked_cells(paper.astype(np.uint8))) == 0


def test_faint_ink_is_found_on_a_wide_grainy_sheet(picture, reader, examples, quadratic):
    ink = np.pad(255 - np.asarray(picture), 300) / 255
    sheet = np.random.default_rng(0).normal(200, 8, ink.shape) - 60 * ink
    assert reader(sheet)["latex"] == examples[quadratic]


def test_a_lone_equals_sign_is_scaled_by_its_width():
    page = np.full((100, 200), 255, np.uint8)
    page[30:36, 50:150] = page[60:66, 50:150] = 0
    assert find_ink(page).fitted(20).shape[1] == round(102 * 20 / 80)


@pytest.mark.parametrize("shape", [(64, 200), (600, 800)])
@pytest.mark.parametrize("kind", ["uniform", "blurred", "pepper"])
def test_noise_is_refused(shape, kind):
    noise = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    kinds = {
        "uniform": noise,
        "blurred": cv2.GaussianBlur(noise, (0, 0), 1),
        "pepper": (noise > 5) * np.uint8(255),
    }
    with pytest.raises(PictureError, match="noise"):
        inked_cells(kinds[kind])


def test_a_formula_on_noisy_paper_is_not_noise(picture):
    grey = np.asarray(picture) * 0.7 + 40 + np.random.default_rng(0).normal(0, 10, picture.size[::-1])
    assert len(inked_cells(grey.clip(0, 255).astype(np.uint8))) >= len(inked_cells(np.asarray(picture))) // 2


def test_a_whole_page_is_refused(picture):
    with pytest.raises(PictureError, match="too much ink"):
        inked_cells(np.tile(np.asarray(picture), (20, 5)))


def test_far_apart_specks_are_not_enlarged_without_end():
    page = np.full((3000, 3000), 255, np.uint8)
    page[5:9, 5:9] = page[-9:-5, -9:-5] = 0
    with pytest.raises(PictureError, match="spread too widely"):
        inked_cells(page)

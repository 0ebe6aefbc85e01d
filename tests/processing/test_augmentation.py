from dataclasses import fields

import cv2
import numpy as np
import pytest

from glyphwise.processing.augmentation import Augmentations

NAMES = [field.name for field in fields(Augmentations) if field.name != "border"]
SEEDS = range(40)


def changed(picture, seed=0, **options):
    return Augmentations(**options).draw(seed)(picture)


def dot(x, y, height=200, width=400):
    """A white box on black, a tenth of the picture each way, centred at shares of the width and height."""
    picture = np.zeros((height, width), np.uint8)
    top, left = round((y - 0.05) * height), round((x - 0.05) * width)
    picture[top : top + height // 10, left : left + width // 10] = 255
    return picture


def centre(picture):
    moments = cv2.moments(picture)
    return (np.array([moments["m10"], moments["m01"]]) / moments["m00"] + 0.5) / picture.shape[::-1]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("value", [-0.1, 30, float("nan"), "0.3", None, True])
def test_a_bad_probability_is_named(name, value):
    with pytest.raises(ValueError, match=f"`{name}` is {value!r}; give a probability from 0 to 1"):
        Augmentations(**{name: value})


def test_a_bad_border_is_named():
    with pytest.raises(ValueError, match="`border` is 'white'; choose black or paper"):
        Augmentations(border="white")


def test_nothing_changes_by_default():
    assert np.array_equal(changed(dot(0.3, 0.3)), dot(0.3, 0.3))


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("shape", [(40, 90), (40, 90, 3)])
def test_a_draw_is_one_change_that_spares_its_input(name, shape):
    picture = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    before, change = picture.copy(), Augmentations(**{name: 1}).draw((21, 3, 7))
    after = change(picture)
    assert (after.shape, after.dtype) == (shape, np.uint8)
    assert not np.array_equal(after, before)
    assert np.array_equal(picture, before)
    assert np.array_equal(change(picture), after)


@pytest.mark.parametrize("shape", [(1, 1), (1, 50, 3), (50, 1), (3, 3), (4, 40_000)])
def test_blank_pictures_of_odd_shapes_stay_blank(shape):
    after = changed(np.full(shape, 255, np.uint8), border="paper", **dict.fromkeys(NAMES, 1))
    assert np.array_equal(after, np.full(shape, 255))


def test_a_probability_is_the_share_of_draws_that_change():
    picture = np.arange(4, dtype=np.uint8).reshape(2, 2)
    count = sum(changed(picture, (21, index), flips=0.3)[0, 0] != 0 for index in range(1000))
    assert 255 < count < 345  # Three deviations are 43.


def test_one_change_does_not_alter_another():
    picture = dot(0.5, 0.5)  # Flips leave it as it is.
    for seed in SEEDS:
        alone = changed(picture, seed, zoom=0.5, grid_distortion=0.5)
        assert np.array_equal(changed(picture, seed, zoom=0.5, grid_distortion=0.5, flips=1), alone)


def test_changes_are_drawn_independently():
    picture = dot(0.3, 0.3)
    outcomes = {
        tuple(np.array_equal(changed(picture, seed, **{name: 0.5}), picture) for name in ("zoom", "flips"))
        for seed in SEEDS
    }
    assert len(outcomes) == 4


@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("zoom", (380, 380)),
        ("grid_distortion", (380, 380)),
        ("rotation", (100, 200)),
        ("stretch", (100, 200)),
    ],
)
def test_a_draw_moves_ink_alike_at_two_sizes(name, size):
    places = []
    for seed in SEEDS:
        change = Augmentations(**{name: 1}).draw(seed)
        places.append(centre(change(dot(0.25, 0.25))))
        assert centre(change(dot(0.25, 0.25, *size))) == pytest.approx(places[-1], abs=0.006)
    assert np.ptp(places, axis=0).max() > 0.035


def test_zoom_scales_by_up_to_a_tenth_about_the_centre():
    scales = np.array([(centre(changed(dot(0.75, 0.25), seed, zoom=1)) - 0.5) * [4, -4] for seed in SEEDS])
    assert scales[:, 0] == pytest.approx(scales[:, 1], abs=0.002)
    assert (scales.min(), scales.max()) == pytest.approx((0.91, 1.09), abs=0.011)


def test_grid_distortion_has_eight_even_cells_within_the_limit():
    ramp = np.tile(np.arange(256, dtype=np.uint8), (8, 1))
    slopes = []
    for seed in SEEDS:
        for cell in changed(ramp, seed, grid_distortion=1)[0].reshape(8, 32).astype(int):
            if cell[-1]:  # Otherwise it reaches into the border.
                assert cell == pytest.approx(np.linspace(cell[0], cell[-1], 32), abs=1)
                slopes.append((cell[-1] - cell[0]) / 31)
    assert (min(slopes), max(slopes)) == pytest.approx((0.5, 1.5), abs=0.04)


def test_grid_distortion_mixes_no_levels():
    assert set(np.unique(changed(dot(0.3, 0.3), grid_distortion=1))) == {0, 255}


@pytest.mark.parametrize("name", ["zoom", "grid_distortion", "rotation"])
def test_the_border_is_black_or_paper(name):
    paper = (250, 240, 200)
    picture = np.full((100, 200, 3), paper, np.uint8)
    picture[40:60, 50:150] = 30

    def corners(**options):
        return {tuple(changed(picture, seed, **{name: 1}, **options)[-1, -1]) for seed in SEEDS}

    assert (0, 0, 0) in corners()
    assert corners(border="paper") == {paper}


def test_rotation_is_up_to_three_degrees():
    line = np.zeros((100, 400), np.uint8)
    line[48:52, 50:350] = 255
    moments = [cv2.moments(changed(line, seed, rotation=1)) for seed in SEEDS]
    angles = [np.degrees(np.arctan2(2 * m["mu11"], m["mu20"] - m["mu02"])) / 2 for m in moments]
    assert (min(angles), max(angles)) == pytest.approx((-2.7, 2.7), abs=0.31)


@pytest.mark.parametrize("name", ["stretch", "rotation"])
@pytest.mark.parametrize("shape", [(40, 600), (200, 60)])
def test_ink_in_the_corners_stays_in_the_picture(name, shape):
    picture = np.zeros(shape, np.uint8)
    picture[:15, :15] = picture[:15, -15:] = picture[-15:, :15] = picture[-15:, -15:] = 255
    middle = np.roll(picture, (shape[0] // 2, shape[1] // 2), (0, 1))  # As much ink, far from any edge.
    for seed in SEEDS:
        kept, whole = (changed(ink, seed, **{name: 1}).mean() for ink in (picture, middle))
        assert kept == pytest.approx(whole, rel=0.05)


def test_stretch_is_mild_and_leaves_no_black_border():
    picture = np.full((200, 400), 255, np.uint8)
    picture[50:150, 150:250] = 0
    moments = [cv2.moments(255 - changed(picture, seed, stretch=1)) for seed in SEEDS]
    # A square under x -> a x + s y has mu11 / mu02 = s and mu20 / mu02 = a² + s².
    slants = np.array([m["mu11"] / m["mu02"] for m in moments])
    proportions = np.sqrt([m["mu20"] / m["mu02"] for m in moments] - slants**2)
    assert (slants.min(), slants.max()) == pytest.approx((-0.18, 0.18), abs=0.021)
    assert (proportions.min(), proportions.max()) == pytest.approx((0.86, 1.17), abs=0.031)


@pytest.mark.parametrize("paper", [0, 255])
def test_pen_changes_widths_by_up_to_two_fifths_and_keeps_hairlines(paper):
    picture = np.full((120, 200), paper, np.uint8)
    picture[20:100, [*range(40, 50), *range(80, 90), 150]] = 255 - paper
    rows = np.array([changed(picture, seed, pen=1)[60] ^ paper for seed in SEEDS])
    widths = rows[:, :65].sum(1) / 255
    assert (widths.min(), widths.max()) == pytest.approx((6.4, 13.6), abs=0.41)
    assert rows[:, 150].min() == 255


@pytest.mark.parametrize("paper", [0, 255])
def test_closing_mends_a_broken_stroke(paper):
    whole = np.full((30, 60), paper, np.uint8)
    whole[15, 10:50] = 255 - paper
    broken = whole.copy()
    broken[15, 30:32] = paper
    assert np.array_equal(changed(broken, closing=1), whole)


def test_median_blur_removes_a_speck_and_keeps_an_edge():
    edge = np.repeat(np.uint8([[0, 200]]), 5, 1).repeat(5, 0)
    specked = edge.copy()
    specked[2, 2] = 255
    assert np.array_equal(changed(specked, median_blur=1), edge)


def test_sharpening_overshoots_at_an_edge():
    row = changed(np.uint8([[100, 100, 150, 150]] * 3), sharpening=1)[1].tolist()
    overshoot = row[2] - 150
    assert 10 <= overshoot <= 25  # The Laplacian is 50.
    assert row == [100, 100 - overshoot, 150 + overshoot, 150]


def test_clahe_raises_faint_contrast_alike_in_grey_and_colour():
    faint = np.random.default_rng(0).integers(120, 136, (256, 256), np.uint8)
    after = changed(faint, clahe=1)
    # A level keeps twice the even share, and gets 7/8 of one back from what was clipped.
    assert after.std() / faint.std() == pytest.approx(2.875, abs=0.15)
    assert np.array_equal(changed(np.dstack([faint] * 3), clahe=1), np.dstack([after] * 3))


def test_binarisation_keeps_what_is_three_levels_under_its_surroundings():
    picture = np.full((60, 600), 200, np.uint8)
    picture[:, 300:] = 90
    picture[30, [50, 150, 450, 550]] = 197, 198, 87, 88
    assert changed(picture, binarisation=1)[30, [50, 100, 150, 450, 500, 550]].tolist() == [0, 255, 255] * 2


def test_flips_are_the_three_mirror_images():
    seen = {tuple(changed(np.uint8([[1, 2], [3, 4]]), seed, flips=1).ravel()) for seed in SEEDS}
    assert seen == {(2, 1, 4, 3), (3, 4, 1, 2), (4, 3, 2, 1)}

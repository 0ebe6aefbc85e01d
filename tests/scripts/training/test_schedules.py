import pytest

from glyphwise.scripts.training.schedules import cosine_cycles, forcing_ratio, trapezoid, warm_up


@pytest.mark.parametrize(
    ("step", "ratio"), [(0, 0.7913), (200, 0.7514), (400, 0.5491), (600, 0.3482), (899, 0.3), (999, 0.3)]
)
def test_forcing_has_the_specified_values(step, ratio):
    assert forcing_ratio(step, 1000, 0.8, 0.3) == pytest.approx(ratio, abs=5e-5)


@pytest.mark.parametrize(
    ("step", "share"), [(0, 0), (5, 0.5), (10, 1), (40, 0.75), (55, 0.5), (100, 0), (110, 0.8), (255, 0.32)]
)
def test_each_cycle_warms_up_falls_and_is_lower_than_the_last(step, share):
    assert cosine_cycles(step, 100, 0.1) == pytest.approx(share)


def test_a_trapezoid_rises_stays_and_falls():
    assert [trapezoid(step, 100, 0.1) for step in (5, 20, 30, 65, 93)] == pytest.approx([0.5, 1, 1, 0.5, 0.1])


def test_a_warmed_up_rate_stays():
    assert [warm_up(step, 100, 0.1) for step in (0, 4, 10, 105)] == [0, 0.4, 1, 1]


def test_a_run_of_one_step_has_a_rate_and_a_ratio():
    assert (cosine_cycles(0, 1, 0.1), forcing_ratio(0, 1, 0.8, 0.3)) == (1, pytest.approx(0.8))

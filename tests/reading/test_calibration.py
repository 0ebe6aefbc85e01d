import numpy as np
import pytest

from glyphwise.reading.calibration import Calibration, calibration_error


def test_a_line_between_log_odds():
    assert Calibration()(0.3) == pytest.approx(0.3)
    assert Calibration(slope=2, bias=np.log(2))(0.75) == pytest.approx(
        18 / 19
    )  # Odds of 3, squared, doubled.
    assert Calibration(slope=0.1, bias=3)(0) == 0


def test_the_fit_recovers_the_line_that_made_the_data():
    draw = np.random.default_rng(0)
    log_odds = draw.normal(0, 3, 20_000)
    right = draw.random(20_000) < 1 / (1 + np.exp(-(0.6 * log_odds + 1)))
    fitted = Calibration.fit(1 / (1 + np.exp(-log_odds)), right)
    assert (fitted.slope, fitted.bias) == pytest.approx((0.6, 1), abs=0.04)


def test_scores_that_point_the_wrong_way_are_not_fitted():
    with pytest.raises(ValueError, match="check the labels"):
        Calibration.fit([0.1, 0.9] * 50, [True, False] * 50)


def test_the_error_by_hand():
    # The top bin promises 1.95 right and has 1; the third promises 0.5 and has 1.
    assert calibration_error([1.0, 0.95, 0.25, 0.25], [True, False, True, False]) == pytest.approx(1.45 / 4)

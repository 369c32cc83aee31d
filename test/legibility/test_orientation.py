import numpy as np
import pytest

from social_metrics.legibility.orientation import orientation
from support.near_collinear import floating_signs, near_collinear, true_signs


def test_right_on_20000_near_collinear_cases_where_floating_point_fails():
    cases = near_collinear()
    truth = true_signs(*cases)
    assert (orientation(*cases) == truth).all()
    assert (floating_signs(*cases) != truth).mean() > 0.1


@pytest.mark.parametrize("scale", [1e-320, 1e-170, 1.0, 1e170, 1e307])
def test_right_on_a_grid_with_shared_points_through_underflow_and_overflow(scale):
    cases = np.random.default_rng(1).integers(-2, 3, (3, 400, 2)) * scale
    assert (orientation(*cases) == true_signs(*cases)).all()

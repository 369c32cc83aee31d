import math

import numpy as np
import pytest

from social_metrics.core.errors import SocialMetricsError
from social_metrics.core.frames import rotation_2d
from social_metrics.core.settings import Settings
from social_metrics.legibility.measure import measure_legibility
from social_metrics.legibility.world import World
from testbed.worlds import PUBLISHED, REFERENCE, box, reference_world

STRAIGHT = Settings().changed({"legibility.observer": "straight"})


@pytest.mark.parametrize("name", PUBLISHED)
def test_reference_worlds(name):
    world, (length, geodesic, straight) = reference_world(name), PUBLISHED[name]
    result = measure_legibility(world)
    assert (result.length, result.cost_ratio) == pytest.approx((length, 1), abs=5e-5)
    assert result.legibility == pytest.approx(geodesic, abs=1e-6)
    assert measure_legibility(world, None, STRAIGHT).legibility == pytest.approx(straight, abs=5e-5)


def test_a_detour_toward_the_wrong_goal():
    result = measure_legibility(reference_world("open pair"), [[1, 5], [6, 2], [11, 8]])
    assert (result.legibility, result.cost_ratio) == pytest.approx((0.2947, 1.3066), abs=5e-5)


@pytest.mark.parametrize("angle", [0.3, 1.0, 2.5, 4.0])
@pytest.mark.parametrize("shift", [(0, 0), (512345.6, 5412345.7)])
def test_turning_and_moving_a_world_whose_path_runs_along_an_edge_changes_nothing(angle, shift):
    def moved(points):
        return np.array(points) @ rotation_2d(angle).T + shift

    wall = REFERENCE["wall"]
    world = World.of(moved(wall["start"]), moved(wall["goals"]), moved(wall["obstacles"]))
    for path in (None, moved([[1, 5], [5, 7], [5.3, 7], [6, 7], [11, 5]])):
        assert measure_legibility(world, path).legibility == pytest.approx(PUBLISHED["wall"][1], abs=1e-6)


def test_belief_and_time_to_confidence_between_opposite_goals():
    settings = Settings().changed({"legibility.speed": 2, "legibility.rationality": 0.5})
    result = measure_legibility(World.of([0, 0], [[5, 0], [-5, 0]], priors=[1, 3]), None, settings)
    np.testing.assert_allclose(result.belief[:, 0], 1 / (1 + 3 * np.exp(-2 * result.t)))
    assert result.time_to_confidence == pytest.approx(math.ceil(math.log(12) / 0.05) * 0.05 / 2)


def test_confidence_counts_from_when_it_stays():
    world = World.of([0, 0], [[5, 0], [-5, 0]])
    assert measure_legibility(world, [[0, 0], [2, 0], [0, 0], [5, 0]]).time_to_confidence == pytest.approx(4.7)
    assert math.isnan(measure_legibility(reference_world("fan"), None, STRAIGHT).min_clearance)
    assert math.isnan(measure_legibility(World.of([0, 0], [[5, 0], [5, 0.5]])).time_to_confidence)


def test_far_goals_do_not_overflow():
    result = measure_legibility(World.of([0, 0], [[2000, 0], [-2000, 0]]))
    assert 0.999 < result.legibility < 1


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ([[1, 5], [11, 5]], "passes through obstacle 1"),
        ([[1, 5], [5, 7], [6, 7 - 1e-9], [11, 5]], "passes through obstacle 1"),
        ([[1, 5], [5, 7], [6, 7], [11, 5.1]], "0.1 m from the goal"),
        ([[5, 7], [6, 7], [11, 5]], "from the start"),
        ([[1, 5], [5, 11], [11, 5]], "leaves the bounds at (5, 11)"),
        ([[1, 5]], "from the goal"),
    ],
)
def test_an_infeasible_path_has_a_reason_and_no_legibility(path, reason):
    result = measure_legibility(reference_world("wall"), path)
    assert not result.feasible and reason in result.reason and math.isnan(result.legibility)


def test_a_path_along_a_seam_is_infeasible():
    world = World.of([0, 0], [[3, 0], [3, 3]], [box(1, 2, 0, 1), box(1, 2, -1, 0)])
    assert "seam" in measure_legibility(world, [[0, 0], [3, 0]]).reason


def test_grazing_corners_given_in_decimals_is_feasible():
    below, above = [[4, 5.9], [5, 2], [3, 2]], [[8, 7.1], [7, 9], [9, 9]]
    world = World.of([1, 5], [[11, 8], [11, 2]], [below, above], [below, above])
    result = measure_legibility(world, [[1, 5], [11, 8]])
    assert result.feasible and result.keep_out_entries == 0 and 0.5 < result.legibility < 1


def test_zones_are_counted_once_each_and_do_not_block():
    world = World.of(
        [0, 0], [[9, 0], [9, 5]], [box(4, 5, 2, 3)], [box(1, 3, -1, 1), box(4, 5, -1, 1), box(6, 7, -1, 0)]
    )
    result = measure_legibility(world, [[0, 0], [2, 0], [2, 1.5], [2, 0], [9, 0]])
    assert (result.feasible, result.keep_out_entries, result.min_clearance) == (True, 2, 2)


def test_a_long_detour_is_beyond_the_trust_region():
    world = reference_world("open pair")
    assert not measure_legibility(world, [[1, 5], [1, 10], [12, 10], [11, 8]]).within_trust_region
    assert measure_legibility(world).within_trust_region


def test_a_path_in_millimetres_is_refused():
    with pytest.raises(SocialMetricsError, match="give it in metres"):
        measure_legibility(reference_world("open pair"), [[1000, 5000], [11000, 8000]])

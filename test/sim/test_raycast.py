import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from social_metrics.core.frames import Transform
from social_metrics.sim.raycast import Pattern, cast
from social_metrics.sim.solids import BOX, CYLINDER, ELLIPSOID, Solids, sight_blocked

LEVEL = Pattern(np.zeros(1), -math.pi, math.radians(1), 360, 0.1)
AT_ONE_METRE = Transform.from_pose([0, 0, 1, 0, 0, 0])
STILL = np.zeros((2, 3))


def test_floor_and_ceiling_are_where_trigonometry_puts_them():
    pattern = Pattern(np.radians([-15, 0, 10]), 0, 1, 6, 0.1)
    ranges = cast(pattern, AT_ONE_METRE, STILL, Solids.joined([]), 2.5)
    assert ranges[0] == pytest.approx(1 / math.sin(math.radians(15)))
    assert (ranges[1] > 1e6).all()
    assert ranges[2] == pytest.approx(1.5 / math.sin(math.radians(10)))
    assert np.isinf(cast(pattern, AT_ONE_METRE, STILL, Solids.joined([]), 0)[2]).all()


@pytest.mark.parametrize("taper", [CYLINDER, ELLIPSOID])
def test_a_round_thing_gives_the_ranges_of_a_circle(taper):
    ranges = cast(LEVEL, AT_ONE_METRE, STILL, Solids.upright([(3, 0, 0, 2, 1, 1, taper)]), 0)[0]
    hit = np.abs(LEVEL.azimuths) < math.asin(0.5 / 3)
    angles = LEVEL.azimuths[hit]
    assert ranges[hit] == pytest.approx(3 * np.cos(angles) - np.sqrt(0.25 - (3 * np.sin(angles)) ** 2), abs=1e-3)
    assert np.isinf(ranges[~hit]).all()


def test_the_two_ends_of_a_sweep_see_the_wall_behind_at_different_ranges():
    wall = Solids.upright([(-5.5, 0, 0, 3, 1, 20, BOX)])
    ranges = cast(LEVEL, AT_ONE_METRE, np.array([[0, 0, 0], [0.28, 0, 0]]), wall, 0)[0]
    assert ranges[[0, -1]] == pytest.approx([5, 5.28], abs=0.002)


@given(st.integers(0, 10_000))
@pytest.mark.slow
def test_skipping_columns_loses_no_hit(seed):
    """Against every ray tried on every solid, with a tilted, turning sensor among moving things."""
    random = np.random.default_rng(seed)
    things = [
        Solids.upright([(0, 0, *np.sort(random.uniform(0, 2.5, 2)), *random.uniform(0.1, size, 2), taper)]).placed(
            random.uniform(-4, 4, 2), random.uniform(0, 6), random.uniform(-2, 2, 2)
        )
        for size, taper in [(5, BOX), (1, BOX), (0.5, CYLINDER), (0.5, 0.4), (1, ELLIPSOID)] * 2
    ]
    solids = Solids.joined(things)
    pattern = Pattern(np.radians([-10, 3, 20]), random.uniform(-3, 3), random.choice([-1, 1]) * math.tau / 90, 90, 0.1)
    mounting = Transform.from_pose([0.2, 0.1, 0.8, *random.uniform(-0.3, 0.3, 2), random.uniform(-3, 3)])
    path = np.array([[0, 0, 1], [0.28, 0.05, 1.2]])
    ranges = cast(pattern, mounting, path, solids, 3)
    for column, time in enumerate(pattern.times):
        x, y, yaw = path[0] + (path[1] - path[0]) * time / 0.1
        pose = Transform.from_pose([x, y, 0, 0, 0, yaw]) @ mounting
        then = Solids(solids.centre + solids.velocity * (time - 0.05), solids.axes, solids.taper, solids.velocity)
        short, beyond = (
            pose.apply((pattern.directions[:, :, column] * (ranges[:, column] * share)).T) for share in (0.99, 1.0001)
        )
        assert not sight_blocked(pose.translation, short, then).any()
        assert (sight_blocked(pose.translation, beyond, then).any(axis=1) | (np.abs(beyond[:, 2] - 1.5) > 1.5)).all()

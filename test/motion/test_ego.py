import math

import numpy as np
import pytest

from social_metrics.core.odometry import Odometry
from social_metrics.core.settings.robot import RobotSettings
from social_metrics.motion.ego import Ego, NoOdometry


def on_circle(t):
    """2 m/s on a radius of 2 m."""
    return Odometry(t, 2 * math.sin(t), 2 - 2 * math.cos(t), math.remainder(t, math.tau), 2.0, 0.0, 1.0)


def fed(readings, **settings):
    ego = Ego(RobotSettings(**settings))
    return ego, [ego.add(reading) for reading in readings]


@pytest.mark.parametrize("source", ["pose", "twist"])
@pytest.mark.parametrize("t", [3.141, 3.15, 4.2])
def test_follows_a_circle_across_the_wrap_of_yaw_and_beyond_the_last_reading(source, t):
    ego, jumps = fed(map(on_circle, np.arange(201) / 50), pose_source=source)
    state, true = ego.at(t), on_circle(t)
    assert not any(jumps)
    assert not ego.findings()
    assert state.position == pytest.approx((true.x, true.y), abs=1e-3)
    assert state.yaw == pytest.approx(true.yaw)
    assert state.velocity == pytest.approx((2 * math.cos(t), 2 * math.sin(t)))


def test_refuses_stamps_beyond_its_reach_and_forgets_the_distant_past():
    ego, _ = fed(map(on_circle, np.arange(1501) / 50))
    assert [ego.covers(t) for t in (10, 26, 30.2, 30.3)] == [False, True, True, False]
    with pytest.raises(NoOdometry, match=r"\+0.30 s"):
        ego.at(30.3)
    with pytest.raises(NoOdometry, match="no odometry"):
        Ego(RobotSettings()).at(0)


@pytest.mark.parametrize(
    ("following", "is_jump"),
    [
        (Odometry(10.02, 1, 0, 0, 0, 0, 0), True),
        (Odometry(10.02, 0, 0, 1, 0, 0, 0), True),
        (Odometry(5, 0, 0, 0, 0, 0, 0), True),
        (Odometry(20, 0, 0, 0, 0, 0, 0), True),
        (Odometry(10.02, 0, 0, 0, 0, 0, 0, "map"), True),
        (Odometry(10, 0, 0, 0, 0, 0, 0), False),
        (Odometry(9.95, 0, 0, 0, 0, 0, 0), False),
        (Odometry(10.5, 1.4, 0, 0, 2.8, 0, 0), False),
    ],
)
def test_tells_jumps_from_late_repeated_and_missing_readings(following, is_jump):
    assert fed([Odometry(10, 0, 0, 0, 0, 0, 0), following])[1] == [False, is_jump]


def test_takes_the_velocity_from_the_pose_if_the_twist_is_left_empty():
    ego, _ = fed(Odometry(t, 0, t, math.pi / 2, 0, 0, 0) for t in np.arange(20) / 10)
    assert ego.at(1.5).velocity == pytest.approx((0, 1))
    assert not ego.findings()

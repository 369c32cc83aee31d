import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from social_metrics.core.frames import Transform
from social_metrics.core.settings import Settings
from social_metrics.safety.guard.approach import Approach
from social_metrics.safety.guard.footprint import Footprint
from social_metrics.safety.guard.kinematics import DeadReckoning, Twist
from social_metrics.safety.guard.scan import ScanReader
from testbed.guard_rig import BEAMS, STEP, ranges_with, scan_of

SCOUT = Footprint(0.612, 0.58)
ANGLES = np.arange(BEAMS) * STEP


def contact(point, twist, margin=0.0):
    return SCOUT.contact_times(np.array([point], complex), [Twist(*twist)], margin)[0, 0]


def read(scan, pose=(0,) * 6, **guard):
    return ScanReader(Settings().changed({"guard": guard}).guard, SCOUT).read(scan, Transform.from_pose(pose))


def test_contact_times_match_closed_forms():
    assert contact(2 + 0.1j, (2, 0, 0), 0.05) == pytest.approx((2 - 0.356) / 2)
    assert contact(-1j, (0, -0.5, 0)) == pytest.approx(0.71 / 0.5)
    assert contact(0.38j, (0, 0, 1)) == pytest.approx(math.acos(0.29 / 0.38))
    assert contact(0.43j, (0, 0, 1)) == math.inf
    assert contact(2 + 0.35j, (2, 0, 0), 0.05) == math.inf
    assert contact(-2, (2, 0, 0)) > 1e3


@given(st.floats(-3, 3), st.floats(-3, 3), st.floats(-2, 2))
def test_contact_times_match_a_footprint_moved_in_small_steps(vx, vy, yaw_rate):
    twist, times = Twist(vx, vy, yaw_rate), np.linspace(0, 2, 2001)
    points = np.random.default_rng(0).uniform(-2, 2, (200, 2)) @ np.array([1, 1j])
    points = points[SCOUT.gaps(points) > 0.06]
    positions, headings = np.array([twist.after(t) for t in times]).T[:, :, None]
    gaps = SCOUT.gaps((points - positions) / headings) - 0.05
    exact = SCOUT.contact_times(points, [twist], 0.05)[0]
    is_hit = gaps.min(axis=0) < -0.005
    assert exact[is_hit] == pytest.approx(times[(gaps < 0).argmax(axis=0)][is_hit], abs=0.002)
    assert (exact[gaps.min(axis=0) > 0.005] > 2).all()


@pytest.mark.parametrize("point", [0.33, 0.2 + 0.1j])
def test_a_point_within_the_margin_or_the_footprint_bars_only_the_way_toward_it(point):
    assert contact(point, (0.2, 0, 0), 0.05) == 0
    assert contact(point, (-0.2, 0, 0), 0.05) > 1e3


def test_the_outline_of_a_straight_sweep_is_a_longer_rectangle():
    corners = np.array(SCOUT.outline([(Twist(2, 0, 0), 1.0)], 0.05))
    assert sorted(corners.real) == pytest.approx([-0.356, -0.356, 2.356, 2.356])
    assert np.abs(corners.imag) == pytest.approx(0.34)


def test_dead_reckoning_turns_sideways_speed_by_the_heading():
    reckoning = DeadReckoning()
    reckoning.add(0.0, Twist(0, 0, math.pi / 2))
    reckoning.add(1.0, Twist(0, 0, math.pi / 2))
    reckoning.add(1.0, Twist(0, 1, 0))
    assert reckoning.pose_at(2.0) == pytest.approx((-1, 1j))


@pytest.mark.parametrize(("way", "pose"), [(Twist(1, 0, 0), (1, 1)), (Twist(0, 0, math.pi / 2), (0, 1j))])
def test_dead_reckoning_does_not_lag_behind_a_steady_acceleration(way, pose):
    reckoning = DeadReckoning()
    for t in np.linspace(0, 1.5, 16):
        reckoning.add(t, way.scaled(2 * t))
    assert reckoning.pose_at(1.0) == pytest.approx(pose)


@given(st.floats(0.05, 1), st.floats(0, 1.5))
def test_the_safe_speed_is_the_one_that_needs_the_free_length(share, present):
    approach = Approach(Twist(2.8, 0, 0), 2.8, present, 1.6 / 2.8, 2.8 / 2.5, 0.2, 0.1)
    assert approach.safe_speed(approach.length_needed(share)) == pytest.approx(2.8 * share)


def test_the_slowing_field_is_the_stopping_distance_and_the_walkers_way():
    approach = Approach(Twist(2.8, 0, 0), 2.8, 1.0, 1.6 / 2.8, 2.8 / 2.5, 0.2, 0.1)
    assert 2.8 * approach.length_needed() == pytest.approx(2.8 * 0.2 + 2.8**2 / 5 + 1.6 * (0.3 + 2.8 / 2.5))


@pytest.mark.parametrize(
    ("first", "sign", "roll"),
    [(-math.pi, 1, 0), (math.pi, -1, 0), (-math.pi, -1, 0), (0, 1, 0), (-math.pi, 1, math.pi)],
)
def test_a_leg_is_at_front_left_however_the_beams_are_ordered_or_the_scanner_hangs(first, sign, roll):
    ranges = ranges_with(1 + 0.5j, angles=(first + sign * ANGLES) * math.cos(roll))
    view = read(scan_of(ranges, angle_min=first, step=sign * STEP), pose=(0, 0, 0, roll, 0, 0))
    assert view.points[view.distances < 2].mean() == pytest.approx(1 + 0.5j, abs=0.06)


@pytest.mark.parametrize("first", [-math.pi, 0.0])
def test_a_mask_across_the_wrap_around_hides_exactly_the_rear(first):
    view = read(scan_of(np.full(BEAMS, 2.0), angle_min=first + STEP / 2), masked_degrees=[170, -170])
    assert len(view.points) == BEAMS - 40
    assert np.degrees(np.abs(np.angle(view.points))).max() == pytest.approx(169.75)
    assert np.degrees(view.gaps.widths) == pytest.approx([20])
    assert view.gaps.hides(np.array([-1, -1 + 0.2j]), 0).tolist() == [True, False]


def test_a_leg_across_the_scans_seam_or_with_a_failed_beam_is_kept_and_a_spike_is_not():
    ranges = np.full(BEAMS, 4.0)
    ranges[[0, -1, 100, 101, 102, 300]] = 1, 1, 1, np.nan, 1, 1
    assert np.count_nonzero(read(scan_of(ranges)).distances < 2) == 4


def test_a_wall_at_a_glancing_angle_is_kept():
    view = read(scan_of(ranges_with(walls=[(0.4j, 6 + 0.4j)])))
    assert np.count_nonzero((view.points.real > 3) & (np.abs(view.points - 4.5) < 1.6)) >= 6

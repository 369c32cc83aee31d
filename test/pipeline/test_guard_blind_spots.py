"""Scans that hide something from the guard, and sparse ones that only seem to."""

import dataclasses
import math

import numpy as np
import pytest

from social_metrics.pipeline.guard import GuardStage
from social_metrics.safety.guard.scan import Scan
from testbed.guard_rig import BEAMS, CALIBRATED, STEP, Rig, ranges_with, scan_of, seeing, under_way
from testbed.guard_world import Base, Run, Walker, World, room

CLEAR, OBSTACLE, UNSEEN = ("clear", ""), ("stop", "obstacle"), ("slow", "unseen_sector")
FAST = (2.8, 0, 0)
OUT_OF_RANGE = [(1e3, 1e3 + 1j)]


def without_noise(walls=OUT_OF_RANGE, posts=(), x=lambda t: 0.0):
    directions = np.exp(1j * (np.arange(BEAMS) * STEP - math.pi))
    return lambda t: scan_of(World(walls, list(posts)).cast(complex(x(t)), directions, 0), t)


@pytest.mark.parametrize("last_seen", [0.2, 0.4], ids=["standing leg", "swinging leg"])
@pytest.mark.parametrize("no_return", [np.inf, 0.0])
@pytest.mark.slow
def test_a_leg_that_comes_too_near_to_measure_is_remembered_until_the_beams_get_through(no_return, last_seen):
    def leg_at(gap):
        def make(t):
            ranges = ranges_with(gap + 0.055)
            return scan_of(np.where(ranges < 0.15, no_return, ranges), t, range_min=0.15)

        return make

    rig = Rig(CALIBRATED | {"mountings.scanner": [0.3, 0, 0.2, 0, 0, 0]})
    rig.run(1.5, FAST, leg_at(last_seen))
    assert {each.state for each in rig.run(3, FAST, leg_at(0.05))} == {"stop"}
    assert "dead zone" in [finding.name for finding in rig.stage.findings()]
    assert rig.after(3, FAST, leg_at(50)) == CLEAR


def test_a_few_failed_beams_on_a_wall_nearby_are_no_leg_that_came_too_near():
    wall = [(-3 + 0.38j, 3 + 0.38j)]
    rig, command = Rig({"mountings.scanner": [0.3, 0, 0.2, 0, 0, 0]}), (0.2, 0, 0)
    assert rig.after(2, command, seeing(walls=wall, range_min=0.2)) == CLEAR
    assert rig.after(0.3, command, seeing(walls=wall, range_min=0.2, beams=(slice(516, 520), np.nan))) == CLEAR


def test_a_run_of_minus_infinity_counts_across_the_ends_of_a_full_circle():
    scan = seeing(beams=(np.arange(-2, 2), -np.inf), angle_min=0.0)
    assert under_way().after(0.1, scan=scan) == ("stop", "too_close")


def test_a_walker_in_a_narrow_mask_straight_ahead_meets_a_robot_at_rest():
    base, walker = Base(), Walker(8 + 0j, -1.6 + 0j)
    guard = GuardStage(base.calibrated(masked_degrees=[-4.8, 4.8]))
    run = Run(World(room(-2, 40, -1.6, 1.6), walkers=[walker]), guard, base).drive(FAST, 5)
    assert run.speeds[np.flatnonzero(run.clearances() <= 0)[0]] == 0


def test_failed_beams_ahead_are_unseen_unless_a_hall_runs_out_of_range_there():
    assert Rig(CALIBRATED).after(3, FAST, seeing(beams=(slice(317, 404), np.nan))) == UNSEEN
    hall = [(-9 + side, 30 + side) for side in (1.6j, -1.6j)]
    assert Rig(CALIBRATED).after(3, FAST, seeing(walls=hall, beams=(slice(342, 378), 0))) == CLEAR


def test_a_scanner_whose_beams_mostly_fail_does_not_hit_a_leg():
    base, random = Base(), np.random.default_rng(0)

    def lose_beams(_, reading):
        if not isinstance(reading, Scan):
            return reading
        return dataclasses.replace(reading, ranges=np.where(random.random(BEAMS) < 0.9, np.nan, reading.ranges))

    run = Run(World(room(-2, 40, -1.6, 1.6), [(3 + 0j, 0.055)]), GuardStage(base.calibrated()), base)
    run.tamper = lose_beams
    assert max(run.drive(FAST, 6).speeds) < 1
    assert run.clearances().min() > 0


def test_what_lies_ahead_within_the_footprint_from_the_start_is_not_taken_for_the_robot():
    assert Rig().after(2, scan=seeing(beams=(slice(350, 371), 0.28))) == OBSTACLE


def test_a_hall_without_noise_is_frozen_when_its_ends_stop_moving():
    scan = without_noise(room(-5, 9, -1.6, 1.6), x=lambda t: 0.9 * min(t - 1000, 2))
    assert Rig().after(3, (0.9, 0, 0), scan, (0.9, 0, 0)) == ("stop", "scan_frozen")


def test_two_scans_that_alternate_are_frozen():
    two = ranges_with(), ranges_with()
    assert under_way().after(0.6, scan=lambda t: scan_of(two[round(10 * t) % 2], t)) == ("stop", "scan_frozen")


def test_still_legs_on_open_ground_without_noise_are_not_frozen():
    legs = [(x + 1j * y, 0.06) for x in (1, 1.2) for y in (1, -1)]
    assert Rig().after(2, scan=without_noise(posts=legs)) == CLEAR


@pytest.mark.parametrize(("rest", "expected"), [([(5j, 0.1)], CLEAR), ([], UNSEEN)])
def test_one_thing_that_leaves_open_ground_does_not_blind_it(rest, expected):
    rig = Rig()
    rig.run(1, scan=without_noise(posts=rest))
    assert rig.after(1, scan=without_noise([(0.5 - 0.5j, 0.5 + 0.5j)], rest)) == OBSTACLE
    assert rig.after(2, scan=without_noise(posts=rest)) == expected


@pytest.mark.parametrize("meanwhile", [None, (0, 0, 0)])
def test_the_ramp_after_a_stop_waits_for_the_robot_to_set_off(meanwhile):
    rig = under_way(CALIBRATED)
    rig.run(0.5, scan=seeing(0.45))
    rig.run(3, meanwhile)
    assert rig.run(0.2, FAST)[-1].command.vx == pytest.approx(0.3, abs=0.04)


def test_stamps_that_are_ahead_do_not_hide_a_growing_delay():
    rig = Rig()
    assert rig.after(3, scan=lambda t: seeing()(t + 0.45)) == CLEAR
    assert rig.after(3, scan=lambda t: seeing()(t + 0.45 - min(0.7, 0.6 * (t - 1003)))) == ("stop", "scan_stale")


def thinned(keep_one_in, filler):
    """For `Run.tamper`: a scan with more bins than beams, as pointcloud_to_laserscan makes with a fine increment."""

    def tamper(_, reading):
        if not isinstance(reading, Scan):
            return reading
        ranges = np.full(len(reading.ranges) * keep_one_in, filler, np.float32)
        ranges[::keep_one_in] = reading.ranges
        steps = {name: getattr(reading, name) / keep_one_in for name in ("angle_increment", "time_increment")}
        return dataclasses.replace(reading, ranges=ranges, **steps)

    return tamper


@pytest.mark.parametrize(("keep_one_in", "filler"), [(3, np.inf), (3, np.nan), (8, np.inf)])
@pytest.mark.slow
def test_empty_bins_between_the_beams_do_not_turn_a_leg_into_strays(keep_one_in, filler):
    base = Base()
    run = Run(World(room(-2, 9, -1.6, 1.6), [(4 + 0j, 0.055)]), GuardStage(base.calibrated()), base)
    run.tamper = thinned(keep_one_in, filler)
    assert max(run.drive(FAST, 6).speeds) > 1
    assert run.clearances().min() > 0.1


def test_beams_so_far_apart_that_a_person_fits_between_them_limit_the_speed():
    last = Rig(CALIBRATED).run(3, FAST, lambda t: scan_of(ranges_with()[::10], t, step=10 * STEP))[-1]
    assert last.reason == "scan_range"
    assert last.command.vx < 1.5


@pytest.mark.parametrize("filler", [20.0, 5.0])
def test_a_real_scanner_that_falls_back_on_one_value_is_frozen(filler):
    moving = (0.5, 0, 0)
    rig = under_way(measured=moving)
    assert rig.after(0.46, scan=seeing(beams=(slice(None), filler)), measured=moving) == ("stop", "scan_frozen")


def test_a_leaking_cover_that_falls_in_the_middle_of_a_sweep_blinds_it():
    rig = under_way()
    rig.run(0.1, scan=seeing(beams=(slice(200, None), np.inf)))
    assert rig.after(1, scan=seeing(beams=(slice(10, None), np.inf))) == ("stop", "scan_blind")


@pytest.mark.parametrize(("command", "state"), [((-0.001, 0, 2), "stop"), ((-0.3, 0, 0.2), "clear")])
def test_a_spin_is_no_way_of_backing_off_from_what_is_too_close(command, state):
    assert under_way().after(2, command, seeing(beams=(slice(340, 380), -np.inf)))[0] == state


@pytest.mark.parametrize("x", [2, 20])
def test_a_scanner_that_is_said_to_be_far_off_the_robot_counts_as_not_mounted(x):
    rig = Rig({"mountings.scanner": [x, 0, 0.2, 0, 0, 0]})
    assert rig.after(2, scan=seeing(0.3)) == ("stop", "no_mounting")

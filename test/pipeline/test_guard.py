import dataclasses
import math

import numpy as np
import pytest

from social_metrics.core.frames import Link, Transform
from social_metrics.core.health import Level
from social_metrics.core.settings import Settings
from social_metrics.core.settings.declaration import SettingError
from social_metrics.safety.guard.base_status import BaseStatus
from social_metrics.safety.guard.decision import CYCLE
from testbed.guard_rig import BEAMS, CALIBRATED, STEP, Rig, ranges_with, scan_of, seeing, under_way

CLEAR, OBSTACLE = ("clear", ""), ("stop", "obstacle")
AHEAD = BEAMS // 2
FAST = (2.8, 0, 0)


def texts(rig, level):
    return " ".join(finding.text for finding in rig.stage.findings() if finding.level == level)


def test_it_starts_closed_and_without_a_command_is_idle():
    decisions = Rig().run(1, command=None)
    assert (decisions[0].state, decisions[0].reason, decisions[0].locks) == ("stop", "starting", True)
    last = decisions[-1]
    assert (last.state, last.command, last.is_fault, last.locks) == ("idle", (0, 0, 0), False, False)


def test_a_command_is_not_repeated_for_long():
    assert [each.state for each in under_way().run(0.34, command=None)[::16]] == ["clear", "idle"]


def test_a_stop_sends_zeros_from_the_scan_that_demands_it_on():
    decisions = under_way(CALIBRATED, FAST, FAST).run(1, FAST, seeing(1.5), FAST)
    assert {(each.state, each.command, each.locks) for each in decisions} == {("stop", (0, 0, 0), False)}


@pytest.mark.parametrize(
    ("twist", "post"),
    [((0, 0, 1), 0.435j), ((0, 0, -1), 0.435j), ((0, 1, 0), 0.7j), ((-1, 0, 0), -0.7), ((0.6, 0, 1.2), 0.6 + 0.45j)],
)
@pytest.mark.parametrize("source", ["commanded", "measured"])
def test_the_field_follows_turning_strafing_and_reversing(twist, post, source):
    inputs = {"command": twist} if source == "commanded" else {"command": None, "measured": twist}
    rig = Rig()
    assert rig.after(2, **inputs)[0] != "stop"
    assert rig.after(0.2, scan=seeing(post), **inputs) == OBSTACLE


def test_it_slows_before_it_stops_and_keeps_the_path():
    decision = under_way(CALIBRATED, FAST).run(0.1, (2.8, 0, 0.02), seeing(4.0))[-1]
    assert (decision.state, decision.reason) == ("slow", "obstacle_ahead")
    assert 1.5 < decision.command.vx < 2.5
    assert decision.command.yaw_rate / decision.command.vx == pytest.approx(0.02 / 2.8)


def test_one_stray_beam_does_not_stop_it_and_one_leg_does():
    speck, moving = seeing(beams=(AHEAD, 0.45)), (0.5, 0, 0)
    assert {each.state for each in under_way(measured=moving).run(1, scan=speck, measured=moving)} == {"clear"}
    assert under_way().after(0.02, scan=seeing(0.5)) == OBSTACLE


def test_a_thin_thing_that_stays_in_place_slows_it():
    assert under_way().after(0.7, scan=seeing(beams=(AHEAD, 0.9))) == ("slow", "obstacle_ahead")


def test_a_far_leg_that_only_one_beam_of_a_coarse_scanner_meets_slows_it():
    def coarse(t):
        return scan_of(ranges_with(4.0)[::4], t, step=4 * STEP)

    assert under_way(CALIBRATED, FAST).after(0.1, FAST, coarse) == ("slow", "obstacle_ahead")


def test_release_waits_for_a_clear_interval_and_ramps_up():
    rig, command = under_way(CALIBRATED, (2, 0, 0)), (2, 0, 0)
    for scan in (seeing(0.5), seeing(), seeing(0.5), seeing(), seeing(0.5)):
        assert {each.state for each in rig.run(0.1, command, scan)} == {"stop"}
    speeds = np.array([each.command.vx for each in rig.run(2.5, command)])
    assert 0.02 * np.argmax(speeds > 0) == pytest.approx(0.5, abs=0.03)
    assert np.diff(speeds).max() == pytest.approx(1.5 * 0.02)
    assert speeds[-1] == 2


def test_a_command_from_before_the_stop_is_not_replayed():
    rig = under_way({"guard.command_timeout": 2})
    rig.run(0.1, None)
    rig.run(0.1, None, seeing(0.5))
    assert {each.command for each in rig.run(1, None)} == {(0, 0, 0)}


def test_the_robot_may_creep_away_from_what_stopped_it():
    rig, touching = under_way(), seeing(0.39)
    assert rig.after(1, scan=touching) == OBSTACLE
    assert rig.run(1.5, (-1, 0, 0), touching)[-1].command == pytest.approx((-0.3, 0, 0))


def test_zeros_among_the_beams_do_not_stop_it_but_all_zeros_and_minus_infinity_do():
    assert under_way().after(1, scan=seeing(beams=(slice(None, None, 10), 0), range_min=0)) == CLEAR
    assert under_way().after(0.02, scan=seeing(beams=(slice(None), 0), range_min=0)) == ("stop", "scan_blind")
    rig, too_close = under_way(), seeing(beams=(slice(AHEAD, AHEAD + 4), -np.inf), range_min=0)
    assert rig.after(0.02, scan=too_close) == ("stop", "too_close")
    assert rig.run(1.5, (-1, 0, 0), too_close)[-1].command == pytest.approx((-0.3, 0, 0))


def test_a_few_beams_of_minus_infinity_among_failed_ones_are_an_error_code():
    codes = (slice(AHEAD, AHEAD + 7), [0, 0.01, -np.inf, -np.inf, -np.inf, -np.inf, 0.01])
    assert under_way().after(0.1, scan=seeing(beams=codes)) == CLEAR


def test_open_space_with_one_thing_in_range_is_not_blind():
    assert Rig().after(2, scan=seeing(3j, range_max=5.6)) == CLEAR


def test_the_robots_own_body_is_ignored_but_what_enters_the_footprint_later_is_not():
    mast = (slice(100, 110), 0.15)
    rig = Rig()
    assert rig.after(2, scan=seeing(beams=mast)) == CLEAR
    assert "masked_degrees" in texts(rig, Level.WARN)
    assert rig.after(0.1, scan=seeing(0.2 + 0.2j, beams=mast)) == OBSTACLE
    assert rig.after(1, (-0.2, -0.25, 0), seeing(beams=mast)) == ("stop", "too_close")


@pytest.mark.parametrize(
    ("changes", "scan"),
    [
        ({}, lambda t: scan_of(ranges_with()[90:-90], t, angle_min=-0.75 * math.pi)),
        ({"guard.masked_degrees": [170, -170]}, seeing()),
        ({}, seeing(beams=(np.arange(-60, 60), np.nan))),
    ],
    ids=["outside the view", "masked", "unanswered"],
)
def test_it_only_creeps_into_a_sector_that_it_cannot_see(changes, scan):
    rig = Rig(changes)
    assert rig.after(2, (1, 0, 0), scan) == CLEAR
    last = rig.run(0.1, (-1, 0, 0), scan)[-1]
    assert (last.reason, last.command) == ("unseen_sector", pytest.approx((-0.3, 0, 0)))


def test_a_short_range_limits_the_speed():
    assert Rig(CALIBRATED).after(3, FAST, seeing(2j, range_max=4)) == ("slow", "scan_range")


@pytest.mark.parametrize(
    ("changes", "inputs", "reason"),
    [
        ({}, {"scan": lambda t: None}, "no_scan"),
        ({}, {"measured": None}, "no_odometry"),
        ({"mountings.scanner": []}, {}, "no_mounting"),
        ({"mountings.scanner": [0, 0, 0, 0, 1.57, 0]}, {}, "no_mounting"),
        ({}, {"scan": lambda t: scan_of(ranges_with(), t - 1)}, "scan_stale"),
        ({}, {"scan": lambda t, same=ranges_with(): scan_of(same, t)}, "scan_frozen"),  # noqa: B008
    ],
)
def test_an_input_that_was_never_sound_keeps_it_closed(changes, inputs, reason):
    decisions = Rig(changes).run(2, **inputs)
    assert {each.state for each in decisions} == {"stop"}
    assert (decisions[-1].reason, decisions[-1].locks) == (reason, True)


def test_a_scan_is_stale_within_350_ms_and_the_guard_recovers():
    rig = under_way()
    assert rig.after(0.26, scan=lambda t: None) == ("stop", "scan_stale")  # the last came 0.1 s before
    assert rig.after(1.5) == CLEAR


@pytest.mark.parametrize(
    ("silence", "timeout", "outcome"),
    [
        ({"scan": lambda t: None}, 0.32, ("stop", "scan_stale")),
        ({"measured": None}, 0.32, ("stop", "odometry_stale")),
        ({"command": None}, 0.3, ("idle", "no_command")),
    ],
)
def test_each_default_time_out_acts_within_a_cycle_and_not_before(silence, timeout, outcome):
    rig = under_way()
    rig.run(CYCLE)  # in which every input comes
    *before, _, after = rig.run(timeout + CYCLE, **silence)
    assert {(each.state, each.reason) for each in before} == {CLEAR}
    assert (after.state, after.reason, after.command) == (*outcome, (0, 0, 0))


def test_a_mounting_that_comes_late_opens_it():
    rig = Rig({"mountings.scanner": []})
    rig.run(2)
    rig.stage.on_links([Link("base_link", "laser", Transform.identity())])
    assert rig.after(1.5) == CLEAR


def test_a_scanner_without_noise_may_repeat_itself_in_a_plain_corridor():
    ranges = 1.6 / np.abs(np.sin(np.arange(BEAMS) * STEP)).clip(1e-9)
    assert Rig().after(2, scan=lambda t: scan_of(ranges, t), measured=(0.5, 0, 0)) == CLEAR


@pytest.mark.parametrize("offset", [130, -1e3 + 21])
def test_a_scanner_with_a_clock_of_its_own_draws_a_warning(offset):
    rig = Rig()
    assert rig.after(2, scan=lambda t: scan_of(ranges_with(), t + offset)) == CLEAR
    assert "stamp in ROS time" in texts(rig, Level.WARN)


@pytest.mark.parametrize("jump", [-0.2, 5, 1e6])
def test_a_jump_of_the_stamps_stops_it_once(jump):
    rig = under_way()
    decisions = rig.run(2, scan=lambda t: dataclasses.replace(seeing()(t), t=t + jump))
    assert (decisions[0].reason, decisions[-1].state) == ("time_jump", "clear")


@pytest.mark.parametrize("delay", [2, 30])
def test_scans_whose_stamps_fall_behind_stay_stale(delay):
    decisions = under_way().run(3, scan=lambda t: dataclasses.replace(seeing()(t), t=t - delay))
    assert {each.state for each in decisions} == {"stop"}
    assert decisions[-1].reason == "scan_stale"


@pytest.mark.parametrize(("behind", "step"), [(-0.6, 0.6), (-5, 5), (500, 1.7e9)])
def test_setting_the_computers_clock_stops_it_once_if_the_scanner_keeps_its_own(behind, step):
    rig = Rig()

    def run(clock_step):
        # The rig's own scans would come with the watchdog's time as the clock.
        return rig.run(3, scan=lambda t: rig.stage.on_scan(seeing()(t - behind), t, t + clock_step))

    assert run(0)[-1].state == "clear"
    decisions = run(step)
    assert (decisions[0].reason, decisions[-1].state) == ("time_jump", "clear")


def test_a_cover_that_leaks_a_few_returns_blinds_it():
    assert under_way().after(1, scan=seeing(beams=(slice(10, None), np.inf))) == ("stop", "scan_blind")


def test_a_scanner_without_noise_is_frozen_if_its_view_stops_changing_while_the_robot_moves():
    rig, moving = Rig(), (0.5, 0, 0)
    assert rig.after(2, scan=lambda t: scan_of(np.full(BEAMS, 1009 - t), t), measured=moving) == CLEAR
    assert rig.after(1, scan=lambda t: scan_of(np.full(BEAMS, 7), t), measured=moving) == ("stop", "scan_frozen")


@pytest.mark.parametrize(("jump", "reason"), [(-100, "time_jump"), (0.25, "guard_stalled")])
def test_a_jump_of_its_own_clock_stops_it(jump, reason):
    rig = under_way()
    assert [rig.stage.step(rig.t + jump + 0.02 * cycle).reason for cycle in range(60)][::59] == [
        reason,
        "no_scan" if jump < 0 else "scan_stale",
    ]


@pytest.mark.parametrize("bad", [math.nan, math.inf, -1e300])
def test_one_bad_command_stops_it_without_locking_good_ones_out(bad):
    rig = under_way()
    rig.stage.on_command((0.5, 0, bad), rig.t)
    decision = rig.run(0.02)[0]
    assert (decision.reason, decision.command, decision.locks) == ("bad_command", (0, 0, 0), False)
    assert rig.after(1.5) == CLEAR


def test_the_cautious_cap_applies_until_braking_is_calibrated_and_then_rises_by_a_step():
    rig = Rig()
    last = rig.run(2, FAST)[-1]
    assert (last.state, last.reason, last.command) == ("slow", "speed_cap", pytest.approx((1, 0, 0)))
    assert "not calibrated" in texts(rig, Level.WARN)
    rig = Rig({"guard.calibrated_speed": 1.0})
    assert rig.run(2, FAST)[-1].command == pytest.approx((1.5, 0, 0))
    assert rig.run(0.1, (0, 2.8, 0))[-1].command == pytest.approx((0, 1, 0))


def test_the_latch_holds_until_a_reset_that_is_refused_while_the_cause_lasts():
    rig = under_way({"guard.latch": True})
    assert rig.run(0.1, scan=seeing(0.5))[-1].locks
    assert not rig.stage.reset()[0]
    assert rig.after(3) == ("stop", "latched")
    assert rig.stage.reset()[0]
    assert rig.after(0.02) == ("slow", "ramp")


def test_a_stop_between_the_first_reset_and_the_first_motion_is_latched_too():
    rig = Rig({"guard.latch": True}, starts_latched=True)
    rig.run(0.2)
    assert rig.stage.reset()[0]
    rig.run(0.2, scan=seeing(0.5))
    assert rig.after(2) == ("stop", "latched")


def test_it_says_loudly_when_the_remote_control_overrides_it_and_ramps_up_afterwards():
    rig = under_way()
    rig.stage.on_base_status(BaseStatus(control_mode=3, vehicle_state=0), rig.t)
    assert "NOT PROTECTING" in texts(rig, Level.ERROR)
    rig.stage.on_base_status(BaseStatus(control_mode=1, vehicle_state=0), rig.t)
    assert rig.after(0.04) == ("slow", "ramp")
    assert rig.stage.is_protecting


@pytest.mark.parametrize("changes", [{"masked_degrees": [170]}, {"margin": 0.3}, {"deceleration": 0}])
def test_settings_that_make_no_sense_are_refused(changes):
    with pytest.raises(SettingError):
        Settings().changed({"guard": changes})

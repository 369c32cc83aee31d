import csv
import math
import shutil

import numpy as np
import pytest

from social_metrics.cli.main import main
from social_metrics.core.odometry import Odometry
from social_metrics.io.bags import Bag
from social_metrics.io.events import Stop, recorded_stops
from social_metrics.wire.guard import BASE_STATUS, BOOL, GUARD_STATE, TWIST
from social_metrics.wire.odometry import ODOMETRY, encode_odometry, twist_fields
from social_metrics.wire.scan import SCAN
from testbed.guard_bags import START, write_bag
from testbed.guard_rig import ranges_with, scan_fields
from testbed.recordings import recording


def inputs(scan=lambda t: ranges_with(), speed=lambda t: 0.5, stamp=lambda t: t, topics=("/scan", "/odom", "/cmd_vel")):
    """Five seconds of a robot that moves at 0.4 m/s. `scan` and `speed` may give None for silence."""
    for step in range(51):
        t = step / 10
        messages = [("/odom", ODOMETRY, encode_odometry(Odometry(START + stamp(t), 0.4 * t, 0, 0, 0.4, 0, 0)))]
        if (ranges := scan(t)) is not None:
            messages.append(("/scan", SCAN, scan_fields(ranges, START + stamp(t))))
        if speed(t) is not None:
            messages.append(("/cmd_vel", TWIST, twist_fields(speed(t), 0, 0)))
        yield from ((START + t, *message) for message in messages if message[0] in topics)


def decide(bag, tmp_path, *options):
    assert main(["guard", str(bag), "-o", str(tmp_path / "decisions.csv"), *options]) == 0
    with (tmp_path / "decisions.csv").open() as table:
        return list(csv.DictReader(table))


def at(rows, *times):
    return [f"{rows[round(50 * t)]['state']} {rows[round(50 * t)]['reason']}".strip() for t in times]


def test_a_row_for_each_cycle_in_bag_time(tmp_path, capsys):
    messages = inputs(
        lambda t: ranges_with(0.55 - 0.4 * (t - 2)) if 2 <= t < 2.5 else ranges_with(), lambda t: 0.5 if t < 4 else None
    )
    rows = decide(write_bag(tmp_path / "bag", messages), tmp_path)
    assert list(rows[0]) == ["t", "state", "reason"]
    assert np.array([float(row["t"]) for row in rows]) - START == pytest.approx(np.arange(251) / 50, abs=1e-5)
    assert at(rows, 0, 1.98, 2.02, 3.1, 3.8, 4.5) == [
        "stop starting",
        "clear",
        "stop obstacle",
        "slow ramp",
        "clear",
        "idle no_command",
    ]
    assert "obstacle stops: 1, 500.0 per km" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"topics": ("/scan", "/odom")}, "clear"),
        ({"stamp": lambda t: t - 3}, "clear"),
        ({"stamp": lambda t: t - 5 * (t > 1)}, "clear"),
        ({"speed": lambda t: 2.8}, "slow speed_cap"),
        ({"speed": lambda t: math.nan}, "stop bad_command"),
        ({"topics": ("/odom", "/cmd_vel")}, "stop no_scan"),
        ({"topics": ("/scan",)}, "stop no_odometry"),
        ({"scan": lambda t: ranges_with() if t < 2 else None}, "stop scan_stale"),
        ({"scan": lambda t: ranges_with() if t < 2 else []}, "stop scan_malformed"),
        ({"stamp": lambda t: t - 5 * (t > 3.8)}, "stop time_jump"),
    ],
)
def test_each_condition_has_its_reason(tmp_path, changes, expected):
    assert at(decide(write_bag(tmp_path / "bag", inputs(**changes)), tmp_path), 4) == [expected]


def test_a_missing_mounting_is_named_with_its_remedy(tmp_path, capsys):
    assert at(decide(write_bag(tmp_path / "bag", inputs(), has_mounting=False), tmp_path), 4) == ["stop no_mounting"]
    assert "set mountings.scanner" in capsys.readouterr().err


def test_a_recording_of_the_guard_is_replayed_from_its_input(tmp_path, capsys):
    requests = [
        (t, "/social/cmd_vel_in", kind, fields) for t, _, kind, fields in inputs(speed=lambda t: 2, topics="/cmd_vel")
    ]
    remote = (START + 1, "/scout_status", BASE_STATUS, {"control_mode": 3})
    assert at(decide(write_bag(tmp_path / "bag", [*inputs(), *requests, remote]), tmp_path), 4) == ["slow speed_cap"]
    assert "NOT PROTECTING" in capsys.readouterr().err


def test_two_scan_topics_are_listed_and_a_bag_without_inputs_is_refused(tmp_path, capsys):
    two = write_bag(tmp_path / "two", [*inputs(), (START, "/rear", SCAN, scan_fields(ranges_with(), START))])
    assert main(["guard", str(two), "-o", str(tmp_path / "out.csv")]) == 1
    assert "--scan-topic" in capsys.readouterr().err
    assert (
        main(["guard", str(write_bag(tmp_path / "none", [(START, "/b", BOOL, {})])), "-o", str(tmp_path / "out.csv")])
        == 1
    )
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.slow
def test_real_scans_cause_no_fault(tmp_path):
    bag = shutil.copytree(recording("rosbag2_robot", "macfirst_floor_take_2"), tmp_path / "bag")
    stops = [row["reason"] for row in decide(bag, tmp_path) if row["state"] == "stop"]
    assert set(stops) <= {"starting", "obstacle"}
    assert len(stops) < 200


@pytest.mark.slow
def test_real_scans_with_error_codes_and_the_vehicle_in_view_are_not_blind(tmp_path):
    (tmp_path / "robot.yaml").write_text("mountings: {scanner: [0, 0, 0.2, 0, 0, 0]}")
    options = "--scan-topic", "/left_scan", "--stationary", "--config", str(tmp_path / "robot.yaml")
    assert {row["reason"] for row in decide(recording("leg_tracker", "negative_2.bag"), tmp_path, *options)} == {
        "starting",
        "",
    }


def test_recorded_stops_come_from_the_guards_state_or_else_from_estop(tmp_path):
    states = [("stop", "starting"), ("clear", ""), ("stop", "obstacle"), ("stop", "latched"), ("slow", "ramp")]
    guard = [(START + t, "/social/guard", GUARD_STATE, {"state": s, "reason": r}) for t, (s, r) in enumerate(states)]
    estop = [(START + t, "/social/estop", BOOL, {"data": t >= 3}) for t in range(5)]
    for name, messages, expected in (
        ("both", guard + estop, [Stop(START + 2, START + 4, "obstacle")]),
        ("estop", estop, [Stop(START + 3, START + 4, "")]),
        ("neither", inputs(topics="/odom"), None),
    ):
        with Bag(write_bag(tmp_path / name, messages)) as bag:
            assert recorded_stops(bag) == expected

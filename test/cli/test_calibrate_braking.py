import pytest

from social_metrics.cli.main import main
from social_metrics.core.settings import load_settings
from social_metrics.safety.braking import speed_caps
from social_metrics.sim.base import Chassis
from social_metrics.sim.hardware import Base
from social_metrics.wire.guard import TWIST
from social_metrics.wire.motion import twist_fields
from social_metrics.wire.scan import SCAN
from support.guard_bags import START, write_bag
from support.guard_rig import ranges_with, scan_fields


def stops(base, velocities, has_wall=True, pause=2.5, clock_offset=0.0):
    """For each velocity, a run of 2.5 s at a slightly slanted wall, and a stop."""
    begin = START
    for velocity in velocities:
        chassis, way = Chassis(base), velocity / abs(velocity)
        wall = way * (2.5 * abs(velocity) + 2)
        for cycle in range(round(50 * (2.5 + pause))):
            t, command = cycle / 50, velocity if cycle < 125 else 0j
            yield begin + t, "/cmd_vel", TWIST, twist_fields(command.real, command.imag, 0)
            if cycle % 5 == 2 and t > 1.5:
                centre, half = wall - complex(*chassis.pose[:2]), way * (0.2 + 3j)
                ranges = ranges_with(walls=[(centre - half, centre + half)] * has_wall)
                yield begin + t + 0.01, "/scan", SCAN, scan_fields(ranges, begin + t + clock_offset)
            chassis.command(t, command.real, command.imag, 0)
            chassis.step(t, 0.02)
        begin += 2.5 + pause


def calibrate(tmp_path, name, messages):
    return main(["calibrate", "braking", str(write_bag(tmp_path / name, messages)), "-o", str(tmp_path / "out.yaml")])


@pytest.mark.parametrize(("delay", "deceleration", "speed"), [(0.1, 2.5, 1.0), (0.24, 1.5, 2.0), (0.06, 4.0, 2.8)])
def test_the_fit_recovers_the_base_and_errs_on_the_safe_side(tmp_path, delay, deceleration, speed):
    assert calibrate(tmp_path, "bag", stops(Base(delay=delay, deceleration=deceleration), [speed, -speed, speed])) == 0
    settings = load_settings(tmp_path / "out.yaml")
    guard = settings.guard
    assert guard.delay == pytest.approx(delay, abs=0.03)
    assert guard.deceleration == pytest.approx(0.9 * deceleration, rel=0.07)
    assert guard.delay + speed / (2 * guard.deceleration) > delay + speed / (2 * deceleration)
    assert speed_caps(settings) == pytest.approx((min(speed + 0.5, 2.8), 1.0))


def test_a_later_calibration_sideways_keeps_the_rest_of_the_file(tmp_path):
    (tmp_path / "out.yaml").write_text("guard: {delay: 0.3, deceleration: 2.0, calibrated_speed: 2.0, latch: true}")
    assert calibrate(tmp_path, "bag", stops(Base(deceleration=1.2), [1j, -1j], clock_offset=130)) == 0
    guard = load_settings(tmp_path / "out.yaml").guard
    assert (guard.delay, guard.deceleration, guard.latch, guard.calibrated_sideways_speed) == (0.3, 2.0, True, 1.0)
    assert guard.sideways_deceleration == pytest.approx(0.9 * 1.2, rel=0.07)


def test_the_weakest_stop_decides(tmp_path):
    slippery = [(t + 10, *rest) for t, *rest in stops(Base(deceleration=1.5), [2.0], clock_offset=10)]
    assert calibrate(tmp_path, "bag", [*stops(Base(deceleration=3.0), [2.0, 2.0]), *slippery]) == 0
    assert load_settings(tmp_path / "out.yaml").guard.deceleration < 1.45


@pytest.mark.parametrize(
    ("velocity", "changes", "cause"),
    [(1, {"has_wall": False}, "came nearer at"), (2, {"pause": 0.5}, "not seen at rest"), (1 + 1j, {}, "never drops")],
)
def test_a_bag_without_a_usable_stop_writes_nothing_and_says_why(tmp_path, capsys, velocity, changes, cause):
    assert calibrate(tmp_path, "bag", stops(Base(), [velocity], **changes)) == 1
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "out.yaml").exists()

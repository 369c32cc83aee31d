import math

import numpy as np
import pytest

from social_metrics.cli.main import main
from social_metrics.core.settings import load_settings
from social_metrics.safety.guard.braking import speed_caps
from social_metrics.sim.base import Chassis
from social_metrics.sim.hardware import Base, Rig
from social_metrics.sim.scenario import Scenario, Wall
from social_metrics.sim.simulation import Simulation
from social_metrics.wire.guard import TWIST
from social_metrics.wire.odometry import twist_fields
from social_metrics.wire.scan import SCAN
from testbed.guard_bags import START, write_bag
from testbed.guard_rig import ranges_with, scan_fields
from testbed.swept_stops import DECELERATION, DELAY, Sweep, swept_stops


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


def random_sweep(random):
    return Sweep(
        seam=random.choice([random.uniform(-6, 6), random.uniform(-180, 180)]),
        turning=random.choice([-1, 1]),
        first_listed=random.choice([0, 180, random.uniform(-180, 180)]),
        listing=random.choice([-1, 1]),
        stamp=random.choice([0, 0.5, 1]),
        period=random.choice([0.025, 0.1, 0.14]),
        beams=random.choice([360, 720, 3240]),
        clock_offset=random.choice([0, -0.04, 0.3, -1000]),
    )


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.slow
def test_no_way_of_sweeping_listing_or_stamping_gives_too_short_a_delay(tmp_path, seed):
    random = np.random.default_rng(seed)
    sweep, speed = random_sweep(random), random.uniform(1, 2.8)
    assert calibrate(tmp_path, "bag", swept_stops(sweep, speed, seed)) == 0
    guard = load_settings(tmp_path / "out.yaml").guard
    assert DELAY <= guard.delay <= DELAY + sweep.period + 0.05
    assert guard.delay + speed / (2 * guard.deceleration) > DELAY + speed / (2 * DECELERATION)


@pytest.mark.parametrize("speed", [1.0, 2.8])
@pytest.mark.parametrize("sweep", [Sweep(), Sweep(turning=1, stamp=1), Sweep(arrives_at_its_stamp=True)])
@pytest.mark.slow
def test_a_sweep_that_begins_straight_ahead_gives_the_true_delay(tmp_path, sweep, speed):
    assert calibrate(tmp_path, "bag", swept_stops(sweep, speed)) == 0
    assert DELAY <= load_settings(tmp_path / "out.yaml").guard.delay <= DELAY + 0.04


@pytest.mark.parametrize("options", [(), ("--cmd-topic", "/cmd_vel"), ("--cmd-topic", "/recorded/cmd_vel")])
def test_the_simulators_rplidar_in_its_usual_mounting_gives_the_true_delay(tmp_path, options):
    scenario = Scenario(
        duration=5,
        base=Base(delay=0.12),
        rig=Rig(scanner_mounting=(0.25, 0, 0.3, 0, 0, math.pi)),
        walls=(Wall((9, -3), (9, 3)),),
    )
    simulation, messages = Simulation(scenario, sensors=["tf_static", "scan"]), []
    while not simulation.finished:
        speed = 2.0 * (simulation.elapsed < 2.5)
        simulation.command(speed, 0, 0)
        messages.append((simulation.t, "/recorded/cmd_vel", TWIST, twist_fields(speed, 0, 0)))
        messages.append((simulation.t, "/recorded/social/cmd_vel_in", TWIST, twist_fields(2, 0, 0)))
        messages += [(each.t, each.topic, each.type_name, each.content) for each in simulation.step()]
    bag = write_bag(tmp_path / "bag", messages, has_mounting=False)
    assert main(["calibrate", "braking", str(bag), "-o", str(tmp_path / "out.yaml"), *options]) == 0
    assert 0.12 <= load_settings(tmp_path / "out.yaml").guard.delay <= 0.15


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

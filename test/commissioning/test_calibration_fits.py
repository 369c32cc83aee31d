import math

import numpy as np
import pytest

from social_metrics.commissioning.calibration.camera import fit_agreement, fit_camera_level
from social_metrics.commissioning.calibration.fitting import Undetermined, standard_errors
from social_metrics.commissioning.calibration.floor import fit_floor, returns_of
from social_metrics.commissioning.calibration.scanner import fit_scanner
from social_metrics.commissioning.calibration.sensors import pose_of
from social_metrics.core.detections import Detections
from social_metrics.core.frames import Transform
from social_metrics.core.trajectories import Track, Trajectories
from social_metrics.sim.hardware import Rig
from social_metrics.sim.loading import load_scenario
from social_metrics.sim.scenario import Scenario, Wall
from social_metrics.sim.simulation import Simulation
from social_metrics.wire.cloud import decode_cloud
from social_metrics.wire.scan import decode_scan
from social_metrics.wire.zed import decode_bodies
from testbed.recordings import recording
from testbed.scans import load_sequence

LIDAR, CAMERA, SCANNER = (
    Transform.from_pose(pose) for pose in (Rig().lidar_mounting, Rig().camera_mounting, Rig().scanner_mounting)
)


def sweep(scenario, **changes):
    """The first cloud's returns and the first scan, with the robot standing."""
    changes = {name.replace("__", "."): value for name, value in changes.items()}
    scenario = scenario.changed({"duration": 0.25, "robot.steps": (), **changes})
    first = {each.name: each.message for each in reversed(list(Simulation(scenario, 0, ["points", "scan"]).run()))}
    return returns_of(decode_cloud(first["points"])), decode_scan(first["scan"])


def round_room(radius):
    corners = [(radius * math.cos(angle), radius * math.sin(angle)) for angle in np.linspace(0, math.tau, 61)]
    return Scenario(walls=tuple(Wall(*corners[index : index + 2]) for index in range(60)))


@pytest.mark.parametrize("name", ["calibration", "hallway", "crowd"])
@pytest.mark.parametrize(("maker", "roll"), [("velodyne", 0), ("ouster", math.pi)])
def test_the_floor_gives_height_and_tilt_and_leaves_the_rest(name, maker, roll):
    declared = (0.1, 0, 0.8, roll, 0, 1.0)
    error = (0, 0, -0.15, -0.06, 0.1, 0)
    points, _ = sweep(load_scenario(name), rig__lidar=maker, rig__lidar_mounting=declared, faults__lidar_mounting=error)
    floor = fit_floor(points, Transform.from_pose(declared))
    assert pose_of(floor.mounting) == pytest.approx(np.add(declared, error), abs=0.003)
    assert floor.tilt == pytest.approx(math.hypot(0.06, 0.1), abs=0.003)


def test_rings_on_the_walls_of_a_small_room_are_no_floor():
    with pytest.raises(Undetermined, match="too little level floor"):
        fit_floor(sweep(round_room(2.2))[0], LIDAR)


@pytest.mark.slow
def test_the_floor_of_a_real_room_is_at_the_stated_height():
    recording("vlp16_lab", "one_walker")
    sequence = load_sequence("vlp16_lab/one_walker")
    floor = fit_floor(np.concatenate(sequence.scans[:3]).astype(float), Transform.identity())
    assert floor.height == pytest.approx(sequence.sensor_height, abs=0.05)


@pytest.mark.parametrize(("maker", "yaw"), [("rplidar", 0.05), ("rplidar", 3.1), ("sick", -0.8), ("ld19", 0)])
def test_any_yaw_of_the_scanner_is_found(maker, yaw):
    error = (0.04, 0, 0, 0, 0, yaw)
    points, scan = sweep(load_scenario("calibration"), rig__scanner=maker, faults__scanner_mounting=error)
    fit = fit_scanner([(LIDAR.apply(points), scan)], SCANNER)
    assert fit.yaw == pytest.approx(yaw, abs=0.004)
    assert fit.shift == pytest.approx([0.04, 0], abs=0.02)


@pytest.mark.parametrize(
    ("scenario", "changes", "text"),
    [
        (load_scenario("empty_building"), {"faults__scanner_mounting": (0, 0, 0, math.pi, 0, 0)}, "mirror image"),
        (round_room(4), {"faults__scanner_mounting": (-0.25, 0, 0, 0, 0, 0)}, "look the same|lie on the cloud"),
        (Scenario(), {}, "sees too little"),
    ],
)
@pytest.mark.slow
def test_a_scan_that_fixes_no_yaw_is_refused(scenario, changes, text):
    points, scan = sweep(scenario, **changes)
    with pytest.raises(Undetermined, match=text):
        fit_scanner([(LIDAR.apply(points), scan)], SCANNER)


def figure_of_eight(t):
    return 4 + 2 * np.sin(0.4 * t) + 2.5j * np.sin(0.8 * t)


def sensed(path, shift=0.0, yaw=0.0, delay=0.0, turn_rate=0.0, mirrored=False):
    """A minute of camera detections, with a poster among them, and the LiDAR's tracks, with a bystander's."""
    random, t = np.random.default_rng(0), np.arange(0, 60, 0.1)

    def heading(t):
        return np.sin(turn_rate * t) / 2

    def track(places, yaws=None):
        return Track(t, np.column_stack([places.real, places.imag]), yaw=yaws)

    people = {"1": track(path(t)), "2": track(-2 + 1j * np.sin(t))}
    camera = []
    for exposure in np.arange(0, 60, 1 / 15):
        seen = (np.array([path(exposure), 7 + 1j]) * np.exp(-1j * heading(exposure)) - shift) * np.exp(-1j * yaw)
        places = np.column_stack([seen.real, -seen.imag if mirrored else seen.imag]) + random.normal(0, 0.04, (2, 2))
        camera.append(Detections.of(exposure + delay, "camera", places, 0.04))
    return camera, Trajectories(track(0j * t, heading(t)), people)


@pytest.mark.parametrize(
    ("shift", "yaw", "delay", "turn_rate"), [(0, 0, 0, 0), (0.1 - 0.1j, 0.05, 0.12, 1), (-0.4 + 0.3j, 2.5, -0.45, 0)]
)
def test_the_cameras_place_yaw_and_delay_are_found_from_any_start(shift, yaw, delay, turn_rate):
    fit = fit_agreement(*sensed(figure_of_eight, shift, yaw, delay, turn_rate))
    missed = np.subtract([*fit.shift, fit.yaw, fit.stamp_offset], [shift.real, shift.imag, yaw, delay])
    assert (np.abs(missed) < 4 * fit.errors).all() and fit.errors.max() < 0.01
    assert fit.residual == pytest.approx(0.04 * math.sqrt(2 * math.log(2)), rel=0.1)


def test_a_steady_straight_walk_cannot_tell_delay_from_place():
    fit = fit_agreement(*sensed(lambda t: 3 + 0.4j * (t - 30), delay=0.1))
    assert min(fit.errors[1], fit.errors[3]) > 0.1


def test_a_mirrored_camera_is_refused():
    with pytest.raises(Undetermined, match="upside down"):
        fit_agreement(*sensed(lambda t: figure_of_eight(t) + np.sin(0.55 * t), mirrored=True))


def test_standard_errors_allow_for_noise_that_persists():
    t = np.arange(0, 400, 0.1)
    noise = np.repeat(np.random.default_rng(0).normal(size=200), 20)
    (error,) = standard_errors(t + 0.01 * (t > 0), np.ones((len(t), 1)), noise - noise.mean())
    assert error == pytest.approx(1 / math.sqrt(200), rel=0.15)


@pytest.mark.parametrize("error", [(0, 0, 0.1, 0, 0, 0), (0, 0, -0.1, 0.05, -0.12, 0)])
def test_ankles_give_the_cameras_height_and_a_clear_tilt(error):
    scenario = load_scenario("calibration").changed({"duration": 25, "faults.camera_mounting": error})
    images = [decode_bodies(reading.data) for reading in Simulation(scenario, 0, ["skeletons"]).run()]
    level = fit_camera_level(images, np.arange(100), CAMERA)
    assert pose_of(level.mounting) == pytest.approx(np.add(Rig().camera_mounting, error), abs=0.03)
    assert np.allclose(level.mounting.rotation, np.eye(3)) == (not any(error[3:]))
    assert fit_camera_level(images, np.array([1000]), CAMERA) is None

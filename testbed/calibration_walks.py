"""Simulated calibration recordings with planted errors."""

import math

import numpy as np

from social_metrics.sim.loading import load_scenario
from social_metrics.sim.recording import write_bag
from social_metrics.sim.simulation import Simulation

DEGREE = math.radians(1)


def planted_walk(seed, duration=120):
    """The shipped walk with every fitted value off by 10 cm, 3 degrees or 120 ms, in directions drawn from the seed."""
    sign = np.random.default_rng(seed).choice([-1, 1], 9)
    x, y, z, height = 0.1 * sign[:4]
    yaw, roll, pitch, scanner_yaw = 3 * DEGREE * sign[4:8]
    faults = {
        "faults.camera_mounting": (x, y, z, 0, 0, yaw),
        "faults.lidar_mounting": (0, 0, height, roll, pitch, 0),
        "faults.scanner_mounting": (0, 0, 0, 0, 0, scanner_yaw),
        "faults.camera_stamp_offset": 0.12 * sign[8],
    }
    return load_scenario("calibration").changed({"duration": duration, **faults})


def record(scenario, path, seed=0, sensors=("points", "skeletons", "scan", "odom", "tf_static")):
    write_bag(Simulation(scenario, seed, sensors), path)
    return path


def remaining_errors(scenario, settings):
    """By name, how far the calibrated settings are from the truth: in metres, degrees and seconds."""
    lidar, camera, scanner = (
        np.subtract(
            getattr(settings.mountings, sensor),
            np.add(getattr(scenario.rig, f"{sensor}_mounting"), getattr(scenario.faults, f"{sensor}_mounting")),
        )
        for sensor in ("lidar", "camera", "scanner")
    )
    return {
        "camera position (m)": np.linalg.norm(camera[:3]),
        "camera yaw (deg)": abs(camera[5]) / DEGREE,
        "camera tilt (deg)": np.linalg.norm(camera[3:5]) / DEGREE,
        "camera stamp offset (s)": abs(settings.camera.stamp_offset - scenario.faults.camera_stamp_offset),
        "scanner yaw (deg)": abs(scanner[5]) / DEGREE,
        "lidar height (m)": abs(lidar[2]),
        "lidar tilt (deg)": np.linalg.norm(lidar[3:5]) / DEGREE,
    }

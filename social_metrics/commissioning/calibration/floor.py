"""The 3D LiDAR's height and tilt, from the floor in its clouds."""

import math
from dataclasses import dataclass

import numpy as np

from social_metrics.commissioning.calibration.fitting import Undetermined, levelled
from social_metrics.core.arrays import Bools, Floats
from social_metrics.core.frames import Transform
from social_metrics.core.sensors import Cloud

_NEAREST, _FARTHEST = 0.5, 10.0  # m: nearer is the robot itself, and farther no floor is flat
_MAX_TILT = math.radians(30)  # from the declared mounting
_MIN_HEIGHT = 0.1  # m
_CELL, _UPRIGHT = 0.15, 0.08  # m: points that differ this much in height within a cell are on something upright
_ON_PLANE, _BENEATH = 0.03, 0.1  # m
_GUESSES, _VOTERS = 400, 2000
_MIN_POINTS, _MIN_SHARE, _MAX_SHARE_BENEATH = 100, 0.005, 0.02
_MIN_SPREAD = 0.3  # m, the standard deviation of the floor's points in their narrowest direction
_NO_FLOOR = "the LiDAR sees too little level floor; record where 5 m of it lie open, and check mountings.lidar"


@dataclass(frozen=True)
class Floor:
    """The mounting that puts the floor at z = 0, with the declared x, y and yaw."""

    mounting: Transform
    tilt: float  # rad between the declared mounting and this one
    residual: float  # m, root mean square
    points: int

    @property
    def height(self) -> float:
        return float(self.mounting.translation[2])


def returns_of(cloud: Cloud) -> Floats:
    """The points of a cloud that are neither the robot, nor far away, nor missing."""
    points = np.column_stack([cloud.x, cloud.y, cloud.z]).astype(float)
    distance = np.linalg.norm(points, axis=1)
    return points[(distance > _NEAREST) & (distance < _FARTHEST)]


def fit_floor(points: Floats, declared: Transform) -> Floor:
    """The floor in one or more clouds' `returns_of`. Raises `Undetermined` if they show too little of it."""
    points = points @ declared.rotation.T
    up, height = _lowest_plane(points)
    for _ in range(2):
        level = points @ levelled(Transform.identity(), up, 0).rotation.T
        on_floor = points[(np.abs(level[:, 2] + height) < _ON_PLANE) & _lies_flat(level)]
        if len(on_floor) < max(_MIN_POINTS, _MIN_SHARE * len(points)):
            raise Undetermined(_NO_FLOOR)
        variances, axes = np.linalg.eigh(np.cov(on_floor.T))
        up = axes[:, 0] * np.sign(axes[2, 0])
        height = -float(on_floor.mean(axis=0) @ up)
    if variances[1] < _MIN_SPREAD**2 or np.mean(points @ up + height < -_BENEATH) > _MAX_SHARE_BENEATH:
        raise Undetermined(_NO_FLOOR)
    mounting = levelled(declared, up, height)
    return Floor(mounting, math.acos(min(up[2], 1)), math.sqrt(abs(variances[0])), len(on_floor))


def _lies_flat(points: Floats) -> Bools:
    """Whether each point is below the sensor, with nothing right above or beneath it."""
    below = points[:, 2] < 0
    _, cell = np.unique(np.floor(points[below, :2] / _CELL) @ np.array([1, 1j]), return_inverse=True)
    lowest, highest = np.full((2, len(cell)), [[np.inf], [-np.inf]])
    np.minimum.at(lowest, cell, points[below, 2])
    np.maximum.at(highest, cell, points[below, 2])
    below[below] = (highest - lowest)[cell] < _UPRIGHT
    return below


def _lowest_plane(points: Floats) -> tuple[Floats, float]:
    """The normal and distance of the plane with the most points on it and the fewest beneath."""
    flat = points[_lies_flat(points)]
    if len(flat) < _MIN_POINTS:
        raise Undetermined(_NO_FLOOR)
    random = np.random.default_rng(0)
    a, b, c = random.choice(flat, (3, _GUESSES))
    normals = np.cross(b - a, c - a)
    normals *= np.sign(normals[:, 2:]) / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12)
    heights = -(normals * a).sum(axis=1)
    above = random.choice(flat, _VOTERS) @ normals.T + heights
    votes = (np.abs(above) < _ON_PLANE).sum(axis=0) - (above < -_BENEATH).sum(axis=0)
    votes[(normals[:, 2] < math.cos(_MAX_TILT)) | (heights < _MIN_HEIGHT)] = 0
    best = votes.argmax()
    if votes[best] <= 0:
        raise Undetermined(_NO_FLOOR)
    return normals[best], float(heights[best])

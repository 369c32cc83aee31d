"""From a raw cloud to the points that stand on the floor, in the base frame as it was at the stamp."""

from dataclasses import dataclass

import numpy as np

from social_metrics.core.arrays import Floats, Ints
from social_metrics.core.cloud import Cloud
from social_metrics.core.detections import View
from social_metrics.core.frames import Transform
from social_metrics.core.settings import Settings
from social_metrics.perception.floor import Floor
from social_metrics.perception.shapes import HIGHEST, LOWEST
from social_metrics.perception.view import build_view

Twist = tuple[float, float, float]

_MOST_POINTS = 70_000  # a denser cloud shows nothing more of a person, so it is thinned
_SAMPLES = 3000  # points that suffice for the floor and for the extent of the view
_NO_RETURN = 0.05  # m from the sensor: drivers send zeros for a beam that met nothing
_FARTHEST_RETURN = 1000.0  # m
_LONGEST_SWEEP = 1.0  # s
_STEEPEST = 1.5  # rad


@dataclass(frozen=True, eq=False)
class Sweep:
    x: Floats
    y: Floats
    height: Floats  # above the floor
    time: Floats | None  # from the stamp; None if the cloud does not tell
    view: View
    floor: Floor
    mounting: Transform
    elevation: float  # of the highest beam, about the sensor's own axis

    def top_of_view(self, places: Floats) -> Floats:
        """The height of the highest beam above the floor, at places measured from the sensor."""
        origin, axis = self.mounting.translation, _upward_axis(self.mounting)
        distance = np.maximum(np.hypot(*places.T), _NO_RETURN)
        tilt = np.arctan2(-places @ axis[:2] / distance, axis[2])
        rise = distance * np.tan(np.minimum(self.elevation + tilt, _STEEPEST))
        return origin[2] + rise - self.floor.under(*(places + origin[:2]).T)


def prepare_sweep(cloud: Cloud, mounting: Transform, twist: Twist, settings: Settings) -> Sweep | None:
    """None if the cloud has no return within range."""
    stride = _stride(len(cloud.x), _MOST_POINTS)
    origin = mounting.translation.astype(np.float32)[:, None]
    half_length, half_width = (
        size / 2 + settings.lidar.body_margin for size in (settings.robot.length, settings.robot.width)
    )
    # Missing returns are carried along as NaN, infinity or zeros, since each copy of the cloud costs.
    with np.errstate(over="ignore", invalid="ignore"):
        rays = np.array([cloud.x[::stride], cloud.y[::stride], cloud.z[::stride]], np.float32)
        rays = mounting.rotation.astype(np.float32) @ rays
        x, y, z = rays + origin
        is_body = (np.abs(x) < half_length) & (np.abs(y) < half_width)
        squared = np.einsum("ij,ij->j", rays, rays)
        is_return = (squared > _NO_RETURN**2) & (squared < _FARTHEST_RETURN**2)
        is_near = (x * x + y * y < settings.lidar.max_range**2) & is_return & ~is_body
        near = _sample(np.flatnonzero(is_near))
        if not len(near):
            return None
        floor = Floor(x.take(near), y.take(near), z.take(near), settings.lidar.max_range)
        height = z - floor.under(x, y)
        rows = np.flatnonzero(is_near & (height > LOWEST) & (height < HIGHEST))
    background = rays.take(_sample(np.flatnonzero(is_return)), axis=1)
    obstacles = rays.take(np.concatenate([rows, np.flatnonzero(is_body & is_return)]), axis=1)
    x, y, time = x.take(rows), y.take(rows), None
    if cloud.time is not None:
        time = cloud.time[::stride][rows].astype(np.float32)
        time[~(np.abs(time) < _LONGEST_SWEEP)] = 0
        if any(twist):
            _deskew(x, y, time, twist)
            obstacles[:2, : len(rows)] = x - origin[0], y - origin[1]
    view = build_view(float(origin[2, 0] - floor.under(origin[0], origin[1])[0]), obstacles, background)
    sines = (
        _upward_axis(mounting).astype(np.float32) @ background / np.sqrt(np.einsum("ij,ij->j", background, background))
    )
    return Sweep(x, y, height.take(rows), time, view, floor, mounting, float(np.arcsin(np.clip(sines.max(), -1, 1))))


def _stride(count: int, most: int) -> int:
    """A step that leaves at most that many points, and meets every beam, whose number has only the factors 2 and 5."""
    stride = -(-count // most) or 1
    while stride % 2 == 0 or stride % 5 == 0:
        stride += 1
    return stride


def _sample(rows: Ints) -> Ints:
    return rows[:: _stride(len(rows), _SAMPLES)].copy()


def _upward_axis(mounting: Transform) -> Floats:
    axis = mounting.rotation[:, 2]
    return axis if axis[2] >= 0 else -axis


def _deskew(x: Floats, y: Floats, time: Floats, twist: Twist) -> None:
    """Move each point, in place, to the base frame as it stood at the stamp. Exact to second order in the turn."""
    vx, vy, yaw_rate = map(np.float32, twist)
    half_turn = time * (yaw_rate / 2)
    dx, dy = time * (vx - yaw_rate * y), time * (vy + yaw_rate * x)
    x += dx - half_turn * dy
    y += dy + half_turn * dx

"""Two agents that keep their velocities.

`r` and `v` are the person's position and velocity relative to the robot, of shape (..., 2). All broadcast.
"""

import math

import numpy as np

from social_metrics.core.arrays import Floats
from social_metrics.core.vectors import TINY, dot, norm


def distance_after(r: Floats, v: Floats, time: Floats) -> Floats:
    return np.sqrt((r[..., 0] + v[..., 0] * time) ** 2 + (r[..., 1] + v[..., 1] * time) ** 2)


def time_to_closest(r: Floats, v: Floats) -> Floats:
    """0 for two that are not closing."""
    return np.maximum(-dot(r, v), 0.0) / np.maximum(dot(v, v), TINY)


def closest_encounter(r: Floats, v: Floats) -> tuple[Floats, Floats]:
    """The predicted distance at the closest encounter, and the time until then."""
    time = time_to_closest(r, v)
    return distance_after(r, v, time), time


def least_distance(r: Floats, v: Floats, duration: Floats | float = math.inf) -> Floats:
    """The least distance within the next `duration` seconds."""
    return distance_after(r, v, np.minimum(time_to_closest(r, v), duration))


def pttc(r: Floats, v: Floats) -> Floats:
    """The projected time to collision: distance over closing speed. Infinite for two that are not closing."""
    closing = -dot(r, v)
    return np.where(closing <= 0, np.inf, dot(r, r) / np.maximum(closing, TINY))


def least_pttc(r: Floats, v: Floats, duration: Floats | float = math.inf) -> tuple[Floats, Floats]:
    """The least PTTC within the next `duration` seconds, and the distance then."""
    miss, time = closest_encounter(r, v)
    speed = np.maximum(norm(v), TINY)
    # PTTC is least when the way left to the closest point equals the miss distance.
    way_left = np.clip(miss, (time - duration) * speed, time * speed)
    squared_distance = way_left**2 + miss**2
    apart = time <= 0
    return (
        np.where(apart, np.inf, squared_distance / np.maximum(way_left * speed, TINY)),
        np.where(apart, np.nan, np.sqrt(squared_distance)),
    )


def abreast(r: Floats, v: Floats, axis: Floats) -> tuple[Floats, Floats]:
    """The distance when the two are level along `axis`, and the time until then, which is negative if it is past."""
    rate = dot(v, axis)
    time = -dot(r, axis) / np.where(rate == 0, np.nan, rate)
    return distance_after(r, v, time), time


def time_to_collision(r: Floats, v: Floats, reach: float) -> Floats:
    """The time until the centres are `reach` apart: 0 if they are nearer already, infinite if they never will be."""
    miss, time = closest_encounter(r, v)
    overlap = np.sqrt(np.maximum(reach**2 - miss**2, 0.0))
    return np.where(miss >= reach, np.inf, np.maximum(time - overlap / np.maximum(norm(v), TINY), 0.0))

"""The curvature of the robot's path, to which noise and turning on the spot add nothing."""

import math

import numpy as np

from social_metrics.core.arrays import Floats
from social_metrics.core.vectors import angle_between, norm
from social_metrics.motion.noise import SIGNIFICANT

SHORTEST_ARC = 0.3  # m
RESOLUTION = 0.1  # 1/m; a noisy track is measured over an arc that is long enough to be this precise


def curvature(t: Floats, velocity: Floats, velocity_std: Floats, standing_speed: float) -> Floats:
    """At each step, the change of the direction of travel over the arc just driven, divided by its length.

    It is 0 where that arc holds a stop or a reversal, and where the change could be noise.
    """
    speed = norm(velocity)
    moving = speed >= np.maximum(standing_speed, SIGNIFICANT * velocity_std)
    turns = angle_between(velocity[:-1], velocity[1:])
    driven = moving[:-1] & moving[1:] & (np.abs(turns) < math.radians(150))
    arc = np.append(0.0, np.cumsum(np.where(driven, np.diff(t) * (speed[:-1] + speed[1:]) / 2, 0.0)))
    heading = np.append(0.0, np.cumsum(np.where(driven, turns, 0.0)))
    last_stop = np.maximum.accumulate(np.where(np.append(False, driven), 0.0, arc))
    heading_std = np.where(moving, velocity_std, 0.0) / np.fmax(speed, standing_speed)
    length = np.maximum(math.sqrt(2) * heading_std / RESOLUTION, SHORTEST_ARC)
    start = arc - length
    turn = np.abs(heading - np.interp(start, arc, heading))
    is_real = turn > SIGNIFICANT * np.hypot(heading_std, np.interp(start, arc, heading_std))
    return np.where((start >= last_stop) & is_real, turn / length, 0.0)

"""Stops at a wall in closed form, seen by a scanner whose every beam is measured at its own time."""

import math
from dataclasses import dataclass

import numpy as np

from social_metrics.wire.guard import TWIST
from social_metrics.wire.odometry import twist_fields
from social_metrics.wire.scan import SCAN
from testbed.guard_bags import START
from testbed.guard_rig import scan_fields

DELAY, DECELERATION = 0.12, 2.5
_RUN, _PAUSE = 1.5, 2.0  # s before and after the zero command


@dataclass(frozen=True)
class Sweep:
    seam: float = 0.0  # degrees from the way of travel at which it begins
    turning: int = -1  # clockwise
    first_listed: float = 0.0  # degrees
    listing: int = 1  # anticlockwise
    stamp: float = 0.0  # share of the sweep that has passed
    period: float = 0.1
    beams: int = 720
    clock_offset: float = 0.0
    arrives_at_its_stamp: bool = False


def swept_stops(sweep, speed, seed=0, count=3):
    random = np.random.default_rng(seed)
    step = sweep.listing * math.tau / sweep.beams
    first = math.radians(sweep.first_listed) + step / 2
    angles = first + step * np.arange(sweep.beams)
    measured = sweep.turning * (angles - math.radians(sweep.seam)) % math.tau / math.tau * sweep.period
    geometry = {"angle_min": first, "angle_max": angles[-1], "angle_increment": step}
    geometry["time_increment"] = sweep.period / sweep.beams
    for zero in START + _RUN + (_RUN + _PAUSE) * np.arange(count):
        for t in np.arange(-_RUN, _PAUSE, 0.02).round(2):
            yield zero + t, "/cmd_vel", TWIST, twist_fields(speed * (t < 0), 0, 0)
        slant = random.uniform(-0.07, 0.07)
        for begin in np.arange(random.uniform(-1.2, -1), _PAUSE - 0.3, sweep.period):
            since = begin + measured - DELAY
            braking = (speed / DECELERATION - since).clip(0, speed / DECELERATION)
            wall = 1.5 + DECELERATION * braking**2 / 2 - speed * since.clip(max=0)
            facing = np.cos(angles - slant)
            ranges = np.where(facing > 0.5, wall * math.cos(slant) / facing, 5) + random.normal(0, 0.01, sweep.beams)
            stamp = zero + begin + sweep.stamp * sweep.period + sweep.clock_offset
            arrival = zero + begin + sweep.period + random.uniform(0.005, 0.015)
            yield (
                stamp if sweep.arrives_at_its_stamp else arrival,
                "/scan",
                SCAN,
                scan_fields(ranges, stamp, **geometry),
            )

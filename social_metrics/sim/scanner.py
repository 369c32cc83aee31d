"""The 2D LiDAR, with each driver's angles and its way of saying that nothing came back."""

import math
from dataclasses import dataclass

import numpy as np

from social_metrics.core.arrays import Floats
from social_metrics.sim.raycast import Pattern
from social_metrics.wire.common import Fields, header_fields

PERIOD = 0.1  # s
FRAME = "laser"
_RANGE_NOISE, _LOST_SHARE = 0.01, 0.005


@dataclass(frozen=True)
class _Driver:
    first_angle: float  # degrees
    increment: float
    beams: int
    range_min: float
    range_max: float
    no_return: float
    stamps_end: bool = False


_DRIVERS = {
    "rplidar": _Driver(-180, 0.5, 720, 0.05, 25, math.inf),
    "hokuyo": _Driver(-135, 0.25, 1081, 0.02, 30, math.nan),
    "sick": _Driver(135, -1 / 3, 811, 0, 25, 0),
    "ydlidar": _Driver(-180, 0.4, 900, 0.1, 16, 0),
    "ld19": _Driver(0, 0.8, 450, 0.02, 25, math.nan, stamps_end=True),
}


class Scanner:
    def __init__(self, maker: str, random: np.random.Generator) -> None:
        self._driver = driver = _DRIVERS[maker]
        self._random = random
        self.pattern = Pattern(
            np.zeros(1), math.radians(driver.first_angle), math.radians(driver.increment), driver.beams, PERIOD
        )

    def encode(self, start: float, ranges: Floats) -> Fields:
        """The message for true ranges of a sweep whose first beam fired at the stamp `start`."""
        driver, pattern = self._driver, self.pattern
        ranges = ranges[0] + self._random.normal(0, _RANGE_NOISE, driver.beams)
        returned = (ranges > driver.range_min) & (ranges < driver.range_max)
        returned &= self._random.random(driver.beams) > _LOST_SHARE
        return {
            "header": header_fields(start + PERIOD if driver.stamps_end else start, FRAME),
            "angle_min": pattern.first_azimuth,
            "angle_max": pattern.azimuths[-1],
            "angle_increment": pattern.azimuth_step,
            "time_increment": pattern.times[1],
            "scan_time": PERIOD,
            "range_min": driver.range_min,
            "range_max": driver.range_max,
            "ranges": np.where(returned, ranges, driver.no_return),
        }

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
    bins_per_degree: int = 0  # of an RPLIDAR's angle compensation


_DRIVERS = {
    "rplidar": _Driver(180, -360 / 3200, 3200, 0.05, 30, math.inf, bins_per_degree=9),  # an S2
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
        ranges = np.where(returned, ranges, driver.no_return)
        first, last, duration = pattern.first_azimuth, pattern.azimuths[-1], pattern.times[-1]
        if driver.bins_per_degree:
            # It turns clockwise, and its driver lists the bins anticlockwise: the first was measured last.
            ranges = _compensated(ranges, driver.bins_per_degree)[::-1]
            first, last, duration = -math.pi, math.pi, PERIOD
        return {
            "header": header_fields(start + PERIOD if driver.stamps_end else start, FRAME),
            "angle_min": first,
            "angle_max": last,
            "angle_increment": (last - first) / (len(ranges) - 1),
            "time_increment": duration / (len(ranges) - 1),
            "scan_time": PERIOD,
            "range_min": driver.range_min,
            "range_max": driver.range_max,
            "ranges": ranges,
        }


def _compensated(samples: Floats, bins_per_degree: int) -> Floats:
    """Each return fills the degree that follows it, as far as no later return takes its place."""
    bins, returns = 360 * bins_per_degree, np.flatnonzero(np.isfinite(samples))
    filled = np.full(bins + bins_per_degree, math.inf)
    for offset in reversed(range(bins_per_degree)):
        filled[returns * bins // len(samples) + offset] = samples[returns]
    return filled[:bins]

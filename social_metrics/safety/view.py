"""What one scan shows, and what it does not."""

import functools
import math
from dataclasses import dataclass

import numpy as np

from social_metrics.core.arrays import Bools, Floats, Ints
from social_metrics.safety.motion import Points

_ACROSS = np.linspace(-1, 1, 9)


@dataclass(frozen=True, eq=False)
class View:
    """One scan in the base frame of its moment.

    Attributes:
        points: Returns that a neighbouring beam bears out.
        lone_points: The other returns: strays, thin things, and legs far away.
        leg_range: Up to where a leg is sure to give two returns.
        too_close: The directions of things that are too near to measure.
        is_covered: Hardly any beam gets out, or gives an answer.
        returns: How many beams end on something other than the robot.
        bearings: Of each beam.
        widest_gaps: Sets of beams, each with the widest angle between two of them that still counts as seen.
    """

    origin: complex
    range_max: float
    points: Points
    lone_points: Points
    leg_range: float
    too_close: Points
    is_covered: bool
    returns: int
    bearings: Floats
    widest_gaps: tuple[tuple[Bools, float], ...]

    @functools.cached_property
    def distances(self) -> Floats:
        """Of each of `points`, from the base's centre."""
        return np.abs(self.points)

    @functools.cached_property
    def _nearest_by_bearing(self) -> Floats:
        rays = self.points - self.origin
        nearest = np.full(360, np.inf)
        np.minimum.at(nearest, whole_degrees(np.angle(rays)), np.abs(rays))
        return nearest

    def saw_through(self, rays: Points, tolerance: float) -> bool:
        """Whether the scanner saw clearly past the end of one of these rays, to the left and right of it too."""
        ranges = np.abs(rays)[:, None]
        degrees = whole_degrees(np.angle(rays)[:, None] + tolerance / ranges.clip(tolerance) * _ACROSS)
        return bool((self._nearest_by_bearing[degrees] > ranges + tolerance).all(axis=1).any())

    @functools.cached_property
    def unseen(self) -> list[tuple[float, float]]:
        """The first bearing and the width of each sector that the scanner does not see."""
        sectors: list[tuple[float, float]] = []
        for beams, widest in self.widest_gaps:
            bearings = np.sort(self.bearings[beams], kind="stable")
            widths = np.concatenate((bearings[1:], bearings[:1] + math.tau)) - bearings
            sectors += [(float(bearings[gap]), float(widths[gap])) for gap in np.flatnonzero(widths > widest)]
        return sectors

    def sees(self, point: complex) -> bool:
        bearing = math.atan2((point - self.origin).imag, (point - self.origin).real)
        return not any(0 < (bearing - first) % math.tau < width for first, width in self.unseen)


def whole_degrees(bearings: Floats) -> Ints:
    return np.floor(np.degrees(bearings)).astype(int) % 360

"""The sectors in which a scan could miss a person."""

import math
from typing import NamedTuple

import numpy as np

from social_metrics.core.arrays import Bools, Floats
from social_metrics.core.frames import wrap_angle
from social_metrics.safety.guard.kinematics import Points

_HIDING_WIDTH = 0.2  # m: someone's two legs together are wider
_FAR = 5.0  # m
_PATCHY = 0.3  # share of the answering beams that a failed one follows


class Gaps(NamedTuple):
    """Sectors without an answering beam, by their middle bearings and their widths."""

    middles: Floats
    widths: Floats

    def hides(self, rays: Points, half_width: float) -> Bools:
        """For the place at the end of each ray, whether a gap within that distance of it could hold a person."""
        ranges = np.abs(rays)[:, None]
        apart = np.abs(wrap_angle(np.angle(rays)[:, None] - self.middles)) - self.widths / 2
        could_hide = (apart < np.arctan2(half_width, ranges)) & (ranges * self.widths > _HIDING_WIDTH)
        return np.count_nonzero(could_hide, axis=1) > 0


class Beams(NamedTuple):
    """What became of each beam. One that is not `looking` is masked or ends on the robot.

    An `answering` one gave a range, or said that nothing is in range: then `ranges` holds more than `range_max`.
    """

    bearings: Floats
    ranges: Floats
    looking: Bools
    answering: Bools
    step: float
    range_max: float

    def gaps(self, widest_open: float) -> Gaps:
        """Many scanners let a beam fail when nothing is in range, as at the end of a hall.

        So a gap of failed beams beside a far return is none, up to that width, unless beams fail all over the scan.
        """
        order = np.argsort(self.bearings, kind="stable")
        answers = np.flatnonzero(self.answering[order])
        bearings, ranges = self.bearings[order][answers], self.ranges[order][answers]
        widths = np.concatenate((bearings[1:], bearings[:1] + math.tau)) - bearings - self.step
        first = np.flatnonzero(widths > self.step / 2)
        last, widths = (first + 1) % len(answers), widths[first]
        failed = np.cumsum((self.looking & ~self.answering)[order])
        failed_within = failed[answers[last]] - failed[answers[first]] + (last == 0) * failed[-1]
        is_open = (
            (np.maximum(ranges[first], ranges[last]) > min(_FAR, 0.8 * self.range_max))
            & (widths < np.minimum(widest_open, (failed_within + 1.5) * self.step))
            & (failed_within > 0)
            & (len(first) < _PATCHY * len(answers))
        )
        return Gaps((bearings[first] + (widths + self.step) / 2)[~is_open], widths[~is_open])

"""Incoming 2D scans."""

import math

import numpy as np

from social_metrics.core.errors import MalformedMessage
from social_metrics.safety.guard.scan import Scan
from social_metrics.wire.common import Message, require_finite, seconds

SCAN = "sensor_msgs/msg/LaserScan"

_FEWEST_BEAMS, _MOST_BEAMS = 8, 50_000
_NARROWEST, _WIDEST = math.radians(5), 1.1 * math.tau
_LEAST_COMPLETE = 0.75  # share of the beams that the angles announce
_LONGEST_SWEEP = 0.5  # s; a time increment that gives more is in another unit, or unset


def decode_scan(message: Message) -> Scan:
    """The count of beams comes from the array, since `angle_max` is often a beam off or has the wrong sign."""
    ranges = np.asarray(message.ranges, np.float32)
    beams, step = len(ranges), abs(message.angle_increment)
    if not _FEWEST_BEAMS <= beams <= _MOST_BEAMS:
        raise MalformedMessage(f"the scan has {beams} beams, not {_FEWEST_BEAMS} to {_MOST_BEAMS}; check its driver")
    require_finite("the scan's geometry", message.angle_min, step, message.range_min)
    if not _NARROWEST < step * beams < _WIDEST:
        raise MalformedMessage(f"the scan's {beams} beams lie {step:g} rad apart; check its driver's angle_increment")
    if beams * step < _LEAST_COMPLETE * min(abs(message.angle_max - message.angle_min), math.tau):
        raise MalformedMessage(f"the scan has {beams} beams, far too few for its angles; check its driver and filters")
    if not message.range_max > max(message.range_min, 0):
        raise MalformedMessage(
            f"the scan's range is {message.range_min:g} to {message.range_max:g} m; check its driver"
        )
    time_increment = abs(message.time_increment)
    return Scan(
        t=seconds(message.header.stamp),
        frame=message.header.frame_id,
        angle_min=message.angle_min,
        angle_increment=message.angle_increment,
        range_min=message.range_min,
        range_max=message.range_max,
        ranges=ranges,
        time_increment=time_increment if time_increment * beams < _LONGEST_SWEEP else 0.0,
    )

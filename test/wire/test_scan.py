import math

import pytest

from social_metrics.core.errors import MalformedMessage
from social_metrics.wire.guard import TWIST, TWIST_STAMPED, decode_command
from social_metrics.wire.layouts import build
from social_metrics.wire.scan import SCAN, decode_scan
from testbed.guard_rig import BEAMS, STEP, ranges_with, scan_fields


def decode(**changes):
    return decode_scan(build(SCAN, scan_fields(ranges_with(), 5.0) | changes))


@pytest.mark.parametrize(
    "changes",
    [
        {"ranges": []},
        {"ranges": [2.0] * 100},
        {"angle_increment": 0.0},
        {"angle_increment": 0.5},
        {"angle_increment": math.nan},
        {"angle_min": math.inf},
        {"range_max": 0.0},
        {"range_max": math.nan},
    ],
)
def test_a_scan_without_a_usable_geometry_is_refused(changes):
    with pytest.raises(MalformedMessage):
        decode(**changes)


@pytest.mark.parametrize("changes", [{"angle_increment": -STEP}, {"range_max": math.inf}, {"time_increment": math.nan}])
def test_the_quirks_of_real_drivers_are_accepted(changes):
    scan = decode(**changes)
    assert (scan.has_return().sum(), scan.duration) == (BEAMS, 0)


def test_a_command_is_read_with_or_without_a_stamp():
    twist = {"linear": {"x": 1, "y": 2}, "angular": {"z": 3}}
    assert decode_command(build(TWIST, twist)) == decode_command(build(TWIST_STAMPED, {"twist": twist})) == (1, 2, 3)
    assert math.isnan(decode_command(build(TWIST, {"linear": {"z": math.nan}})).vx)

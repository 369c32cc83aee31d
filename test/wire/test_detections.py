import dataclasses

import numpy as np
import pytest

from social_metrics.core.detections import Detections, View
from social_metrics.core.errors import MalformedMessage
from social_metrics.wire.detections import DETECTIONS, decode_detections, encode_detections
from social_metrics.wire.layouts import build

VIEW = View(0.8, -0.27, 0.27, np.arange(24, dtype=np.uint16).reshape(4, 6))


@pytest.mark.parametrize(
    "sent",
    [
        Detections.of(1.5, "lidar"),
        Detections.of(2.25, "lidar", [(1, 2), (3, 4)], view=VIEW, time_offset=[-0.05, 0], origin=(0.1, 0)),
        Detections.of(3.0, "camera", [(1, 2)], sensor_id=[70_000], body_yaw=[0.3], hand_raised=[True]),
    ],
)
def test_nothing_is_lost_on_the_wire(sent):
    received = decode_detections(build(DETECTIONS, encode_detections(sent)))
    np.testing.assert_equal(dataclasses.asdict(received), dataclasses.asdict(sent))


@pytest.mark.parametrize("change", [{"sensor": 7}, {"origin_x": np.nan}, {"view": {"ranges": [1, 2, 3], "columns": 2}}])
def test_nonsense_is_refused(change):
    with pytest.raises(MalformedMessage):
        decode_detections(build(DETECTIONS, change))

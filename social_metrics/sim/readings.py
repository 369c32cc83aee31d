"""The messages that a simulation sends."""

from dataclasses import dataclass
from functools import cached_property

from social_metrics.wire import layouts
from social_metrics.wire.common import Fields, Message
from social_metrics.wire.odometry import ODOMETRY, TRANSFORMS
from social_metrics.wire.zed import OBJECTS_TYPES

# By name: the type, and the topic as the real driver has it. The cloud's topic depends on the driver.
STREAMS = {
    "tf_static": (TRANSFORMS, "/tf_static"),
    "odom": (ODOMETRY, "/odom"),
    "tf": (TRANSFORMS, "/tf"),
    "base_status": ("scout_msgs/msg/ScoutStatus", "/scout_status"),
    "cmd_vel_in": ("geometry_msgs/msg/Twist", "/cmd_vel"),
    "ground_truth": ("social_metrics/msg/GroundTruth", "/sim/ground_truth"),
    "scan": ("sensor_msgs/msg/LaserScan", "/scan"),
    "points": ("sensor_msgs/msg/PointCloud2", ""),
    "skeletons": (OBJECTS_TYPES[0], "/zed/zed_node/body_trk/skeletons"),
}


@dataclass(frozen=True, eq=False)
class Reading:
    """One message, which arrives at `t`. It is only converted to the form that is asked for."""

    name: str
    topic: str
    t: float
    content: Fields | bytes

    @property
    def type_name(self) -> str:
        return STREAMS[self.name][0]

    @cached_property
    def message(self) -> Message:
        """As a bag reader gives it."""
        if isinstance(self.content, bytes):
            return layouts.typestore().deserialize_cdr(self.content, self.type_name)
        return layouts.build(self.type_name, self.content)

    @cached_property
    def data(self) -> bytes:
        """As a bag stores it and DDS carries it."""
        return self.content if isinstance(self.content, bytes) else layouts.serialize(self.type_name, self.content)

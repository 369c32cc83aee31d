"""Broadcasts the mountings of the settings on /tf_static, for RViz and for recordings."""

from social_metrics.core.frames import Link, Transform
from social_metrics.ros.node import LATCHED, StageNode
from social_metrics.wire.links import encode_links
from social_metrics.wire.motion import TRANSFORMS


class MountingsNode(StageNode):
    def __init__(self) -> None:
        super().__init__("mountings", ["robot", "mountings"])
        mountings, base = self.settings.mountings, self.settings.robot.base_frame
        links = [
            Link(base, getattr(mountings, f"{sensor}_frame"), Transform.from_pose(pose))
            for sensor in ("lidar", "camera", "scanner")
            if (pose := getattr(mountings, sensor))
        ]
        self._output = self.advertise(TRANSFORMS, "/tf_static", LATCHED)
        # All in one message, since a late subscriber gets only the last.
        self._output.publish(encode_links(self.ros_time(), links))


NODE = MountingsNode

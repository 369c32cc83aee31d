"""Broadcasts the mountings of the settings on /tf_static, for RViz and for recordings."""

from social_metrics.core.frames import Link, Mountings, Transform
from social_metrics.ros.support.node import LATCHED, StageNode
from social_metrics.wire.links import encode_links
from social_metrics.wire.odometry import TRANSFORMS


class MountingsNode(StageNode):
    def __init__(self) -> None:
        super().__init__("mountings", ["robot", "mountings"])
        self._others = Mountings(self.settings)
        self._sent: list[Link] = []
        self._own_edges: set[tuple[str, str]] = set()
        self._output = self.advertise(TRANSFORMS, "/tf_static", LATCHED)
        self.listen_to_links(self._broadcast)
        self._broadcast([])

    def _broadcast(self, heard: list[Link]) -> None:
        self._others.add(link for link in heard if (link.parent, link.child) not in self._own_edges)
        links = self._missing_links()
        if [link.child for link in links] != [link.child for link in self._sent]:
            self._sent = links
            self._own_edges.update((link.parent, link.child) for link in links)
            # All in one message, since a late subscriber gets only the last.
            self._output.publish(encode_links(self.ros_time(), links))

    def _missing_links(self) -> list[Link]:
        """A frame has one parent, so a driver's own tree, such as the ZED wrapper's, is attached by its root."""
        mountings, base = self.settings.mountings, self.settings.robot.base_frame
        links = []
        for sensor in ("lidar", "camera", "scanner"):
            root, in_root = self._others.to_root(getattr(mountings, f"{sensor}_frame"))
            if (pose := getattr(mountings, sensor)) and root != self._others.to_root(base)[0]:
                links.append(Link(base, root, Transform.from_pose(pose) @ in_root.inverse()))
        return links


NODE = MountingsNode

"""Clouds to detections, with the mounting and the odometry that they need."""

import dataclasses
from collections import deque
from collections.abc import Iterable

from social_metrics.core.detections import Detections
from social_metrics.core.frames import Link, MissingMounting, Mountings, rotation_2d
from social_metrics.core.health import Finding, Level
from social_metrics.core.odometry import Odometry
from social_metrics.core.sensors import Cloud
from social_metrics.core.settings import Settings
from social_metrics.motion.ego import Ego
from social_metrics.perception.lidar.detector import Detector
from social_metrics.perception.lidar.sweep import Twist

_WAITING_CLOUDS = 20


class DetectorStage:
    """Clouds wait for their mounting, so /tf_static too may give detections.

    They never wait for odometry, which here serves only to straighten the sweep.
    """

    def __init__(self, settings: Settings, stationary: bool = False) -> None:
        self.mountings = Mountings(settings)
        self._stamp_offset = settings.lidar.stamp_offset
        self._ego = Ego(settings.robot, stationary)
        self._detector = Detector(settings)
        self._waiting: deque[Cloud] = deque(maxlen=_WAITING_CLOUDS)
        self._missing = ""

    def add_links(self, links: Iterable[Link]) -> list[Detections]:
        self.mountings.add(links)
        return self._detect_waiting()

    def add_odometry(self, odometry: Odometry) -> list[Detections]:
        self._ego.add(odometry)
        return []

    def step(self, cloud: Cloud) -> list[Detections]:
        self._waiting.append(dataclasses.replace(cloud, t=cloud.t - self._stamp_offset))
        return self._detect_waiting()

    def findings(self) -> list[Finding]:
        return [Finding("lidar mounting", Level.ERROR, self._missing)] if self._missing else []

    def _detect_waiting(self) -> list[Detections]:
        found = []
        for _ in range(len(self._waiting)):
            cloud = self._waiting.popleft()
            try:
                mounting = self.mountings.of("lidar", cloud.frame)
            except MissingMounting as error:
                self._missing = str(error)
                self._waiting.append(cloud)
            else:
                self._missing = ""
                found.append(self._detector.detect(cloud, mounting, self._twist(cloud.t)))
        return found

    def _twist(self, t: float) -> Twist:
        if not self._ego.covers(t):
            return 0.0, 0.0, 0.0
        robot = self._ego.at(t)
        vx, vy = robot.velocity @ rotation_2d(robot.yaw)
        return vx, vy, robot.yaw_rate

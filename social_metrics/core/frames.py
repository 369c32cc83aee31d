"""Angles, rigid transforms, and where each sensor is mounted. Needs numpy alone, so the guard can use it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

import numpy as np

from social_metrics.core.arrays import Floats
from social_metrics.core.errors import SocialMetricsError
from social_metrics.core.settings import Settings

Sensor = Literal["lidar", "camera", "scanner"]
Angle = TypeVar("Angle", float, Floats)


def wrap_angle(angle: Angle) -> Angle:
    """The same direction in [-pi, pi)."""
    if isinstance(angle, np.ndarray):
        # Not the remainder, which the robot's numpy warns about for an unknown angle.
        return angle - math.tau * np.floor(angle / math.tau + 0.5)
    return (float(angle) + math.pi) % math.tau - math.pi


def rotation_2d(yaw: float) -> Floats:
    """The matrix that turns a column vector by `yaw`."""
    cos, sin = math.cos(yaw), math.sin(yaw)
    return np.array([[cos, -sin], [sin, cos]])


@dataclass(frozen=True, eq=False)
class Transform:
    """The pose of a child frame in its parent: it takes child coordinates to parent coordinates."""

    rotation: Floats
    translation: Floats

    @staticmethod
    def identity() -> "Transform":
        return Transform(np.eye(3), np.zeros(3))

    @staticmethod
    def from_pose(pose: Sequence[float]) -> "Transform":
        """From x, y, z, roll, pitch, yaw, turning about the fixed axes as URDF does."""
        roll, pitch, yaw = np.eye(3), np.eye(3), np.eye(3)
        roll[1:, 1:] = rotation_2d(pose[3])
        pitch[::2, ::2] = rotation_2d(-pose[4])
        yaw[:2, :2] = rotation_2d(pose[5])
        return Transform(yaw @ pitch @ roll, np.array(pose[:3], dtype=float))

    @staticmethod
    def from_quaternion(translation: Sequence[float], xyzw: Sequence[float]) -> "Transform":
        """From a translation and a quaternion of any length but zero."""
        x, y, z, w = np.array(xyzw) / np.linalg.norm(xyzw)
        cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
        return Transform(np.eye(3) + 2 * w * cross + 2 * cross @ cross, np.array(translation, dtype=float))

    def apply(self, points: Floats) -> Floats:
        """Points of shape (..., 3) in the parent frame."""
        return points @ self.rotation.T + self.translation

    def inverse(self) -> "Transform":
        return Transform(self.rotation.T, -self.rotation.T @ self.translation)

    def __matmul__(self, child: "Transform") -> "Transform":
        return Transform(self.rotation @ child.rotation, self.apply(child.translation))


@dataclass(frozen=True)
class Link:
    """One static transform between two named frames."""

    parent: str
    child: str
    transform: Transform


class MissingMounting(SocialMetricsError):
    """Neither the settings nor /tf_static say where a sensor sits."""


class Mountings:
    """The sensors' poses on the base: from the settings, or else from static transforms."""

    def __init__(self, settings: Settings) -> None:
        self._base = settings.robot.base_frame.lstrip("/")
        poses = {sensor: getattr(settings.mountings, sensor) for sensor in ("lidar", "camera", "scanner")}
        self._configured = {sensor: Transform.from_pose(pose) for sensor, pose in poses.items() if pose}
        self._links: dict[str, Link] = {}
        self._found: dict[str, Transform] = {}

    def add(self, links: Iterable[Link]) -> None:
        """Take in the content of a /tf_static message."""
        self._links.update((link.child, link) for link in links)
        self._found.clear()

    def of(self, sensor: Sensor, frame: str) -> Transform:
        """The pose in the base frame of the sensor whose messages name `frame`."""
        frame = frame.lstrip("/")
        if sensor in self._configured:
            return self._configured[sensor]
        if frame not in self._found:
            root, in_root = self.to_root(frame)
            base_root, base_in_root = self.to_root(self._base)
            if root != base_root:
                raise MissingMounting(
                    f"no transform from '{self._base}' to '{frame}' on /tf_static; "
                    f"set mountings.{sensor} (x, y, z, roll, pitch, yaw), or robot.base_frame if that name is wrong"
                )
            self._found[frame] = base_in_root.inverse() @ in_root
        return self._found[frame]

    def to_root(self, frame: str) -> tuple[str, Transform]:
        """The top of the static tree that holds `frame`, and the frame's pose there."""
        pose = Transform.identity()
        # Bounded, since a faulty tree can hold a loop.
        for _ in self._links:
            if frame not in self._links:
                break
            link = self._links[frame]
            frame, pose = link.parent, link.transform @ pose
        return frame, pose

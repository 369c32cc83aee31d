"""The robot and the people around it at one moment, in a world-fixed frame."""

import dataclasses
import enum
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from social_metrics.core.arrays import Bools, Floats, Ints

ROBOT_ID = "robot"


class FacingCue(enum.IntEnum):
    """What a facing direction was taken from."""

    NONE = 0
    WALKING = 1
    BODY = 2
    HEAD = 3


@dataclass(frozen=True, eq=False)
class RobotState:
    """Pose and motion of the base. The velocity is along the world's axes, not the robot's."""

    position: Floats
    yaw: float
    velocity: Floats
    yaw_rate: float

    @staticmethod
    def at_rest(x: float = 0.0, y: float = 0.0, yaw: float = 0.0) -> "RobotState":
        return RobotState(np.array([x, y], dtype=float), yaw, np.zeros(2), 0.0)


@dataclass(frozen=True, eq=False)
class People:
    """Everyone at once, a row a person. What is unknown is NaN."""

    ids: tuple[str, ...]
    position: Floats  # (n, 2)
    velocity: Floats  # (n, 2)
    covariance: Floats  # (n, 4, 4) over x, y, vx, vy
    lidar_age: Floats  # seconds since that sensor saw the person; inf if it never did
    camera_age: Floats
    body_yaw: Floats
    body_yaw_source: Ints  # a FacingCue
    body_yaw_confidence: Floats  # 0 to 1
    head_yaw: Floats
    head_yaw_source: Ints
    head_yaw_confidence: Floats
    hand_raised: Bools

    @staticmethod
    def of(
        ids: Sequence[str] = (), position: ArrayLike = (), velocity: ArrayLike | None = None, **known: Any
    ) -> "People":
        """People of whom only some columns are known."""
        count = len(ids)
        columns: dict[str, Any] = {
            "position": np.asarray(position, dtype=float).reshape(count, 2),
            "velocity": np.full((count, 2), np.nan)
            if velocity is None
            else np.asarray(velocity, dtype=float).reshape(count, 2),
            "covariance": np.full((count, 4, 4), np.nan),
            "lidar_age": np.full(count, np.nan),
            "camera_age": np.full(count, np.nan),
            "hand_raised": np.zeros(count, dtype=bool),
        }
        for part in ("body", "head"):
            columns[f"{part}_yaw"] = np.full(count, np.nan)
            columns[f"{part}_yaw_source"] = np.zeros(count, dtype=np.uint8)
            columns[f"{part}_yaw_confidence"] = np.zeros(count)
        columns.update((name, np.asarray(column)) for name, column in known.items())
        return People(tuple(ids), **columns)

    def __len__(self) -> int:
        return len(self.ids)

    def select(self, rows: Ints | Bools) -> "People":
        """Some of the people, by index or by mask."""
        columns = {field.name: getattr(self, field.name)[rows] for field in dataclasses.fields(self)[1:]}
        return People(tuple(self.ids[row] for row in np.arange(len(self))[rows]), **columns)


@dataclass(frozen=True, eq=False)
class Scene:
    """One update of the tracker, or one time step of a table."""

    t: float
    robot: RobotState | None  # None only for a table without a robot
    people: People
    run_id: str = ""  # changes when the tracker restarts or resets; ids mean nothing across runs
    frame: str = "odom"
    lidar_age: float = math.nan  # seconds since that sensor last reported; inf if it never did
    camera_age: float = math.nan

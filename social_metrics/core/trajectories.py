"""Whole tracks, for work that may use hindsight."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from social_metrics.core.arrays import Bools, Floats
from social_metrics.core.scene import Scene


@dataclass(frozen=True, eq=False)
class Track:
    """One agent over time. Times strictly increase; their steps may be uneven and hold gaps."""

    t: Floats
    position: Floats  # (n, 2)
    velocity: Floats | None = None  # (n, 2), only where the source gave it
    yaw: Floats | None = None  # NaN where unknown
    covariance: Floats | None = None  # (n, 4, 4), only for a tracker's estimates

    @staticmethod
    def of(t: Floats, position: Floats, *optional: Floats | None) -> "Track":
        """A track without those of the optional columns that hold only NaN."""
        return Track(
            t, position, *(None if column is None or np.isnan(column).all() else column for column in optional)
        )

    def located(self) -> "Track":
        """The samples whose position is known."""
        return self.select(np.asarray(np.isfinite(self.position).all(axis=1)))

    def select(self, samples: slice | Bools) -> "Track":
        """Some of the samples, by range or by mask."""
        optional = (
            None if column is None else column[samples] for column in (self.velocity, self.yaw, self.covariance)
        )
        return Track(self.t[samples], self.position[samples], *optional)


@dataclass(frozen=True, eq=False)
class Trajectories:
    """The robot and the people of one recording. Each track has its own times."""

    robot: Track | None
    people: dict[str, Track]

    @staticmethod
    def from_scenes(scenes: Iterable[Scene]) -> "Trajectories":
        """The tracks in scenes of one run of the tracker, whose times strictly increase."""
        robot_rows = []
        person_rows: dict[str, list[tuple[float, Floats, Floats, float, Floats]]] = {}
        for scene in scenes:
            if scene.robot is not None:
                robot_rows.append((scene.t, scene.robot.position, scene.robot.velocity, scene.robot.yaw))
            people = scene.people
            for row, name in enumerate(people.ids):
                person_rows.setdefault(name, []).append(
                    (scene.t, people.position[row], people.velocity[row], people.body_yaw[row], people.covariance[row])
                )
        robot = _track(robot_rows) if robot_rows else None
        return Trajectories(robot, {name: _track(rows) for name, rows in person_rows.items()})


def _track(rows: Iterable[tuple[object, ...]]) -> Track:
    return Track.of(*(np.array(column, dtype=float) for column in zip(*rows, strict=True)))

"""The robot's samples, for as long as an open encounter may need them."""

import numpy as np

from social_metrics.core.scene import RobotState
from social_metrics.core.settings.metrics import EncounterSettings
from social_metrics.core.trajectories import Track

_WIDTH = 5  # t, x, y, vx, vy


class RobotLog:
    """Kept apart from each person's samples, since the robot may swerve while they are hidden.

    It may begin with a `recorded` track. States that are no newer than that track's end are then not added.
    """

    def __init__(self, settings: EncounterSettings, recorded: Track | None = None) -> None:
        self._memory = settings.max_duration + settings.patience + 2 * settings.max_gap
        self._rows, self._count = np.empty((0, _WIDTH)), 0
        if recorded is not None:
            velocity = np.full((len(recorded.t), 2), np.nan) if recorded.velocity is None else recorded.velocity
            self._rows, self._count = np.column_stack([recorded.t, recorded.position, velocity]), len(recorded.t)

    def add(self, t: float, robot: RobotState) -> None:
        if self._count and t <= self._rows[self._count - 1, 0]:
            return
        if self._count == len(self._rows):
            kept = self._rows[self._rows[:, 0] >= t - self._memory]
            self._rows, self._count = np.concatenate([kept, np.empty((len(kept) + 1, _WIDTH))]), len(kept)
        self._rows[self._count] = t, *robot.position, *robot.velocity
        self._count += 1

    def covering(self, start: float, end: float) -> Track:
        """The fewest samples that reach from `start` to `end`."""
        t = self._rows[: self._count, 0]
        first, last = max(int(np.searchsorted(t, start, side="right")) - 1, 0), int(np.searchsorted(t, end))
        rows = self._rows[: self._count][first : last + 1]
        return Track.of(rows[:, 0], rows[:, 1:3], rows[:, 3:])

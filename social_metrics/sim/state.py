"""The true state of the robot and the people: a table with the robot in row 0. Angles never wrap."""

import numpy as np

from social_metrics.core.arrays import Floats
from social_metrics.core.trajectories import Track

X, Y, YAW, VX, VY, YAW_RATE, HEAD_YAW, GAIT_PHASE, HAND = range(9)
COLUMNS = HAND + 1
POSITION, POSE, VELOCITY = slice(X, Y + 1), slice(X, YAW + 1), slice(VX, VY + 1)
STANDING_SPEED = 0.1  # m/s, below which a velocity gives no heading


class Script:
    """A track that an agent follows exactly. Without a yaw of its own, it faces the way it moves."""

    def __init__(self, track: Track, yaw: float) -> None:
        self._t = t = track.t
        velocity = _rate(track.position, t) if track.velocity is None else track.velocity
        moving = np.hypot(*velocity.T) > STANDING_SPEED
        yaws = np.where(moving, np.arctan2(velocity[:, 1], velocity[:, 0]), np.nan) if track.yaw is None else track.yaw
        known = np.isfinite(yaws)
        yaws = np.interp(t, t[known], np.unwrap(yaws[known])) if known.any() else np.full(len(t), yaw)
        self._columns = np.column_stack([track.position, yaws, velocity, _rate(yaws, t)]).T.copy()

    def at(self, t: float) -> Floats:
        """The columns from X to YAW_RATE. Outside its times the agent stands."""
        row = np.array([np.interp(t, self._t, column) for column in self._columns])
        if not self._t[0] - 1e-9 <= t <= self._t[-1] + 1e-9:
            row[VX:] = 0
        return row


def _rate(values: Floats, t: Floats) -> Floats:
    return np.gradient(values, t, axis=0) if len(t) > 1 else np.zeros_like(values)

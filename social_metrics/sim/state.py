"""The true state of the robot and the people: a table with the robot in row 0, whose angles never wrap.

It is also given as the core's types, and as a message.
"""

import numpy as np

from social_metrics.core.arrays import Floats
from social_metrics.core.frames import wrap_angle
from social_metrics.core.scene import FacingCue, People, RobotState, Scene
from social_metrics.core.trajectories import Track, Trajectories
from social_metrics.wire.common import Fields, header_fields

WORLD_FRAME, BASE_FRAME = "odom", "base_link"

X, Y, YAW, VX, VY, YAW_RATE, HEAD_YAW, GAIT_PHASE, HAND = range(9)
COLUMNS = HAND + 1
POSITION, POSE, VELOCITY = slice(X, Y + 1), slice(X, YAW + 1), slice(VX, VY + 1)
STANDING_SPEED = 0.1  # m/s, below which a velocity gives no heading

_HAND_UP = 0.7  # of the way, where the wrist passes the chin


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


def true_scene(stamp: float, ids: tuple[str, ...], state: Floats) -> Scene:
    robot, rows = state[0], state[1:]
    certain, now = np.ones(len(rows)), np.zeros(len(rows))
    people = People.of(
        ids[1:],
        rows[:, POSITION],
        rows[:, VELOCITY],
        covariance=np.zeros((len(rows), 4, 4)),
        lidar_age=now,
        camera_age=now,
        body_yaw=wrap_angle(rows[:, YAW]),
        body_yaw_source=np.full(len(rows), FacingCue.BODY, dtype=np.uint8),
        body_yaw_confidence=certain,
        head_yaw=wrap_angle(rows[:, HEAD_YAW]),
        head_yaw_source=np.full(len(rows), FacingCue.HEAD, dtype=np.uint8),
        head_yaw_confidence=certain,
        hand_raised=rows[:, HAND] > _HAND_UP,
    )
    pose = RobotState(robot[POSITION], wrap_angle(float(robot[YAW])), robot[VELOCITY], float(robot[YAW_RATE]))
    return Scene(stamp, pose, people, "truth", WORLD_FRAME, 0.0, 0.0)


def true_trajectories(stamps: Floats, ids: tuple[str, ...], states: Floats) -> Trajectories:
    robot, *people = (
        Track(stamps, rows[:, POSITION], rows[:, VELOCITY], wrap_angle(rows[:, YAW])) for rows in states.swapaxes(0, 1)
    )
    return Trajectories(robot, dict(zip(ids[1:], people, strict=True)))


def encode_truth(stamp: float, ids: tuple[str, ...], state: Floats) -> Fields:
    return {
        "header": header_fields(stamp, WORLD_FRAME),
        "ids": ids,
        **{name: state[:, column] for name, column in (("x", X), ("y", Y), ("vx", VX), ("vy", VY))},
        "yaw": wrap_angle(state[:, YAW]),
        "head_yaw": np.append(np.nan, wrap_angle(state[1:, HEAD_YAW])),
    }

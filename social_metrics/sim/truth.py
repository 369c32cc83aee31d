"""The state table as the core's types and as a message."""

import numpy as np

from social_metrics.core.arrays import Floats
from social_metrics.core.frames import wrap_angle
from social_metrics.core.scene import FacingCue, People, RobotState, Scene
from social_metrics.core.trajectories import Track, Trajectories
from social_metrics.sim.state import HAND, HEAD_YAW, POSITION, VELOCITY, VX, VY, YAW, YAW_RATE, X, Y
from social_metrics.sim.wheels import WORLD_FRAME
from social_metrics.wire.common import Fields, header_fields

_HAND_UP = 0.7  # of the way, where the wrist passes the chin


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

"""The tracker's table: a row for each track, whether it is confirmed as a person or not."""

import dataclasses
from typing import Any

import numpy as np
from numpy.typing import NDArray

from social_metrics.core.arrays import Bools, Floats
from social_metrics.core.detections import Detections
from social_metrics.core.frames import rotation_2d
from social_metrics.core.scene import RobotState

Tracks = NDArray[Any]

_LEAST_COVARIANCE = 1e-4 * np.eye(2)  # m^2
_FARTHEST = 1e3  # m

_COLUMNS: dict[str, tuple[Any, Any]] = {
    "serial": (np.int64, 0),  # of the track; a person's id may pass from track to track
    "id": (np.int64, 0),  # 0 until it is confirmed
    "former_id": (np.int64, 0),  # if its confirmation was withdrawn
    "state": ((float, 4), 0.0),
    "covariance": ((float, (4, 4)), 0.0),
    "modes": ((float, (2, 4)), 0.0),
    "mode_covariances": ((float, (2, 4, 4)), 0.0),
    "agility": (float, 0.3),  # the chance that it is manoeuvring
    "birth_t": (float, 0.0),
    "hits": (np.int64, 0),
    "lidar_t": (float, -np.inf),  # when that sensor last saw it
    "camera_t": (float, -np.inf),
    "last_position": ((float, 2), 0.0),  # where it was when last seen
    "camera_id": (np.int64, -1),
    "camera_covariance": ((float, (2, 2)), 0.0),
    "camera_evidence": (float, 0.0),  # the camera's recent scores, decaying
    "motion_evidence": (float, 0.0),  # the LiDAR's recent steps, decaying
    "anchor": ((float, 2), 0.0),  # where it stood a while ago
    "anchor_t": (float, -np.inf),
    "score": (float, 0.0),  # the running mean of the LiDAR's score
    "score_weight": (float, 0.0),
    "height": (float, np.nan),
    "is_verified": (bool, False),  # confirmed by the camera or by motion, and not by its score alone
    "body": (complex, 0.0),  # a direction whose length is its confidence
    "body_t": (float, -np.inf),
    "head": (complex, 0.0),
    "head_t": (float, -np.inf),
    "heading": (complex, 0.0),  # of the latest walk
    "heading_t": (float, -np.inf),
    "hand_t": (float, -np.inf),
}
_BLANK = np.array(
    [tuple(default for _, default in _COLUMNS.values())],
    np.dtype([(name, kind) for name, (kind, _) in _COLUMNS.items()], align=True),
)


def blank_tracks(count: int) -> Tracks:
    return _BLANK.repeat(count)


def seen_at(tracks: Tracks) -> Floats:
    return np.maximum(tracks["lidar_t"], tracks["camera_t"])


def in_world(detections: Detections, robot: RobotState) -> Detections:
    """The usable detections, in the world's frame instead of the base's."""
    covariance = (detections.covariance + detections.covariance.swapaxes(1, 2)) / 2
    a, b, d = covariance[:, 0, 0], covariance[:, 0, 1], covariance[:, 1, 1]
    is_usable = (np.abs(detections.position) < _FARTHEST).all(axis=1) & (np.abs(detections.time_offset) < 1)
    is_usable &= (a + d < _FARTHEST) & (a >= 0) & (a * d >= b * b) & (d >= 0)
    usable, turn = select(detections, is_usable), rotation_2d(robot.yaw)
    return dataclasses.replace(
        usable,
        origin=turn @ usable.origin + robot.position,
        position=usable.position @ turn.T + robot.position,
        covariance=turn @ covariance[is_usable] @ turn.T + _LEAST_COVARIANCE,
        score=np.where(usable.score > 0, np.minimum(usable.score, 1), 0),
        body_yaw=usable.body_yaw + robot.yaw,
        head_yaw=usable.head_yaw + robot.yaw,
    )


def select(detections: Detections, rows: Bools) -> Detections:
    if np.count_nonzero(rows) == len(rows):
        return detections
    whole = ("t", "sensor", "origin", "view")
    return dataclasses.replace(
        detections, **{name: v[rows] for name, v in vars(detections).items() if name not in whole}
    )

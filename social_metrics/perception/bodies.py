"""The camera's bodies as detections in the base frame."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from social_metrics.core.arrays import Floats
from social_metrics.core.bodies import BODY_FORMATS, KEYPOINTS, Bodies, TrackingState
from social_metrics.core.detections import Detections
from social_metrics.core.frames import Transform
from social_metrics.core.settings.camera import CameraSettings
from social_metrics.perception.facing_cues import FACE, Keypoints, facing, hand_raised

_SLOTS = np.array(list(KEYPOINTS.values())).T
_TRUNK = ("left_shoulder", "right_shoulder", "left_hip", "right_hip")
_FARTHEST = 1000.0  # m: a larger coordinate is garbage
_NEAREST = 0.05  # m
_SIDEWAYS_SHARE = 0.6  # of the centre's wander: its place in the image is better known than its depth
_BEARING_ERROR = 0.006  # rad, from the detector and from what calibration leaves
_MOST_REPORTED = 1.0  # m^2
_FACE_TO_CROWN = 0.12  # m


def detect_bodies(bodies: Bodies, mounting: Transform, settings: CameraSettings) -> Detections:
    """The bodies that were seen in this image, at the time of its exposure."""
    rows = list(_measure(bodies, mounting, settings)) if len(bodies) else []
    columns: dict[str, Any] = {name: [row[name] for row in rows] for name in rows[0]} if rows else {}
    return Detections.of(bodies.stamp - settings.stamp_offset, "camera", origin=mounting.translation[:2], **columns)


def named_keypoints(bodies: Bodies, mounting: Transform) -> dict[str, Floats]:
    """The keypoints that all formats share, in the base frame; NaN where missing."""
    return dict(zip(KEYPOINTS, _points(bodies, mounting)[:, 1:].swapaxes(0, 1), strict=True))


def _points(bodies: Bodies, mounting: Transform) -> Floats:
    """Each body's centre and then its `KEYPOINTS`, in the base frame; NaN where missing."""
    points = np.zeros((len(bodies), 1 + len(KEYPOINTS), 3))
    points[:, 0] = bodies.position
    for row, body_format in enumerate(bodies.body_format.tolist()):
        if bodies.has_skeleton[row] and 0 <= body_format < len(BODY_FORMATS):
            points[row, 1:] = bodies.keypoints[row, _SLOTS[body_format]]
    # The SDK marks a missing point with NaN, infinity or three zeros.
    size = np.abs(points).max(axis=-1)
    points[~((size > 0) & (size < _FARTHEST))] = np.nan
    return mounting.apply(points)


def _measure(bodies: Bodies, mounting: Transform, settings: CameraSettings) -> Iterator[dict[str, Any]]:
    """A row of `Detections` for each body that counts."""
    eye, axes = complex(*mounting.translation[:2]), mounting.rotation[:2].T.tolist()
    columns = (bodies.ids, bodies.state, bodies.confidence, bodies.height, bodies.covariance, _points(bodies, mounting))
    for number, state, confidence, box_height, reported, (centre, *points) in zip(
        *(column.tolist() for column in columns), strict=True
    ):
        if state not in (TrackingState.OK, TrackingState.OFF) or not confidence >= settings.min_confidence:
            continue
        keypoints = {name: point for name, point in zip(KEYPOINTS, points, strict=True) if not math.isnan(point[0])}
        if math.isnan(centre[0]):
            centre = [_mean(keypoints, _TRUNK, axis) for axis in range(3)]
        sight = complex(*centre[:2]) - eye
        if not _NEAREST < abs(sight) <= settings.max_range:
            continue
        range_error = settings.depth_noise * abs(sight) ** 2
        height = _mean(keypoints, FACE, 2) + _FACE_TO_CROWN
        if math.isnan(height) and 0 < box_height < _FARTHEST:
            height = centre[2] + box_height / 2
        body, head = facing(keypoints, sight, range_error)
        yield {
            "position": centre[:2],
            "covariance": _covariance(sight, range_error, reported, axes, settings),
            "score": min(confidence / 100, 1.0),
            "height": height,
            "sensor_id": number if state == TrackingState.OK else -1,
            "body_yaw": body.yaw,
            "body_yaw_confidence": body.confidence,
            "head_yaw": head.yaw,
            "head_yaw_confidence": head.confidence,
            "hand_raised": hand_raised(keypoints),
        }


def _mean(keypoints: Keypoints, names: Sequence[str], axis: int) -> float:
    """Of those that are there; NaN if none is."""
    values = [keypoints[name][axis] for name in names if name in keypoints]
    return sum(values) / len(values) if values else math.nan


def _covariance(
    sight: complex, range_error: float, reported: list[float], axes: list[list[float]], settings: CameraSettings
) -> list[list[float]]:
    """Long along the line of sight. The SDK's own figure, along the camera's `axes`, counts only where it is larger."""
    xx, xy, xz, yy, yz, zz = (value if math.isfinite(value) else 0.0 for value in reported)

    def claimed(forward: float, left: float) -> float:
        x, y, z = (forward * axis[0] + left * axis[1] for axis in axes)
        return min(xx * x * x + yy * y * y + zz * z * z + 2 * (xy * x * y + xz * x * z + yz * y * z), _MOST_REPORTED)

    cos, sin = sight.real / abs(sight), sight.imag / abs(sight)
    along = max(settings.centre_noise**2 + range_error**2, claimed(cos, sin))
    across = max(
        (_SIDEWAYS_SHARE * settings.centre_noise) ** 2 + (_BEARING_ERROR * abs(sight)) ** 2, claimed(-sin, cos)
    )
    shared = (along - across) * cos * sin
    return [[along * cos**2 + across * sin**2, shared], [shared, along * sin**2 + across * cos**2]]

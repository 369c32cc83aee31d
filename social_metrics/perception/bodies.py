"""The camera's bodies as detections in the base frame."""

import numpy as np

from social_metrics.core.arrays import Bools, Floats
from social_metrics.core.bodies import BODY_FORMATS, KEYPOINTS, Bodies, TrackingState
from social_metrics.core.detections import Detections
from social_metrics.core.frames import Transform
from social_metrics.core.settings.camera import CameraSettings
from social_metrics.perception.facing_cues import FACE, facing, hand_raised

_SLOTS = np.array(list(KEYPOINTS.values())).T
_TRUNK = ("left_shoulder", "right_shoulder", "left_hip", "right_hip")
_UPPER_TRIANGLE = np.array([[0, 1, 2], [1, 3, 4], [2, 4, 5]])
_FARTHEST = 1000.0  # m: a larger coordinate is garbage
_NEAREST = 0.05  # m
_SIDEWAYS_SHARE = 0.6  # of the centre's wander: its place in the image is better known than its depth
_BEARING_ERROR = 0.006  # rad, from the detector and from what calibration leaves
_MAX_REPORTED_VARIANCE = 1.0  # m^2
_FACE_TO_CROWN = 0.12  # m


def detect_bodies(bodies: Bodies, mounting: Transform, settings: CameraSettings) -> Detections:
    """The bodies that were seen in this image, at the time of its exposure."""
    keypoints = named_keypoints(bodies, mounting)
    centre = mounting.apply(_or_nan(bodies.position))
    centre = np.where(np.isnan(centre), _mean([keypoints[name] for name in _TRUNK]), centre)
    sight = (centre - mounting.translation) @ np.array([1, 1j, 0])
    kept: Bools = (bodies.state == TrackingState.OK) | (bodies.state == TrackingState.OFF)
    kept &= (np.abs(sight) > _NEAREST) & (np.abs(sight) <= settings.max_range)
    kept &= bodies.confidence >= settings.min_confidence
    centre, sight, box_height = centre[kept], sight[kept], bodies.height[kept]
    keypoints = {name: points[kept] for name, points in keypoints.items()}
    range_error = settings.depth_noise * np.abs(sight) ** 2
    crown = _mean([keypoints[name] for name in FACE])[:, 2] + _FACE_TO_CROWN
    box_top = centre[:, 2] + np.where((box_height > 0) & (box_height < _FARTHEST), box_height / 2, np.nan)
    return Detections.of(
        bodies.stamp - settings.stamp_offset,
        "camera",
        centre[:, :2],
        origin=mounting.translation[:2],
        covariance=_covariance(sight, range_error, bodies.covariance[kept], mounting, settings),
        score=np.minimum(bodies.confidence[kept].astype(float) / 100, 1),
        height=np.where(np.isnan(crown), box_top, crown),
        sensor_id=np.where(bodies.state == TrackingState.OK, bodies.ids, -1)[kept],
        hand_raised=hand_raised(keypoints),
        **facing(keypoints, sight, range_error),  # type: ignore[arg-type]
    )


def _or_nan(points: Floats) -> Floats:
    """The SDK marks a missing point with NaN, infinity or three zeros."""
    size = np.abs(points).max(axis=-1, keepdims=True)
    return np.where((size > 0) & (size < _FARTHEST), points, np.nan).astype(float)


def named_keypoints(bodies: Bodies, mounting: Transform) -> dict[str, Floats]:
    """The keypoints that all formats share, in the base frame; NaN where missing."""
    known = bodies.has_skeleton & (bodies.body_format >= 0) & (bodies.body_format < len(BODY_FORMATS))
    slots = _SLOTS[np.where(known, bodies.body_format, 0)]
    points = mounting.apply(_or_nan(bodies.keypoints[np.arange(len(bodies))[:, None], slots]))
    points[~known] = np.nan
    return dict(zip(KEYPOINTS, points.swapaxes(0, 1), strict=True))


def _mean(points: list[Floats]) -> Floats:
    """Of those that are there; NaN if none is."""
    count = np.isfinite(points).sum(axis=0)
    return np.nansum(points, axis=0) / np.where(count, count, np.nan)


def _covariance(
    sight: np.ndarray, range_error: Floats, reported: Floats, mounting: Transform, settings: CameraSettings
) -> Floats:
    """Long along the line of sight. The SDK's own figure counts only where it is larger."""
    turns = (sight / np.abs(sight))[:, None] * np.array([1, 1j])
    axes = np.stack([turns.real, turns.imag], axis=2)
    along = settings.centre_noise**2 + range_error**2
    across = (_SIDEWAYS_SHARE * settings.centre_noise) ** 2 + (_BEARING_ERROR * np.abs(sight)) ** 2
    in_camera = axes @ mounting.rotation[:2]
    matrices = np.where(np.isfinite(reported), reported, 0)[:, _UPPER_TRIANGLE]
    claimed = np.minimum((in_camera @ matrices * in_camera).sum(axis=2), _MAX_REPORTED_VARIANCE)
    variances = np.maximum(np.column_stack([along, across]), claimed)
    return axes.transpose(0, 2, 1) @ (variances[..., None] * axes)

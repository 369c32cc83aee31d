"""Which way chest and head point in one image, and whether a hand is up.

Keypoints are in the base frame, by name, of shape (people, 3), and NaN where missing.
"""

import math
from collections.abc import Mapping

import numpy as np

from social_metrics.core.arrays import Bools, Floats
from social_metrics.core.frames import wrap_angle

FACE = ("nose", "left_eye", "right_eye", "left_ear", "right_ear")
# An adult's keypoints seen from above, in metres: forward + i left.
_TRUNK = {"left_shoulder": 0.18j, "right_shoulder": -0.18j, "left_hip": 0.1j, "right_hip": -0.1j}
_HEAD = dict(zip(FACE, (0.105, 0.08 + 0.032j, 0.08 - 0.032j, 0.075j, -0.075j), strict=True))
_WIDTHS = {"shoulder": (0.15, 0.5), "hip": (0.08, 0.36)}  # m, from a small child's to a large adult's
_FACE_SPAN = 0.28  # m between any two keypoints of one face, with their noise
_SCALES = (0.4, 1.8)  # of a fitted shape against the adult's
_JOINT_NOISE = 0.02  # m along the line of sight, close up
_JOINT_DEPTH_SHARE = 1 / 3  # of a body's range error, by which its joints differ from each other
_SIDEWAYS_NOISE, _BEARING_NOISE = 0.01, 0.002  # m, and rad (a pixel and a half)
_HALF_CONFIDENCE = 0.35  # rad of standard deviation that make the confidence 0.5
_NECK = math.radians(120)  # no head turns farther from the chest
_HAND_ABOVE_SHOULDER, _ARM = 0.1, 0.95  # m


def facing(keypoints: Mapping[str, Floats], sight: np.ndarray, range_error: Floats) -> dict[str, Floats]:
    """The facing columns of `Detections`. `sight` runs from the camera to each person, as x + iy."""
    distance = np.abs(sight)
    noise = np.hypot(_JOINT_NOISE, _JOINT_DEPTH_SHARE * range_error), _SIDEWAYS_NOISE + _BEARING_NOISE * distance
    trunk, face = (
        np.stack([keypoints[name][:, 0] + 1j * keypoints[name][:, 1] for name in shape], axis=1)
        * (distance / sight)[:, None]
        for shape in (_TRUNK, _HEAD)
    )
    for pair, (narrowest, widest) in zip((trunk[:, :2], trunk[:, 2:]), _WIDTHS.values(), strict=True):
        width = np.abs(pair[:, 0] - pair[:, 1])
        pair[~((width > narrowest) & (width < widest))] = np.nan
        # Leaning moves the shoulders against the hips, and says nothing of facing.
        pair -= pair.mean(axis=1, keepdims=True)
    near = (np.abs(face[:, :, None] - face[:, None]) < _FACE_SPAN).sum(axis=2)
    face[2 * near <= np.isfinite(face).sum(axis=1, keepdims=True)] = np.nan
    body_yaw, body_confidence = _fitted_yaw(trunk, np.array(list(_TRUNK.values())), *noise, unknowns=6)
    head_yaw, head_confidence = _fitted_yaw(face, np.array(list(_HEAD.values())), *noise, unknowns=4)
    twisted = (np.abs(wrap_angle(head_yaw - body_yaw)) > _NECK) & (head_confidence < body_confidence)
    head_yaw[twisted], head_confidence[twisted] = np.nan, 0
    return {
        "body_yaw": wrap_angle(body_yaw + np.angle(sight)),
        "body_yaw_confidence": body_confidence,
        "head_yaw": wrap_angle(head_yaw + np.angle(sight)),
        "head_yaw_confidence": head_confidence,
    }


def _fitted_yaw(
    points: np.ndarray, shape: np.ndarray, along: Floats, across: Floats, unknowns: int
) -> tuple[Floats, Floats]:
    """The turn that lays `shape` on the points, whose real axis is the line of sight, and a confidence.

    Weighted least squares for points = offset + turn * shape, which is linear in the complex `turn`. Depth counts
    less than place in the image, so a nose off the middle of a face says more than the depth of the ears.
    `unknowns` counts the numbers taken from the points: two for the turn, and two for each offset.
    """
    seen = np.isfinite(points)
    count = seen.sum(axis=1)
    points, shapes = (np.where(seen, values, 0) for values in (points, shape))
    points, shapes = (
        seen * (v - v.sum(axis=1, keepdims=True) / np.maximum(count, 1)[:, None]) for v in (points, shapes)
    )

    def whitened(values: np.ndarray) -> Floats:
        return np.concatenate([values.real / along[:, None], values.imag / across[:, None]], axis=1)

    design, observed = np.stack([whitened(shapes), whitened(1j * shapes)], axis=1), whitened(points)
    covariance = np.linalg.inv(design @ design.transpose(0, 2, 1) + 1e-9 * np.eye(2))
    solution = (covariance @ design @ observed[..., None])[..., 0]
    turn = solution[:, 0] + 1j * solution[:, 1]
    valid = (count >= 2) & (np.abs(turn) > _SCALES[0]) & (np.abs(turn) < _SCALES[1])
    misfit = ((observed - np.einsum("ni,nik->nk", solution, design)) ** 2).sum(axis=1) / np.maximum(
        2 * count - unknowns, 1
    )
    tangent = solution[:, ::-1] * (-1, 1) / np.maximum(np.abs(turn), _SCALES[0])[:, None] ** 2
    variance = np.einsum("ni,nij,nj->n", tangent, covariance, tangent) * np.maximum(misfit, 1)
    return np.where(valid, np.angle(turn), np.nan), np.where(valid, 1 / (1 + variance / _HALF_CONFIDENCE**2), 0)


def hand_raised(keypoints: Mapping[str, Floats]) -> Bools:
    """A wrist is clearly above its shoulder, and no farther from it than an arm is long."""
    arms = np.array([keypoints[f"{side}_wrist"] - keypoints[f"{side}_shoulder"] for side in ("left", "right")])
    return ((arms[..., 2] > _HAND_ABOVE_SHOULDER) & (np.linalg.norm(arms, axis=2) < _ARM)).any(axis=0)

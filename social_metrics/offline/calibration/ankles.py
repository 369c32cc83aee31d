"""The camera's height and tilt, from the ankle that a walker stands on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from social_metrics.core.arrays import Floats, Ints
from social_metrics.core.frames import Transform
from social_metrics.core.sensors import Bodies
from social_metrics.offline.calibration.fitting import levelled, standard_errors
from social_metrics.perception.camera import named_keypoints

ANKLE_HEIGHT = 0.07  # m: 4 % of an adult's height
_FARTHEST = 8.0  # m
_OUTLIER = 0.08  # m
_MIN_ANKLES = 45
_SURE = 4.0  # standard errors by which a tilt must differ from the declared one to replace it


@dataclass(frozen=True)
class CameraLevel:
    mounting: Transform
    height_error: float  # m, the standard error
    residual: float  # m, the median


def fit_camera_level(images: Sequence[Bodies], walker_ids: Ints, declared: Transform) -> CameraLevel | None:
    """The mounting that puts those bodies' ankles at their usual height. None if too few ankles were seen."""
    t, ankles = _standing_ankles(images, walker_ids, declared)
    if len(t) < _MIN_ANKLES:
        return None
    # The rise of the ankles with the camera's height, and with the tangents of its roll and pitch.
    slopes = np.column_stack([np.ones(len(t)), ankles[:, 1], -ankles[:, 0]])
    wanted = ANKLE_HEIGHT - ankles[:, 2]
    values, errors, residuals = _robust_fit(t, slopes, wanted)
    if (np.abs(values[1:]) < _SURE * errors[1:]).all():
        values, errors, residuals = _robust_fit(t, slopes[:, :1], wanted)
    roll, pitch = values[1:] if len(values) > 1 else (0, 0)
    up = np.array([-pitch, roll, 1])
    mounting = levelled(declared, up, ANKLE_HEIGHT + (values[0] - ANKLE_HEIGHT) / np.linalg.norm(up))
    return CameraLevel(mounting, float(errors[0]), float(np.median(np.abs(residuals))))


def _standing_ankles(images: Sequence[Bodies], walker_ids: Ints, declared: Transform) -> tuple[Floats, Floats]:
    """The stamps and the lower ankles, from the camera along the base frame's axes."""
    turned = Transform(declared.rotation, np.zeros(3))
    stamps, ankles = [], []
    for bodies in images:
        keypoints = named_keypoints(bodies, turned)
        left, right = keypoints["left_ankle"], keypoints["right_ankle"]
        usable = np.isin(bodies.ids, walker_ids) & (np.linalg.norm(left + right, axis=1) / 2 < _FARTHEST)
        ankles.append(np.where(left[:, 2:] < right[:, 2:], left, right)[usable])
        stamps += [bodies.stamp] * len(ankles[-1])
    return np.array(stamps), np.concatenate(ankles)


def _robust_fit(t: Floats, slopes: Floats, wanted: Floats) -> tuple[Floats, Floats, Floats]:
    start = np.linalg.lstsq(slopes, wanted, rcond=None)[0]
    fit = least_squares(lambda values: slopes @ values - wanted, start, loss="soft_l1", f_scale=_OUTLIER)
    return fit.x, standard_errors(t, fit.jac, fit.fun), fit.fun

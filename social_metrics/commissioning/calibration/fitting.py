"""What the fits share."""

import math

import numpy as np
from transforms3d.euler import mat2euler

from social_metrics.core.arrays import Floats
from social_metrics.core.errors import SocialMetricsError
from social_metrics.core.frames import Transform

_BLOCK = 2.0  # s: errors farther apart than this count as independent
_MIN_BLOCKS = 5


class Undetermined(SocialMetricsError):
    """The data do not fix a value. The text names the cause and the remedy."""


def levelled(declared: Transform, up: Floats, height: float) -> Transform:
    """The mounting at that height with the declared x, y and yaw. `up` is where the declared one puts the vertical."""
    x, y, z = up @ declared.rotation
    roll, pitch = math.atan2(y, z), math.atan2(-x, math.hypot(y, z))
    return Transform.from_pose([*declared.translation[:2], height, roll, pitch, mat2euler(declared.rotation)[2]])


def standard_errors(t: Floats, jacobian: Floats, residuals: Floats) -> Floats:
    """Of each parameter of a least-squares fit, by leaving out one block of time after another: noise persists."""
    _, block = np.unique((t - t.min()) // _BLOCK, return_inverse=True)
    count, size = block.max() + 1, jacobian.shape[1]
    if count < _MIN_BLOCKS:
        return np.full(size, np.inf)
    information, gradient = np.zeros((count, size, size)), np.zeros((count, size))
    np.add.at(information, block, jacobian[:, :, None] * jacobian[:, None])
    np.add.at(gradient, block, jacobian * residuals[:, None])
    whole = information.sum(axis=0) + 1e-9 * np.eye(size)
    changes = np.linalg.solve(whole - information, gradient[..., None])[..., 0]
    # Never less than independent noise would leave, as in a direction that the data do not reach at all.
    independent = np.diag(np.linalg.inv(whole)) * np.mean(residuals**2)
    return np.sqrt(np.maximum((count - 1) * changes.var(axis=0), independent))

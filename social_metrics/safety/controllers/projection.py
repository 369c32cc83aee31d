"""The control nearest to a reference, among those that meet linear conditions."""

import numpy as np
from scipy.optimize import nnls

from social_metrics.core.arrays import Floats
from social_metrics.safety.controllers.bases import dot

Limits = tuple[Floats, Floats]

# Conditions are soft by this much, so that contradictory ones (a person on each side) share their violation.
_SOFTNESS = 1e-6
# A limit outweighs a condition by the square of this.
_LIMIT_WEIGHT = 1e3


def nearest_control(reference: Floats, slopes: Floats, excess: Floats, limits: Limits | None = None) -> Floats:
    """The u nearest to `reference` with `excess + slopes . (u - reference) <= 0` for every condition.

    Args:
        reference: (controls, ...), within the limits.
        slopes: (controls, conditions, ...).
        excess: (conditions, ...), by how much the reference breaks each; -inf where one does not apply.
        limits: The least and greatest control. These, or several conditions, need a single robot, not a batch.
    """
    if len(excess) == 1 and limits is None:
        slope = slopes[:, 0]
        return reference - slope * (np.maximum(excess[0], 0) / (dot(slope, slope) + _SOFTNESS))
    if not (excess > 0).any():
        return reference
    if limits is None:
        return reference + _least_change(slopes, excess)
    low, high = limits[0] - reference, limits[1] - reference
    within_reach = excess + np.maximum(slopes.T * low, slopes.T * high).sum(axis=1) > 0
    walls = _LIMIT_WEIGHT * np.eye(len(reference))
    change = _least_change(
        np.hstack([slopes[:, within_reach], walls, -walls]),
        np.concatenate([excess[within_reach], -_LIMIT_WEIGHT * high, _LIMIT_WEIGHT * low]),
    )
    return np.clip(reference + change, *limits)


def _least_change(slopes: Floats, excess: Floats) -> Floats:
    """Solves the quadratic programme through its dual, which is a non-negative least-squares problem."""
    applies = np.isfinite(excess)
    slopes, excess = slopes[:, applies], excess[applies]
    root = np.sqrt(_SOFTNESS)
    matrix = np.vstack([slopes, root * np.eye(len(excess))])
    multipliers, _ = nnls(matrix, np.concatenate([np.zeros(len(slopes)), excess / root]), maxiter=30 * len(excess))
    return -slopes @ multipliers

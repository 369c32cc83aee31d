"""A smoothing spline whose stiffness follows the path: straight where it is straight, supple where it turns."""

import numpy as np
from scipy.linalg import solveh_banded

from social_metrics.core.arrays import Floats
from social_metrics.metrics.geometry import dot

# Agility is the spectral density of an agent's acceleration along each axis, in m^2/s^3.
FIRST_AGILITY = 0.01  # stiff enough to ignore a gait, supple enough to see a swerve
MANOEUVRE_TIME = 0.5  # s for which an acceleration lasts
NEIGHBOURHOOD = 4.0  # s over which agility is judged
ROUNDS = 3


def smooth(t: Floats, points: Floats, variance: Floats, least_agility: float) -> tuple[Floats, Floats]:
    """The fitted points, and the agility around each. Needs three points; those without variance are not moved."""
    steps = np.diff(t)
    agility = np.full(len(steps), max(FIRST_AGILITY, least_agility))
    for _ in range(ROUNDS - 1):
        _, acceleration = _spline(steps, points, variance, agility)
        agility = least_agility + MANOEUVRE_TIME * _local_mean(t, dot(acceleration, acceleration) / 2)
    return _spline(steps, points, variance, agility)[0], np.append(agility, agility[-1])


def _spline(steps: Floats, points: Floats, variance: Floats, agility: Floats) -> tuple[Floats, Floats]:
    """Reinsch's banded solution: the fitted points, and the acceleration in each step."""
    before, after = 1 / steps[:-1], 1 / steps[1:]
    centre = -before - after
    drift = agility * steps
    # The covariance of successive changes of slope, from the agent's own agility and from the noise.
    bands = np.zeros((3, len(centre)))
    bands[0] = (drift[:-1] + drift[1:]) / 3
    bands[0] += before**2 * variance[:-2] + centre**2 * variance[1:-1] + after**2 * variance[2:]
    bands[1, :-1] = drift[1:-1] / 6 + after[:-1] * (centre[:-1] * variance[1:-2] + centre[1:] * variance[2:-1])
    bands[2, :-2] = after[:-2] * before[2:] * variance[2:-2]
    slope_changes = np.diff(np.diff(points, axis=0) / steps[:, None], axis=0)
    bending = np.zeros_like(points)
    bending[1:-1] = solveh_banded(bands, slope_changes, lower=True, check_finite=False)
    shear = np.zeros((len(points) + 1, 2))
    shear[1:-1] = np.diff(bending, axis=0) / steps[:, None]
    return points - variance[:, None] * np.diff(shear, axis=0), agility[:, None] * (bending[1:] + bending[:-1]) / 2


def _local_mean(t: Floats, per_step: Floats) -> Floats:
    integral = np.append(0.0, np.cumsum(per_step * np.diff(t)))
    middles = (t[1:] + t[:-1]) / 2
    start, end = np.maximum(middles - NEIGHBOURHOOD / 2, t[0]), np.minimum(middles + NEIGHBOURHOOD / 2, t[-1])
    return np.maximum(np.interp(end, t, integral) - np.interp(start, t, integral), 0.0) / (end - start)

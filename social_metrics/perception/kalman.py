"""The constant-velocity Kalman filter over x, y, vx, vy. Leading axes are for many tracks at once.

`noise` is the spectral density of the acceleration, in m^2/s^3.
"""

import numpy as np

from social_metrics.core.arrays import Floats

PLANE = np.eye(2)
_COFACTOR_SIGNS = np.array([[1.0, -1.0], [-1.0, 1.0]])


def transition(dt: float) -> Floats:
    matrix = np.eye(4)
    matrix[0, 2] = matrix[1, 3] = dt
    return matrix


def predict(state: Floats, covariance: Floats, dt: float, noise: Floats | float) -> tuple[Floats, Floats]:
    step, (a, b, c) = transition(dt), (dt**3 / 3, dt**2 / 2, dt)
    growth = np.array([[a, 0, b, 0], [0, a, 0, b], [b, 0, c, 0], [0, b, 0, c]])
    return state @ step.T, step @ covariance @ step.T + noise * growth


def spread_of_speed(dt: Floats, sigma: float) -> Floats:
    """The covariance of a state whose place was known `dt` ago and whose velocity is not."""
    covariance = np.zeros((len(dt), 4, 4))
    for place, speed in ((0, 2), (1, 3)):
        covariance[:, place, place], covariance[:, speed, speed] = dt * dt, 1
        covariance[:, place, speed] = covariance[:, speed, place] = dt
    return sigma**2 * covariance


def expect(state: Floats, covariance: Floats, lead: Floats, noise: Floats | float) -> tuple[Floats, Floats, Floats]:
    """What a measurement taken `lead` seconds after the state's time, or before it, should show.

    Returns its position, the covariance of that, and the covariance between the state and it.
    """
    lead = lead[..., None, None]
    cross = covariance[..., :2] + lead * covariance[..., 2:]
    spread = cross[..., :2, :] + lead * cross[..., 2:, :] + noise / 3 * np.abs(lead) ** 3 * PLANE
    return state[..., :2] + lead[..., 0] * state[..., 2:], spread, cross


def correct(
    state: Floats, covariance: Floats, cross: Floats, residual: Floats, spread: Floats
) -> tuple[Floats, Floats]:
    """`spread` is the covariance of the residual."""
    gain = cross @ (spread[..., ::-1, ::-1] * (_COFACTOR_SIGNS / determinant(spread)[..., None, None]))
    covariance = covariance - gain @ cross.swapaxes(-1, -2)
    return state + (gain @ residual[..., None])[..., 0], (covariance + covariance.swapaxes(-1, -2)) / 2


def determinant(matrices: Floats) -> Floats:
    return matrices[..., 0, 0] * matrices[..., 1, 1] - matrices[..., 0, 1] * matrices[..., 1, 0]


def squared_distance(residual: Floats, spread: Floats) -> Floats:
    """Mahalanobis's, in the plane."""
    x, y = residual[..., 0], residual[..., 1]
    return (spread[..., 1, 1] * x * x - 2 * spread[..., 0, 1] * x * y + spread[..., 0, 0] * y * y) / determinant(spread)

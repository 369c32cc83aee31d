"""The constant-velocity Kalman filter over x, y, vx, vy, for many tracks at once."""

import numpy as np

from social_metrics.core.arrays import Floats

_PLANE = np.eye(2)


def transition(dt: float) -> Floats:
    matrix = np.eye(4)
    matrix[0, 2] = matrix[1, 3] = dt
    return matrix


def process_noise(dt: float, acceleration_noise: float) -> Floats:
    a, b, c = dt**3 / 3, dt**2 / 2, dt
    return acceleration_noise * np.array([[a, 0, b, 0], [0, a, 0, b], [b, 0, c, 0], [0, b, 0, c]])


def predict(state: Floats, covariance: Floats, dt: float, acceleration_noise: float) -> tuple[Floats, Floats]:
    step = transition(dt)
    return state @ step.T, step @ covariance @ step.T + process_noise(dt, acceleration_noise)


def expect(state: Floats, covariance: Floats, lead: Floats, acceleration_noise: float) -> tuple[Floats, Floats, Floats]:
    """What a measurement taken `lead` seconds after the state's time, or before it, should show.

    Returns its position, the covariance of that, and the covariance between the state and it.
    """
    lead = lead[:, None, None]
    cross = covariance[:, :, :2] + lead * covariance[:, :, 2:]
    spread = cross[:, :2] + lead * cross[:, 2:] + acceleration_noise / 3 * np.abs(lead) ** 3 * _PLANE
    return state[:, :2] + lead[:, 0] * state[:, 2:], spread, cross


def correct(
    state: Floats, covariance: Floats, cross: Floats, residual: Floats, spread: Floats
) -> tuple[Floats, Floats]:
    """`spread` is the covariance of the residual."""
    gain = cross @ inverse(spread)
    covariance = covariance - gain @ cross.swapaxes(1, 2)
    return state + (gain @ residual[:, :, None])[:, :, 0], (covariance + covariance.swapaxes(1, 2)) / 2


def determinant(matrices: Floats) -> Floats:
    return matrices[:, 0, 0] * matrices[:, 1, 1] - matrices[:, 0, 1] * matrices[:, 1, 0]


def inverse(matrices: Floats) -> Floats:
    """Of symmetric 2 x 2 matrices."""
    return matrices[:, ::-1, ::-1] * ((1, -1), (-1, 1)) / determinant(matrices)[:, None, None]


def squared_distance(residual: Floats, spread: Floats) -> Floats:
    """Mahalanobis's."""
    x, y = residual.T
    return (spread[:, 1, 1] * x * x - 2 * spread[:, 0, 1] * x * y + spread[:, 0, 0] * y * y) / determinant(spread)

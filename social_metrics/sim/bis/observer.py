"""The Kalman filter through which the controllers see a body."""

import numpy as np
from scipy.linalg import solve_discrete_are

from social_metrics.core.arrays import Floats
from social_metrics.sim.bis.bodies import MAX_ACCELERATION, REAL, STEP

NOISE = 0.02  # standard deviation of each measured quantity and each control, in its own unit

# The acceleration is a random walk that may cross a quarter of its limit in a frame.
_ACCELERATION_CHANGE = MAX_ACCELERATION / 4


def _steady_update() -> Floats:
    """The matrix from (last estimate, measurement) to the next estimate, once the gain has settled."""
    motion = np.array([[1, STEP, STEP**2 / 2], [0, 1, STEP], [0, 0, 1]])
    measured = np.eye(2, 3)
    jolt = _ACCELERATION_CHANGE * motion[:, 2]
    noise = NOISE**2 * np.eye(2)
    covariance = solve_discrete_are(motion.T, measured.T, np.outer(jolt, jolt), noise)
    gain = covariance @ measured.T @ np.linalg.inv(measured @ covariance @ measured.T + noise)
    return np.hstack([(np.eye(3) - gain @ measured) @ motion, gain]).astype(REAL)


class Observer:
    """Position, velocity and acceleration along each axis, from noisy positions and velocities."""

    def __init__(self, position: Floats) -> None:
        self._update = _steady_update()
        self._stack = np.zeros((self._update.shape[1], *position.shape), REAL)
        self._stack[0] = position

    def observe(self, position: Floats, velocity: Floats) -> Floats:
        """The estimate, stacked along a new first axis."""
        stack = self._stack
        stack[3], stack[4] = position, velocity
        stack[:3] = estimate = (self._update @ stack.reshape(len(stack), -1)).reshape(3, *position.shape)
        return estimate

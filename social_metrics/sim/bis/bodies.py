"""What moves in the arena: its dynamics and limits, how it heads for a goal, and how the controllers see it."""

import math

import numpy as np
from scipy.linalg import solve_discrete_are

from social_metrics.core.arrays import Floats
from social_metrics.safety.controllers.bases import Ball, Mecanum, Unicycle, Wheeled, norm

FRAME_RATE = 20
STEP = 1 / FRAME_RATE
# Single precision halves the time of a sweep, and its rounding is far below the arena's noise.
REAL = np.float32

MAX_SPEED = 2.0  # m/s, along each axis
MAX_ACCELERATION = 4.0  # m/s^2, along each axis
MAX_YAW_RATE = math.pi
MAX_WHEEL_SPEED = 2.8  # m/s; a mecanum wheel runs at the sum of the forward and the sideways speed

_DASH_DISTANCE = 2.0  # m; farther from its goal, a ball accelerates as hard as it can
_DAMPING = 2.0  # 1/s, beside a stiffness of 1/s^2
_TURN_GAIN = 2.0  # 1/s

NOISE = 0.02  # standard deviation of each measured quantity and each control, in its own unit

# The acceleration is a random walk that may cross a quarter of its limit in a frame.
_ACCELERATION_CHANGE = MAX_ACCELERATION / 4


def _full_thrust(direction: Floats) -> Floats:
    return MAX_ACCELERATION * direction / np.maximum(np.abs(direction).max(axis=0), 1e-9)


def _approach(to_goal: Floats, velocity: Floats) -> Floats:
    return np.where(norm(to_goal) > _DASH_DISTANCE, _full_thrust(to_goal), to_goal - _DAMPING * velocity)


def _saturated(value: Floats, limit: float) -> Floats:
    return np.minimum(np.maximum(value, -limit), limit)


class BallBody:
    """A double integrator, in space or on the floor."""

    def __init__(self, position: Floats) -> None:
        self.position = position
        self.velocity = np.zeros_like(position)

    def estimated(self, position: Floats, velocity: Floats, yaw_error: Floats) -> Ball:
        """The body as its own controller sees it."""
        return Ball(position, velocity)

    def reference(self, base: Ball, goal: Floats) -> Floats:
        return _approach(goal - base.position, base.velocity)

    def advance(self, control: Floats, noise: Floats) -> None:
        acceleration = _saturated(control, MAX_ACCELERATION) + noise[: len(control)]
        self._move(_saturated(self.velocity + STEP * acceleration, MAX_SPEED))

    def _move(self, velocity: Floats) -> None:
        self.position = self.position + STEP / 2 * (self.velocity + velocity)
        self.velocity = velocity


class HurriedBall(BallBody):
    """The passive human: a ball that keeps up its thrust, and brakes with a share of it near the goal."""

    _BRAKING_SHARES = ((1.0, 0.4), (_DASH_DISTANCE, 0.3))  # (within this distance, share)

    def reference(self, base: Ball, goal: Floats) -> Floats:
        to_goal = goal - base.position
        distance = norm(to_goal)
        share = np.select(*zip(*((distance <= reach, REAL(part)) for reach, part in self._BRAKING_SHARES), strict=True))
        return ((1 - share) * _full_thrust(to_goal) - share * _full_thrust(base.velocity)).astype(REAL)


class _WheeledBody(BallBody):
    def __init__(self, position: Floats) -> None:
        super().__init__(position)
        self.yaw = np.zeros_like(position[0])
        self._forward = self._left = np.zeros_like(self.yaw)

    def _roll(self, yaw_rate: Floats, noise: Floats) -> None:
        self.yaw = self.yaw + STEP * (_saturated(yaw_rate, MAX_YAW_RATE) + noise)
        cos, sin = np.cos(self.yaw), np.sin(self.yaw)
        self._move(np.stack([cos * self._forward - sin * self._left, sin * self._forward + cos * self._left]))


class UnicycleBody(_WheeledBody):
    """Turns toward its goal, and drives along its heading."""

    def estimated(self, position: Floats, velocity: Floats, yaw_error: Floats) -> Ball:
        return Unicycle(position, velocity, self.yaw + yaw_error)

    def reference(self, base: Wheeled, goal: Floats) -> Floats:  # type: ignore[override]
        ahead, left = base.to_body(goal - base.position)
        return np.stack([ahead - _DAMPING * base.to_body(base.velocity)[0], _TURN_GAIN * np.arctan2(left, ahead)])

    def advance(self, control: Floats, noise: Floats) -> None:
        acceleration = _saturated(control[0], MAX_ACCELERATION) + noise[0]
        self._forward = _saturated(self._forward + STEP * acceleration, MAX_SPEED)
        self._roll(control[1], noise[1])


class MecanumBody(_WheeledBody):
    """Makes for its goal like a ball, without turning, as fast as its wheels allow."""

    def estimated(self, position: Floats, velocity: Floats, yaw_error: Floats) -> Ball:
        return Mecanum(position, velocity, self.yaw + yaw_error)

    def reference(self, base: Ball, goal: Floats) -> Floats:
        return base.control_for(super().reference(base, goal))

    def advance(self, control: Floats, noise: Floats) -> None:
        change = STEP * (_saturated(control[:2], MAX_ACCELERATION) + noise[:2])
        forward, left = self._forward + change[0], self._left + change[1]
        scale = MAX_WHEEL_SPEED / np.maximum(np.abs(forward) + np.abs(left), MAX_WHEEL_SPEED)
        self._forward, self._left = scale * forward, scale * left
        self._roll(control[2], noise[2])


# Each model's body, and the dimensions of its arena.
MODELS: dict[str, tuple[type[BallBody], int]] = {
    "ball": (BallBody, 3),
    "unicycle": (UnicycleBody, 2),
    "mecanum": (MecanumBody, 2),
}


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
    """A Kalman filter: position, velocity and acceleration along each axis, from noisy positions and velocities."""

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

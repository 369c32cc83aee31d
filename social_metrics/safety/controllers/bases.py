"""Robots as a controller sees them: where they are, and how a control accelerates them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from social_metrics.core.arrays import Floats

# Below about this speed (m/s), turning no longer moves a unicycle sideways, so it is not asked to.
_STEERING_SPEED = 0.5


def dot(a: Floats, b: Floats) -> Floats:
    return np.einsum("i...,i...->...", a, b)


def norm(a: Floats) -> Floats:
    return np.sqrt(dot(a, a))


@dataclass(frozen=True, eq=False)
class Ball:
    """A point in any number of dimensions, whose control is its acceleration."""

    position: Floats
    velocity: Floats

    def sensitivity(self, direction: Floats) -> Floats:
        """The acceleration along `direction` that one unit of each control gives."""
        return direction

    def control_for(self, acceleration: Floats) -> Floats:
        """The control that comes nearest to giving a Cartesian acceleration."""
        return acceleration


@dataclass(frozen=True, eq=False)
class Wheeled(Ball):
    """A base on the floor. Its velocity is along the world's axes, and turns with it."""

    yaw: Floats

    @cached_property
    def _heading(self) -> tuple[Floats, Floats]:
        return np.cos(self.yaw), np.sin(self.yaw)

    def to_body(self, vector: Floats) -> tuple[Floats, Floats]:
        """The forward and leftward parts of a vector."""
        cos, sin = self._heading
        return cos * vector[0] + sin * vector[1], cos * vector[1] - sin * vector[0]

    def _by_turning(self, direction: Floats) -> Floats:
        return self.velocity[0] * direction[1] - self.velocity[1] * direction[0]


class Unicycle(Wheeled):
    """Controls: forward acceleration and yaw rate."""

    def sensitivity(self, direction: Floats) -> Floats:
        return np.stack([self.to_body(direction)[0], self._by_turning(direction)])

    def control_for(self, acceleration: Floats) -> Floats:
        forward, turning = self.sensitivity(acceleration)
        return np.stack([forward, turning / (dot(self.velocity, self.velocity) + _STEERING_SPEED**2)])


class Mecanum(Wheeled):
    """Controls: the rates of change of forward and of leftward speed, and yaw rate."""

    def sensitivity(self, direction: Floats) -> Floats:
        return np.stack([*self.to_body(direction), self._by_turning(direction)])

    def control_for(self, acceleration: Floats) -> Floats:
        forward, left = self.to_body(acceleration)
        return np.stack([forward, left, np.zeros_like(left)])

"""The five control laws of Wei and Liu (arXiv 1908.01883), behind `safe_control`.

With x' = f + g u, u0 the reference control, phi the energy function, and L = (dphi/dx) g.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from social_metrics.core.arrays import Floats
from social_metrics.safety.controllers.bases import Ball, dot, norm
from social_metrics.safety.controllers.projection import Limits, nearest_control

_LEAST_DISTANCE = 1e-6  # m; keeps the direction to someone at the robot's own centre finite


class Tuning(NamedTuple):
    """A controller's three parameters. Arrays give a batch of tunings."""

    d_min: float | Floats
    k: float | Floats  # the weight of the closing speed; the barrier function's T
    gain: float | Floats  # c, eta or gamma


class Others(NamedTuple):
    """Whom to avoid. Each array is (dimensions, people, ...)."""

    position: Floats
    velocity: Floats
    acceleration: Floats


@dataclass(frozen=True, eq=False)
class _Problem:
    """One step's geometry, with the people on the axis after the components."""

    tuning: Tuning
    base: Ball
    reference: Floats
    limits: Limits | None
    away: Floats  # unit vectors from each person to the robot
    distance: Floats
    distance_rate: Floats
    free_acceleration: Floats  # d'' under zero control

    def energy(self) -> Floats:
        """phi = d_min^2 - d^2 - k d', which is positive where it is unsafe."""
        return self.tuning.d_min**2 - self.distance**2 - self.tuning.k * self.distance_rate

    def push(self) -> Floats:
        """-c dphi/dv in Cartesian space, summed over the people with phi > 0."""
        return (self.away * (self.tuning.gain * self.tuning.k * (self.energy() > 0))).sum(axis=1)

    def limited(self, control: Floats) -> Floats:
        return control if self.limits is None else np.clip(control, *self.limits)

    def nearest_with(self, remainder: Floats) -> Floats:
        """The nearest control with `remainder - k d'' <= 0`, the form that every rate condition takes."""
        k = self.tuning.k
        slopes = -k * self.base.sensitivity(self.away)
        excess = remainder - k * self.free_acceleration + dot(slopes, self.reference[:, None])
        return nearest_control(self.reference, slopes, excess, self.limits)


def _potential_field(problem: _Problem) -> Floats:
    """PFM. Where phi > 0: u0 - c L^T, formed in Cartesian space and then turned into a control."""
    return problem.limited(problem.reference + problem.base.control_for(problem.push()))


def _sliding_mode(problem: _Problem) -> Floats:
    """SMA. Where phi > 0: u0 - c L^T."""
    return problem.limited(problem.reference + problem.base.sensitivity(problem.push()))


def _safe_set(problem: _Problem) -> Floats:
    """SSA. Where phi > 0: the u nearest to u0 with phi' <= -eta."""
    remainder = problem.tuning.gain - 2 * problem.distance * problem.distance_rate
    return problem.nearest_with(np.where(problem.energy() > 0, remainder, -np.inf))


def _barrier_function(problem: _Problem) -> Floats:
    """BFM. Everywhere: the u nearest to u0 with h' <= -gamma h, where h = d_min - d - T d'.

    Departure: the authors' code stays near 2 u0.
    """
    d_min, horizon, gamma = problem.tuning
    barrier = d_min - problem.distance - horizon * problem.distance_rate
    return problem.nearest_with(gamma * barrier - problem.distance_rate)


def _sublevel_safe_set(problem: _Problem) -> Floats:
    """SSS. The u nearest to u0 with phi' <= -gamma phi: everywhere, as in the authors' code."""
    return problem.nearest_with(problem.tuning.gain * problem.energy() - 2 * problem.distance * problem.distance_rate)


CONTROLLERS: dict[str, Callable[[_Problem], Floats]] = {
    "potential_field": _potential_field,
    "sliding_mode": _sliding_mode,
    "safe_set": _safe_set,
    "barrier_function": _barrier_function,
    "sublevel_safe_set": _sublevel_safe_set,
}


def safe_control(
    controller: str, tuning: Tuning, base: Ball, reference: Floats, others: Others, limits: Limits | None = None
) -> Floats:
    """The reference control, corrected by the named controller so as to keep away from the others.

    Either one robot meets any number of people, or each robot of a batch meets one person, without `limits`.
    """
    offset = base.position[:, None] - others.position
    velocity = base.velocity[:, None] - others.velocity
    distance = np.maximum(norm(offset), _LEAST_DISTANCE)
    away = offset / distance
    rate = dot(away, velocity)
    free_acceleration = (dot(velocity, velocity) - rate**2) / distance - dot(away, others.acceleration)
    problem = _Problem(tuning, base, reference, limits, away, distance, rate, free_acceleration)
    return CONTROLLERS[controller](problem)

"""Exponential averages over entities that come and go, and the velocities that those give."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from social_metrics.core.arrays import Floats, Ints
from social_metrics.core.vectors import Points

LONGEST_STEP = 1.5  # s; a longer one is a gap
_VELOCITY_TIME = 0.25  # s over which a velocity is taken from positions
_LONGEST_VELOCITY_TIME = 1.0  # s, for a noisy track
_VELOCITY_NOISE = 0.2  # m/s along each axis, which the time is lengthened to keep to
_STILL = 2.5  # standard deviations of its noise below which a velocity is none
_NOISE_TIME = 2.0  # s over which the noise of positions is judged
_NOISE_STEP = 0.35  # s; over longer steps, noise cannot be told from manoeuvres


@dataclass(frozen=True, eq=False)
class Step:
    """How one step follows from the last."""

    dt: float  # inf at the first
    earlier: Ints | None  # each entity's row at the last step, -1 for a newcomer; None if the rows are the same

    def carry(self, values: np.ndarray, fill: Any) -> np.ndarray:
        """Values of the last step, by entity or by pair, in the rows of this one."""
        if self.earlier is None:
            return values
        padded = np.full([size + 1 for size in values.shape], fill, values.dtype)
        padded[(slice(-1),) * values.ndim] = values
        return padded[np.ix_(*[self.earlier] * values.ndim)]

    def carry_rows(self, rows: Ints) -> Ints:
        """Like `carry`, for values that are themselves rows. One that is gone becomes -1."""
        if self.earlier is None:
            return rows
        moved = np.full(len(rows) + 1, -1)
        moved[self.earlier] = np.arange(len(self.earlier))
        moved[-1] = -1
        return moved[self.carry(rows, -1)]

    def kept(self, time_constant: float) -> float:
        """The share of an exponential average that outlasts this step."""
        return math.exp(-self.dt / time_constant)

    @property
    def is_short(self) -> bool:
        """Whether the last step still says something about motion and facing."""
        return self.dt <= LONGEST_STEP


class AveragedVelocity:
    """Velocities from how far each entity is from an average of its past positions; NaN without a recent one."""

    def __init__(self) -> None:
        self._trail, self._age = np.zeros(0, complex), np.zeros(0)
        self._noise = _PositionNoise()

    def update(self, position: Points, step: Step) -> Points:
        trail, age = step.carry(self._trail, np.nan), step.carry(self._age, np.nan) + step.dt
        is_known = np.isfinite(age) & step.is_short
        moved, age = np.where(is_known, position - trail, 0), np.where(is_known, age, 1.0)
        noise = self._noise.update(position, step)
        kept = np.exp(-step.dt / np.clip(noise / _VELOCITY_NOISE, _VELOCITY_TIME, _LONGEST_VELOCITY_TIME))
        self._trail, self._age = position - kept * moved, kept * age * is_known
        # Or noise would set people who stand in motion, and apart from each other.
        is_real = np.abs(moved) >= _STILL * np.minimum(noise, _VELOCITY_NOISE * age)
        return np.where(is_known, moved * is_real / age, np.nan)


class _PositionNoise:
    """The standard deviation of each entity's positions, from how far they fall from the line of the two before."""

    def __init__(self) -> None:
        self._position, self._move, self._dt = np.zeros(0, complex), np.zeros(0, complex), math.inf
        self._sum, self._weight = np.zeros(0), np.zeros(0)

    def update(self, position: Points, step: Step) -> Floats:
        move, kept = position - step.carry(self._position, np.nan), step.kept(_NOISE_TIME)
        self._sum, self._weight = kept * step.carry(self._sum, 0.0), kept * step.carry(self._weight, 0.0)
        if max(step.dt, self._dt) <= _NOISE_STEP:
            ratio = step.dt / self._dt
            variance = np.abs(move - ratio * step.carry(self._move, np.nan)) ** 2 / (4 * (1 + ratio + ratio**2))
            self._sum += np.fmax(variance, 0.0)
            self._weight += np.isfinite(variance)
        self._position, self._move, self._dt = position, move, step.dt
        return np.sqrt(self._sum / np.maximum(self._weight, 1.0))

"""A steady velocity and facing for each entity, also where a scene gives none."""

import math
from typing import NamedTuple

import numpy as np

from social_metrics.core.arrays import Bools, Floats, Ints, between
from social_metrics.core.scene import FacingCue, People
from social_metrics.engagement.plane import Points, unit
from social_metrics.engagement.steps import Step

_VELOCITY_TIME = 0.25  # s over which a velocity is taken from positions
_LONGEST_VELOCITY_TIME = 1.0  # s, for a noisy track
_VELOCITY_NOISE = 0.2  # m/s along each axis, which the time is lengthened to keep to
_STILL = 2.5  # standard deviations of its noise below which a velocity is none
_NOISE_TIME = 2.0  # s over which the noise of positions is judged
_NOISE_STEP = 0.35  # s; over longer steps, noise cannot be told from manoeuvres
_SMOOTHING_TIME = 0.15  # s, of a measured facing
_FADING_TIME = 30.0  # s in which trust fades that someone still faces as they last did
ROUGH = 0.45  # the confidence, at most, of a facing that is inferred or remembered
_LEAST_CONFIDENCE = 0.2  # a cue below this gives way to the next


class Facing(NamedTuple):
    direction: Points  # of unit length; 0 where unknown
    cue: Ints  # a FacingCue
    confidence: Floats


def measured_facing(people: People) -> tuple[Facing, Points]:
    """From the head, unless the body is far more certain; and where the chest faces, 0 if unknown."""
    has_body = np.isfinite(people.body_yaw) & (people.body_yaw_confidence >= _LEAST_CONFIDENCE)
    body_confidence = np.where(has_body, people.body_yaw_confidence, 0.0)
    has_head = np.isfinite(people.head_yaw)
    has_head &= people.head_yaw_confidence >= np.maximum(body_confidence / 2, _LEAST_CONFIDENCE)
    chest = np.exp(1j * np.where(has_body, people.body_yaw, 0.0)) * has_body
    facing = Facing(
        np.where(has_head, np.exp(1j * np.where(has_head, people.head_yaw, 0.0)), chest),
        np.where(has_head, people.head_yaw_source, people.body_yaw_source * has_body),
        np.where(has_head, people.head_yaw_confidence, body_confidence),
    )
    return facing, chest


class FacingMemory:
    """A measured facing, smoothed; else the way someone walks; else the last facing, with fading confidence."""

    def __init__(self) -> None:
        self._last = Facing(np.zeros(0, complex), np.zeros(0, int), np.zeros(0))

    def update(self, measured: Facing, velocity: Points, is_walking: Bools, step: Step) -> Facing:
        direction, cue, confidence = (step.carry(column, 0) for column in self._last)
        confidence = np.minimum(confidence, ROUGH) * (step.kept(_FADING_TIME) * step.is_short)
        # A tracker's own guess from walking counts only where there is nothing better.
        is_measured = (measured.cue >= FacingCue.BODY.value) | (measured.confidence > confidence)
        by_heading = is_walking & (measured.cue < FacingCue.BODY.value)
        kept = step.kept(_SMOOTHING_TIME)
        direction = np.where(is_measured, kept * direction + (1 - kept) * measured.direction, direction)
        direction = np.where(by_heading, unit(velocity), direction)
        cue = np.where(by_heading, FacingCue.WALKING.value, np.where(is_measured, measured.cue, cue))
        confidence = np.where(by_heading, ROUGH, np.maximum(confidence, measured.confidence))
        is_known = confidence >= _LEAST_CONFIDENCE
        self._last = Facing(direction * is_known, cue * is_known, confidence * is_known)
        # The average keeps its length, or a turn right round could never get past zero.
        return self._last._replace(direction=unit(self._last.direction))


class VelocityMemory:
    """Velocities from how far each entity is from an average of its past positions; NaN without a recent one."""

    def __init__(self) -> None:
        self._trail, self._age = np.zeros(0, complex), np.zeros(0)
        self._noise = _PositionNoise()

    def update(self, position: Points, step: Step) -> Points:
        trail, age = step.carry(self._trail, np.nan), step.carry(self._age, np.nan) + step.dt
        is_known = np.isfinite(age) & step.is_short
        moved, age = np.where(is_known, position - trail, 0), np.where(is_known, age, 1.0)
        noise = self._noise.update(position, step)
        kept = np.exp(-step.dt / between(noise / _VELOCITY_NOISE, _VELOCITY_TIME, _LONGEST_VELOCITY_TIME))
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

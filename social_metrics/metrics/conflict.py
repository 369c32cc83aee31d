"""Conflict potential, contributions and responsibility (Wenzel and Probst). All broadcast."""

import enum

import numpy as np

from social_metrics.core.arrays import Floats, Ints
from social_metrics.core.vectors import dot
from social_metrics.motion.noise import SIGNIFICANT
from social_metrics.motion.prediction import closest_encounter, distance_after, time_to_closest

STILL = 0.05  # m/s; a slower relative motion has no direction worth extrapolating
UNMISTAKABLE = 1.0  # m/s; a faster one always counts, or ignorance would read as safety
ESTABLISHED = 0.9  # share of the peak potential from which a conflict counts as established
DISTRUST = 2.0  # a potential is discounted by about this many of its standard uncertainties


class Reason(enum.IntEnum):
    """Why a responsibility is undefined."""

    DEFINED = 0
    NO_CONFLICT = 1
    NO_APPROACH = 2
    TOO_NOISY = 3
    NO_MOTION = 4


def noise_floor(velocity_std: Floats) -> Floats:
    """The least relative speed that is not put down to noise."""
    return np.clip(SIGNIFICANT * velocity_std, STILL, UNMISTAKABLE)


def believed(v: Floats, min_speed: Floats | float) -> Floats:
    """The relative velocity, or zero where it is too slow to tell from noise."""
    return v * (dot(v, v) >= np.square(min_speed))[..., None]


def predicted_encounter(r: Floats, v: Floats, min_speed: Floats | float = STILL) -> tuple[Floats, Floats]:
    """pDCE and the time to the closest encounter."""
    return closest_encounter(r, believed(v, min_speed))


def conflict_potential(r: Floats, v: Floats, reach: float, min_speed: Floats | float = STILL) -> Floats:
    """1 on a collision course, falling to 0 for a miss by `reach`."""
    time = time_to_closest(r, v) * (dot(v, v) >= np.square(min_speed))
    return np.maximum(1 - distance_after(r, v, time) / reach, 0.0)


def contributions(
    r: Floats,
    robot_before: Floats,
    robot_now: Floats,
    person_before: Floats,
    person_now: Floats,
    reach: float,
    min_speed: Floats | float = STILL,
) -> tuple[Floats, Floats]:
    """What the robot's and the person's changes of velocity each did to the potential. Negative resolves.

    Each is averaged over acting first and acting second, so the two add up to the whole change at any step length.
    """
    velocities = [person - robot for person in (person_before, person_now) for robot in (robot_before, robot_now)]
    neither, robot_alone, person_alone, both = conflict_potential(r, np.array(velocities), reach, min_speed)
    whole, lead = both - neither, robot_alone - person_alone
    return (whole + lead) / 2, (whole - lead) / 2


def credible(potential: Floats, std: Floats | float) -> Floats:
    """The potential, discounted where it is uncertain, so that a fluke of noise is not taken for the peak."""
    return potential * np.exp(-DISTRUST * std)


def resolving_steps(potential: Floats, distance: Floats, std: Floats | float = 0.0) -> tuple[Ints, Ints]:
    """The step at which the conflict is established, and the closest step. Time is the last axis."""
    closest = np.argmin(distance, axis=-1)
    approach = np.where(np.arange(potential.shape[-1]) <= closest[..., None], credible(potential, std), 0.0)
    return np.argmax(approach >= ESTABLISHED * approach.max(axis=-1, keepdims=True), axis=-1), closest


def responsibilities(
    potential: Floats, robot: Floats, human: Floats, distance: Floats, min_potential: float, std: Floats | float = 0.0
) -> tuple[Floats, Floats]:
    """Each agent's share in resolving the conflict; NaN where there was none.

    Time is the last axis. Item k of `robot` and `human` is the contribution made between steps k - 1 and k.
    """
    first, last = (step[..., None] for step in resolving_steps(potential, distance, std))
    steps = np.arange(potential.shape[-1])
    # A stop or a turn that ends the approach runs a little past the closest step. While two part, both are exactly 0.
    is_over = np.logical_or.accumulate((steps > last) & (robot == 0) & (human == 0), axis=-1)
    counted = (steps > first) & ~is_over
    initial = np.take_along_axis(potential, first, axis=-1)[..., 0]
    initial = np.where(initial >= ESTABLISHED * min_potential, initial, np.nan)
    return (
        np.where(counted, -robot, 0.0).sum(axis=-1) / initial,
        np.where(counted, -human, 0.0).sum(axis=-1) / initial,
    )


def potential_std(position_std: Floats, velocity_std: Floats, ttce: Floats, reach: float) -> Floats:
    """The uncertainty of the potential: that of a velocity grows with the time over which it is extrapolated."""
    return np.minimum(np.hypot(position_std, velocity_std * ttce) / reach, 1.0)


def responsibility_std(share: Floats, own_std: Floats, other_std: Floats, initial: Floats) -> Floats:
    """The uncertainty of an agent's share, from what each agent's noise does to the fall of the potential."""
    return np.hypot((1 - share) * own_std, share * other_std) / initial

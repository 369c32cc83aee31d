"""The comfort predictors (Jafari et al.), and how an encounter differs from the conditions of their study."""

import enum
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from social_metrics.core.arrays import Bools, Floats, Ints
from social_metrics.core.settings import Settings
from social_metrics.core.settings.metrics import COMFORT_VARIABLES, ComfortSettings

# Rounding must not drop a pass at exactly 1 m into the bin below.
_EDGE_TOLERANCE = 1e-6


class Flag(enum.IntFlag):
    """Why a verdict may not hold."""

    CONTACT = 1
    OTHER_SPEED = 2
    NOT_HEAD_ON = 4
    OTHERS_NEAR = 8


class Verdicts(NamedTuple):
    """The composite, and three verdicts: 1 for comfortable, 0 for not, NaN where it cannot be told."""

    comfort_score: Floats
    comfortable: Floats
    comfortable_by_distance: Floats
    comfortable_by_pttc: Floats


def points(values: ArrayLike, edges: Sequence[float], weights: Sequence[float]) -> Floats:
    """The weight of the bin that each value falls in. A value on an edge is in the upper bin."""
    values = np.asarray(values, dtype=float)
    # For a few edges, counting is several times quicker than a search.
    bins = sum((values >= edge - _EDGE_TOLERANCE for edge in edges), np.zeros(values.shape, np.int16))
    return np.where(np.isnan(values), np.nan, np.asarray(weights, dtype=float).take(bins))


def predict_comfort(variables: Mapping[str, ArrayLike], settings: ComfortSettings) -> Verdicts:
    """The predictors, from the six variables by name.

    An undefined variable leaves the composite undefined. Its verdict stands if no value of that variable could turn it.
    """
    lowest = highest = score = np.zeros(())
    for name in COMFORT_VARIABLES:
        edges, weights = settings.bins(name)
        earned = points(variables[name], edges, weights)
        score = score + earned
        lowest = lowest + np.fmax(earned, min(weights))
        highest = highest + np.fmin(earned, max(weights))
    threshold = settings.score_threshold - _EDGE_TOLERANCE
    return Verdicts(
        score,
        np.where(lowest >= threshold, 1.0, np.where(highest < threshold, 0.0, np.nan)),
        points(variables["min_distance"], [settings.distance_threshold], [0, 1]),
        points(variables["min_pttc"], [settings.pttc_threshold], [0, 1]),
    )


def contact_distance(settings: Settings) -> float:
    """The distance between centres below which the robot touches a person."""
    return max(settings.robot.length, settings.robot.width) / 2 + settings.comfort.body_radius


def comfort_flags(
    variables: Mapping[str, ArrayLike], head_on: Bools | bool, others_near: Bools | bool, settings: Settings
) -> Ints:
    """The bits of `Flag` that apply."""
    speed = np.asarray(variables["robot_speed"])
    slowest, fastest = settings.comfort.study_speeds
    return (
        Flag.CONTACT.value * (np.asarray(variables["min_distance"]) < contact_distance(settings))
        + Flag.OTHER_SPEED.value * ((speed < slowest) | (speed > fastest))
        + Flag.NOT_HEAD_ON.value * np.logical_not(head_on)
        + Flag.OTHERS_NEAR.value * np.asarray(others_near)
    )

"""The metrics that were in use before conflict and comfort: the robot's motion, and how near people came."""

import numpy as np

from social_metrics.core.arrays import Floats
from social_metrics.metrics.geometry import TINY

BIS_RATE = 20.0  # Hz; the benchmark sums over frames, with no time step


def bis_safety(distance: Floats, limit: float = 2.0) -> Floats:
    """The safety score of Wei and Liu: 0 at best, and lower for each approach within `limit`. Time is the last axis.

    The sum of ln(d / limit) |d'| over frames is an integral over d, so it is exact at any sample rate.
    """
    near = np.clip(distance, TINY, limit)
    antiderivative = near * (np.log(near / limit) - 1)
    return BIS_RATE * np.minimum(antiderivative[..., :-1] - antiderivative[..., 1:], 0.0).sum(axis=-1)

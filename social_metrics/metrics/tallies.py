"""What the live metrics carry from one update to the next: one record a person."""

import numpy as np
from numpy.typing import NDArray

from social_metrics.core.arrays import Bools, Floats

Tallies = NDArray[np.void]

# Each field's shape and first value. These describe the last step; the rest start afresh with each encounter.
_CARRIED: dict[str, tuple[tuple[int, ...], float]] = {
    "t": ((), np.nan),
    "r": ((2,), np.nan),
    "lagging_r": ((2,), np.nan),
    "velocity": ((2,), np.nan),
    "robot_velocity": ((2,), np.nan),
    "potential": ((), np.nan),
}
_SUMMED: dict[str, tuple[tuple[int, ...], float]] = {
    "intensity": ((), 0.0),
    "peak": ((), 0.0),
    "peak_std": ((), 0.0),
    "resolved": ((2,), 0.0),  # by the robot and by the person, since the peak
    "is_resolving": ((), 0.0),
    "shares": ((2,), np.nan),  # as they stood at the closest step so far
    "shares_std": ((), np.nan),
    "driven": ((), 0.0),
    "speed_sum": ((), 0.0),
    "min_distance": ((), np.inf),
    "lateral_distance": ((), np.nan),
    "abreast_t": ((), np.nan),
    "max_curvature": ((), 0.0),
    "min_pttc": ((), np.inf),
    "distance_at_min_pttc": ((), np.nan),
    "head_on": ((), 0.0),  # metres of approach made head-on, less those made otherwise
    "others_near": ((), 0.0),
}
TALLY = np.dtype([(name, float, shape) for name, (shape, _) in (_CARRIED | _SUMMED).items()])
NEW_TALLY = np.array([tuple(start for _, start in (_CARRIED | _SUMMED).values())], TALLY)


def restart(tallies: Tallies, rows: Bools) -> None:
    """Begin new encounters."""
    for name, (_, start) in _SUMMED.items():
        tallies[name][rows] = start


def keep(tallies: Tallies, rows: Bools, **values: Floats) -> None:
    """Set fields, in some rows only."""
    for name, value in values.items():
        tallies[name][rows] = value[rows]

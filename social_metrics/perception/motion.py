"""How tracks move: two interacting constant-velocity filters, one for steady walking and one for manoeuvres.

One filter alone must either follow the sway of each step, which spoils velocities, or lag when someone stops.
"""

import math

import numpy as np

from social_metrics.core.arrays import Bools, Floats, Ints, between
from social_metrics.core.settings.perception import TrackerSettings
from social_metrics.perception import kalman
from social_metrics.perception.tracks import Tracks

FIRST_SPEED = 1.2  # m/s: the standard deviation of a new track's velocity along each axis
_STEADY_FOR, _AGILE_FOR = 12.0, 1.0  # s, on average
_LEAST_CHANCE = 1e-4


class Motion:
    """Keeps the columns `modes`, `mode_covariances` and `agility`, and their mixture in `state` and `covariance`."""

    def __init__(self, settings: TrackerSettings) -> None:
        self._noises = np.array([settings.steady_noise, settings.agile_noise])

    def start(self, tracks: Tracks, places: Floats, covariance: Floats, ago: Floats) -> None:
        """Begin new rows at places that were measured so long ago."""
        tracks["state"][:, :2] = places
        tracks["covariance"] = kalman.spread_of_speed(ago, FIRST_SPEED)
        tracks["covariance"][:, :2, :2] += covariance
        tracks["modes"], tracks["mode_covariances"] = tracks["state"][:, None], tracks["covariance"][:, None]

    def predict(self, tracks: Tracks, dt: float, slowing: Floats) -> None:
        """`slowing` is the share of its velocity that each track keeps."""
        to_agile, to_steady = (-math.expm1(-dt / duration) for duration in (_STEADY_FOR, _AGILE_FOR))
        before = tracks["agility"]
        agility = before * (1 - to_steady) + (1 - before) * to_agile
        # For each mode, the chance that it was the agile one a moment ago.
        was_agile = np.column_stack([before * to_steady / (1 - agility), before * (1 - to_steady) / agility])
        modes, covariances = _mixed(tracks["modes"][:, None], tracks["mode_covariances"][:, None], was_agile)
        modes[..., 2:] *= slowing[:, None, None]
        modes, covariances = kalman.predict(modes, covariances, dt, self._noises[:, None, None])
        _store(tracks, slice(None), modes, covariances, agility)

    def correct(self, tracks: Tracks, rows: Ints, places: Floats, noise: Floats, lead: Floats) -> None:
        """Apply measurements taken `lead` seconds after the tracks' time, or before it."""
        modes, covariances = tracks["modes"][rows], tracks["mode_covariances"][rows]
        expected, spread, cross = kalman.expect(modes, covariances, lead[:, None], self._noises[:, None, None])
        residual, spread = places[:, None] - expected, spread + noise[:, None]
        cost = (kalman.squared_distance(residual, spread) + np.log(kalman.determinant(spread))) / 2
        before = tracks["agility"][rows]
        odds = before / (1 - before) * np.exp(np.minimum(cost[:, 0] - cost[:, 1], 30))
        agility = between(odds / (1 + odds), _LEAST_CHANCE, 1 - _LEAST_CHANCE)
        _store(tracks, rows, *kalman.correct(modes, covariances, cross, residual, spread), agility)

    def loosen(self, tracks: Tracks, rows: Ints | Bools, doubt: Floats) -> None:
        """Add to the covariance of positions."""
        tracks["mode_covariances"][rows, :, :2, :2] += doubt[:, None]


def _mixed(modes: Floats, covariances: Floats, agility: Floats) -> tuple[Floats, Floats]:
    """The mean and covariance of the two modes, which lie along the last axis but those of a state."""
    steady, difference = modes[..., 0, :], modes[..., 1, :] - modes[..., 0, :]
    share = agility[..., None, None]
    between = (1 - share) * (difference[..., :, None] * difference[..., None, :])
    within = covariances[..., 0, :, :]
    return steady + share[..., 0] * difference, within + share * (covariances[..., 1, :, :] - within + between)


def _store(tracks: Tracks, rows: Ints | slice, modes: Floats, covariances: Floats, agility: Floats) -> None:
    tracks["modes"][rows], tracks["mode_covariances"][rows], tracks["agility"][rows] = modes, covariances, agility
    tracks["state"][rows], tracks["covariance"][rows] = _mixed(modes, covariances, agility)

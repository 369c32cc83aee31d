"""How noisy a track is, judged from the track itself."""

import math

import numpy as np

from social_metrics.core.arrays import Floats
from social_metrics.metrics.geometry import norm, or_zero

ORDER = 4  # differences of this order vanish on any smooth path
HALF_SWINGS = (0.3, 0.5)  # s; samples this far apart show the swing of each step, and of each stride, at its largest
BRIEF = 0.1  # s
SWING_TO_TRACE = 300.0  # how much larger a slow gait is over half a swing than over a brief time
# An error that lasts this long averages out like one independent error in that time.
SWAY_MEMORY = 0.15  # s
TRACKER_MEMORY = 0.15  # s
SIGNIFICANT = 3.0  # standard deviations
GREATEST_VARIANCE = 100.0  # some trackers say infinity for what they do not know


def scatter(t: Floats, points: Floats, spacing: int = 1, quantile: float = 0.75) -> Floats:
    """The standard deviation, along each axis, of what is not smooth in `points`; 0 where there are too few.

    `t` has shape (..., n) and `points` (..., n, 2); NaN marks an absent sample. Only samples `spacing` apart are
    compared. A quantile sets the level, so that the corners of a clean track do not count as noise.
    """
    count = t.shape[-1] - ORDER * spacing
    if count < 1:
        return np.zeros(t.shape[:-1])
    windows = [slice(k * spacing, k * spacing + count) for k in range(ORDER + 1)]
    times = [t[..., window] for window in windows]
    weights = [1 / math.prod(own - other for other in times if other is not own) for own in times]
    middle = points[..., windows[ORDER // 2], :]
    difference = sum(
        (points[..., window, :] - middle) * np.asarray(weight)[..., None]
        for window, weight in zip(windows, weights, strict=True)
    )
    sizes = np.sort(norm(np.asarray(difference)) / np.sqrt(sum(weight**2 for weight in weights)), axis=-1)
    rank = (np.isfinite(sizes).sum(axis=-1, keepdims=True) * quantile).astype(int)
    # The size of a round Gaussian error follows Rayleigh's distribution.
    return or_zero(np.take_along_axis(sizes, rank, axis=-1)[..., 0]) / math.sqrt(-2 * math.log(1 - quantile))


def sway(t: Floats, points: Floats, period: float) -> Floats:
    """Like `scatter`, for what is smooth from sample to sample but not from stride to stride."""
    brief, *swings = (scatter(t, points, max(round(time / period), 1), quantile=0.5) for time in (BRIEF, *HALF_SWINGS))
    # A gait never lets up, so it leaves a trace over a brief time too. The corners of a clean path do not.
    return np.minimum(np.max(swings, axis=0), SWING_TO_TRACE * brief)


def axis_variances(covariance: Floats) -> Floats:
    """The variances of position and of velocity, each averaged over both axes: shape (2, n) from (n, 4, 4)."""
    variances = np.minimum(np.abs(np.diagonal(covariance, axis1=1, axis2=2)), GREATEST_VARIANCE)
    return variances.reshape(-1, 2, 2).mean(axis=2).T

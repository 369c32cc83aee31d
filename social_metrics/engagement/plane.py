"""Places and directions as complex numbers, x + iy, which halves the work on every pair."""

import numpy as np

from social_metrics.core.arrays import Floats

Points = np.ndarray  # complex


def as_complex(points: Floats) -> Points:
    return points[..., 0] + 1j * points[..., 1]


def as_xy(points: Points) -> Floats:
    return np.stack([points.real, points.imag], axis=-1)


def unit(vectors: Points) -> Points:
    """The direction of each; 0 stays 0."""
    return vectors / np.maximum(np.abs(vectors), 1e-12)

"""Triples of points that are in line but for rounding, and their true orientation."""

from fractions import Fraction

import numpy as np


def near_collinear(count=20_000):
    random = np.random.default_rng(0)
    a, b = random.uniform(-10, 10, (2, count, 2)) * 10.0 ** random.integers(-3, 4, (2, count, 1))
    c = a + random.uniform(-1, 2, (count, 1)) * (b - a)
    return a, b, c + np.spacing(c) * random.integers(-1, 2, c.shape)


def true_signs(a, b, c):
    """By the shoelace formula in rationals."""
    signs = []
    for row in np.hstack([a, b, c]).tolist():
        ax, ay, bx, by, cx, cy = map(Fraction, row)
        area = ax * (by - cy) + bx * (cy - ay) + cx * (ay - by)
        signs.append((area > 0) - (area < 0))
    return np.array(signs)


def floating_signs(a, b, c):
    (ux, uy), (vx, vy) = (b - a).T, (c - a).T
    return np.sign(ux * vy - uy * vx)

"""On which side of a line a point lies, without rounding error."""

from fractions import Fraction

import numpy as np

from social_metrics.core.arrays import Floats

_HALF_ULP = 2.0**-53
# Shewchuk (1997): rounding moves the determinant by at most this share of its two products' sizes.
_RELATIVE_ERROR = (3 + 16 * _HALF_ULP) * _HALF_ULP
_UNDERFLOW_ERROR = 1e-300


def orientation(a: Floats, b: Floats, c: Floats) -> Floats:
    """+1 where c is left of the line from a to b, -1 right of it, 0 on it.

    The points are finite and broadcast to a shape (n, ..., 2). Floating point decides wherever its error bound
    proves the sign, and rational arithmetic elsewhere.
    """
    with np.errstate(all="ignore"):
        left = (b[..., 0] - a[..., 0]) * (c[..., 1] - a[..., 1])
        right = (b[..., 1] - a[..., 1]) * (c[..., 0] - a[..., 0])
        determinant = left - right
        proven = np.abs(determinant) > _RELATIVE_ERROR * (np.abs(left) + np.abs(right)) + _UNDERFLOW_ERROR
    sign = np.sign(determinant)
    if not proven.all():
        doubtful = np.nonzero(~proven)
        sign[doubtful] = _exact(*(np.broadcast_to(point, (*sign.shape, 2))[doubtful] for point in (a, b, c)))
    return sign


def _exact(a: Floats, b: Floats, c: Floats) -> Floats:
    # Shared corners and lines along an axis are most of the doubtful cases, and need no arithmetic.
    both_products_vanish = ((a == b) | (a == c)[:, ::-1]).all(axis=1)
    sign = np.zeros(len(a))
    for row in np.flatnonzero(~both_products_vanish & (b != c).any(axis=1)):
        ax, ay, bx, by, cx, cy = (Fraction(float(value)) for value in (*a[row], *b[row], *c[row]))
        determinant = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
        sign[row] = (determinant > 0) - (determinant < 0)
    return sign

"""How each of many paths passes each person: the formulas of `metrics`, rearranged for half a million steps a call.

A path runs straight and steadily between its points and people keep their velocities, so every least value has a closed
form on each segment. All follow from r.r, r.v and v.v, which matrix products give for all pairs at once.
"""

from typing import NamedTuple

import numpy as np

from social_metrics.core.arrays import Bools, Floats, Ints
from social_metrics.core.settings import Settings
from social_metrics.metrics.classic import bis_safety
from social_metrics.metrics.conflict import STILL

_ELEMENTS_AT_ONCE = 64_000  # enough to hide the cost of a numpy call, and few enough for the processor's cache
_ROUNDING = 1e-14  # share of its squares that is added to v.v, which then stays above 0
_NOT_CLOSING = 1e-9  # m^2/s of -r.v, below which rounding decides its sign
_TIE = 1e-10  # m^2 between squared distances that count as equal
_INSTANT = np.array(1e-50)  # s left to a pair that is not closing, whose squared PTTC then passes _NEVER
_NEVER = 1e50  # s^2

# glibc keeps free memory only up to twice the largest block that it has freed. After this one it keeps a call's arrays,
# which saves a sixth of the time in page faults.
np.empty(1_000_000)


class Passes(NamedTuple):
    """Arrays of shape (people, paths)."""

    min_distance: Floats
    closest_segment: Ints
    min_pttc: Floats
    distance_at_min_pttc: Floats  # the least distance stands in if there is none, or both are in the top bin
    intensity: Floats
    peak_potential: Floats  # up to the closest segment
    closest_potential: Floats
    bis_safety: Floats


def measure_passes(paths: Floats, t: Floats, position: Floats, velocity: Floats, settings: Settings) -> Passes:
    """Paths are (paths, points, 2) at the times `t`; people have `position` at time 0. Neither is empty."""
    # Near the origin, the expanded squares lose no digits.
    origin, dt = paths[0, 0], np.diff(t)
    robot = _robot_terms(paths, origin, dt)
    for_rr, for_closing, for_vv = _person_terms(position - origin, velocity, t)
    batch = max(1, _ELEMENTS_AT_ONCE // (len(t) * len(position)))
    columns = np.empty((len(Passes._fields), len(position), len(paths)))
    for first in range(0, len(paths), batch):
        terms = robot[..., first : first + batch]
        rr = (for_rr @ terms[:, :5]).reshape(len(t), -1)
        closing = (for_closing[:-1] @ terms[:-1, 1:7]).reshape(len(dt), -1)
        vv = (for_vv[:-1] @ terms[:-1, 4:]).reshape(len(dt), -1)
        found = _measure_pairs(rr, closing, vv, dt[:, None], settings)
        for column, values in zip(columns, found, strict=True):
            column[:, first : first + batch] = values.reshape(len(position), -1)
    return Passes(*columns)._replace(closest_segment=columns[1].astype(np.intp))


def _robot_terms(paths: Floats, origin: Floats, dt: Floats) -> Floats:
    """With p the robot's position and u its velocity: p.p, px, py, p.u, 1, ux, uy and u.u, as (time, term, path)."""
    terms = np.empty((8, len(dt) + 1, len(paths)))
    pp, x, y, pu, one, ux, uy, uu = terms
    np.subtract(paths.T, origin[:, None, None], out=terms[1:3])
    np.divide(np.diff(terms[1:3], axis=1), dt[:, None], out=terms[5:7, :-1])
    terms[5:7, -1], one[:] = 0, 1
    pp[:], pu[:], uu[:] = x * x + y * y, x * ux + y * uy, ux * ux + uy * uy
    return terms.transpose(1, 0, 2)


def _person_terms(position: Floats, velocity: Floats, t: Floats) -> list[Floats]:
    """The factors of the robot's terms in r.r, -r.v and v.v, each as (time, person, term)."""
    x, y = position.T[:, None] + velocity.T[:, None] * t[:, None]
    one = np.ones_like(x)
    vx, vy = velocity.T[:, None] * one
    factors = (
        (one, -2 * x, -2 * y, 0 * one, x * x + y * y),
        (vx, vy, -one, -x * vx - y * vy, x, y),
        ((vx * vx + vy * vy) * (1 + _ROUNDING) + _ROUNDING, -2 * vx, -2 * vy, one + _ROUNDING),
    )
    return [np.stack(each, axis=-1) for each in factors]


def _measure_pairs(rr: Floats, closing: Floats, vv: Floats, dt: Floats, settings: Settings) -> Passes:
    """Time runs down and pairs across; `rr` has a row a point, the others a row a segment. Works in place."""
    closing *= closing > _NOT_CLOSING
    time_to_closest = closing / vv
    closing *= time_to_closest
    miss_squared = np.abs(np.subtract(rr[:-1], closing, out=closing), out=closing)
    time_short = time_to_closest - dt  # from the segment's end to the closest point
    np.maximum(_bits(time_short), _bits(_INSTANT), out=_bits(time_short))
    short_squared = np.square(time_short, out=time_short)
    least_squared = short_squared * vv
    least_squared += miss_squared
    least = _bits(least_squared).min(axis=0).view(float)
    # Of two segments that meet at the closest point, the later counts: the turn there is what avoids the person.
    closest = _last_row(least_squared <= least + _TIE)
    min_distance = np.sqrt(least)

    # With s the time left to the closest point and m = miss^2 / v.v, PTTC is (s^2 + m) / s: least where s^2 = m.
    m = np.divide(miss_squared, vv, out=least_squared)
    left_squared = np.square(time_to_closest, out=time_to_closest)
    left = _bits(left_squared)
    np.maximum(np.minimum(left, _bits(m), out=left), _bits(short_squared), out=left)
    m += left_squared
    pttc_squared = np.divide(np.square(m, out=short_squared), left_squared, out=short_squared)
    least = _bits(pttc_squared).min(axis=0).view(float)
    min_pttc = np.where(least < _NEVER, np.sqrt(least), np.inf)
    distance_then, top_edge = min_distance.copy(), max(settings.comfort.distance_at_min_pttc_edges, default=0.0)
    near = np.flatnonzero((min_distance < top_edge) & (least < _NEVER))
    urgent = _last_row(pttc_squared.take(near, axis=1) == least[near]) * len(least) + near
    distance_then[near] = np.sqrt(m.take(urgent) * vv.take(urgent))

    safety = np.zeros(len(least))
    near = np.flatnonzero(min_distance < settings.classic.bis_distance)
    safety[near] = bis_safety(np.sqrt(np.abs(rr.take(near, axis=1))).T, settings.classic.bis_distance)
    return Passes(
        min_distance,
        closest,
        min_pttc,
        distance_then,
        *_conflict(miss_squared, rr, vv, closest, dt[:, 0], settings.conflict.reach),
        safety,
    )


def _bits(values: Floats) -> Ints:
    """The same memory as integers, which order as the numbers do from zero up, and are negative where they are.

    The robot's numpy finds the least or greatest of integers six times faster.
    """
    return values.view(np.int64)


def _last_row(chosen: Bools) -> Ints:
    """For each column. Several times faster than argmax down the rows."""
    rows = np.arange(len(chosen), dtype=np.min_scalar_type(len(chosen)))
    return (chosen.view(np.uint8) * rows[:, None]).max(axis=0).astype(np.intp)


def _conflict(
    miss_squared: Floats, rr: Floats, vv: Floats, closest: Ints, dt: Floats, reach: float
) -> tuple[Floats, Floats, Floats]:
    """Intensity, and the peak and the last potential of the approach; worked out only for pairs in conflict."""
    intensity, peak, last = np.zeros((3, len(closest)))
    pairs = np.flatnonzero((miss_squared < reach**2).any(axis=0))
    miss = miss_squared.take(pairs, axis=1)
    still = np.flatnonzero(vv.take(pairs, axis=1) < STILL**2)
    rows, columns = np.divmod(still, max(len(pairs), 1))
    miss.put(still, np.abs(rr.take(rows * len(closest) + pairs.take(columns))))
    shortfall = np.subtract(reach, np.sqrt(miss, out=miss), out=miss)
    np.maximum(_bits(shortfall), 0, out=_bits(shortfall))
    intensity[pairs] = dt @ shortfall
    last[pairs] = shortfall[closest[pairs], np.arange(len(pairs))]
    shortfall *= np.arange(len(dt))[:, None] <= closest[pairs]
    peak[pairs] = _bits(shortfall).max(axis=0).view(float)
    return intensity / reach, peak / reach, last / reach

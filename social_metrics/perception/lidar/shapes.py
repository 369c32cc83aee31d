"""Measures all clusters at once, from sums over their points, and scores how much each looks like a person.

Each limit in the score is a size of human bodies in metres, with a soft edge.
"""

from dataclasses import dataclass

import numpy as np

from social_metrics.core.arrays import Bools, Floats, Ints

LOWEST = 0.3  # m above the floor: under it are grass, kerbs and the error of the floor itself
HIGHEST = 2.4  # m: far enough over a head to tell a post or a door frame
_SLICE = 0.05  # m
_SLICES = round(HIGHEST / _SLICE) + 1
_CALVES, _THIGHS, _HIPS, _SHOULDERS = 0.27, 0.45, 0.5, 0.83  # shares of a person's height
_LEAST_TRUNK = 0.25  # m under the top that count as trunk, however low the view ends
_HEAD = 0.15  # m under the crown
_TYPICAL_HEIGHT = 1.7  # m
_PARTS = 6
_FEET, _LEGS, _PELVIS, _TRUNK, _NECK, _CROWN = range(_PARTS)
_UNIFORM = np.sqrt(12)  # the length of an even spread, in standard deviations
_COARSEST_BEAMS = 0.035  # rad apart, as on a 16-beam LiDAR
_TINY = 1e-7

PERSON_SIZED = 0.3  # the score of something that has a person's size and nothing more
_WITHOUT_HEAD = 0.8  # the highest factor for a trunk whose head is out of view
_WITHOUT_LEGS = 0.5  # likewise, when the legs are hidden


@dataclass(frozen=True, eq=False)
class Outlines:
    """The vertical extent of each cluster, in metres above the floor."""

    middle: Floats  # (n, 2) the mean of its points, from the sensor
    points: Ints
    top: Floats
    bottom: Floats
    beam_gap: Floats  # between the heights at which it was hit

    @staticmethod
    def of(cluster: Ints, count: int, x: Floats, y: Floats, height: Floats) -> "Outlines":
        layers = np.bincount(cluster * _SLICES + (height / _SLICE).astype(np.intp), minlength=count * _SLICES)
        layers = layers.reshape(count, _SLICES)
        is_hit, points = layers > 0, layers.sum(axis=1)
        top = (_SLICES - 0.5 - is_hit[:, ::-1].argmax(axis=1)) * _SLICE
        bottom = (is_hit.argmax(axis=1) + 0.5) * _SLICE
        middle = np.column_stack([np.bincount(cluster, x, count), np.bincount(cluster, y, count)])
        middle = middle / np.maximum(points, 1)[:, None]
        gaps = np.count_nonzero(is_hit[:, :-1] & ~is_hit[:, 1:], axis=1) - 1
        beam_gap = np.where(gaps > 0, (top - bottom) / np.maximum(gaps, 1), _SLICE)
        return Outlines(middle, points, top, bottom, np.minimum(beam_gap, _COARSEST_BEAMS * np.hypot(*middle.T)))

    def select(self, rows: Bools) -> "Outlines":
        return Outlines(*(column[rows] for column in vars(self).values()))


@dataclass(frozen=True, eq=False)
class Shapes:
    """Each cluster measured as if it were a person, in metres. Widths are across the line of sight; NaN if unseen."""

    surface: Floats  # (n, 2) the middle of the trunk's near side, from the sensor
    width: Floats  # of the trunk
    length: Floats  # of the trunk, along its longest horizontal axis
    thickness: Floats  # the trunk's standard deviation about a vertical plane
    bulge: Floats  # how much nearer the trunk's middle is than its sides
    roughness: Floats  # the standard deviation that the bulge leaves unexplained
    head_width: Floats
    head_offset: Floats  # from the trunk
    leg_width: Floats  # about the knees, where a chair, a plant or a coat stand has a stem
    leg_offset: Floats

    @staticmethod
    def of(outlines: Outlines, is_truncated: Bools, cluster: Ints, x: Floats, y: Floats, height: Floats) -> "Shapes":
        """`is_truncated` marks clusters that leave the sensor's view at the top."""
        distance = np.maximum(np.hypot(*outlines.middle.T), _TINY)
        ahead = outlines.middle / distance[:, None]
        cos, sin = ahead[:, 0][cluster], ahead[:, 1][cluster]
        across, along = y * cos - x * sin, x * cos + y * sin - distance[cluster]
        sums = _sums(
            cluster * _PARTS + _parts(outlines.top, is_truncated, cluster, height), len(distance), across, along
        )
        trunk = np.where(sums[0, :, _TRUNK] >= 3, sums[:, :, _TRUNK], sums.sum(axis=2))
        # Moments of u, across the line of sight, and v, along it.
        _, u, v, uu, uv, vv, uuu, uuuu, uuv = trunk / trunk[0]
        var_u, cov_uv, var_v = uu - u * u + _TINY, uv - u * v, vv - v * v
        mean_var, half_difference = (var_u + var_v) / 2, np.hypot((var_u - var_v) / 2, cov_uv)
        # The parabola through the trunk: v against the part of u^2 that u does not explain.
        skew = uuu - u * uu
        cov_square = uuv - uu * v - skew * cov_uv / var_u
        curvature = cov_square / (np.maximum(uuuu - uu * uu - skew**2 / var_u, 0) + _TINY)
        sums[:, :, _FEET] += sums[:, :, _LEGS] + sums[:, :, _PELVIS]
        part_u, part_v, part_uu = sums[1:4] / np.where(sums[0] > 0, sums[0], np.nan)
        widths = _UNIFORM * _root(part_uu - part_u**2)
        offsets = np.hypot(part_u - u[:, None], part_v - v[:, None])
        return Shapes(
            surface=ahead * (distance + v)[:, None] + ahead[:, ::-1] * (-1, 1) * u[:, None],
            width=_UNIFORM * _root(var_u),
            length=_UNIFORM * _root(mean_var + half_difference),
            thickness=_root(mean_var - half_difference),
            bulge=curvature * 3 * var_u,
            roughness=_root(var_v - cov_uv**2 / var_u - curvature * cov_square),
            head_width=widths[:, _CROWN],
            head_offset=offsets[:, _CROWN],
            leg_width=widths[:, _LEGS],
            leg_offset=offsets[:, _FEET],
        )


def _parts(top: Floats, is_truncated: Bools, cluster: Ints, height: Floats) -> Ints:
    """The part of the body that each point would be."""
    stature = np.where(is_truncated, np.maximum(top, _TYPICAL_HEIGHT), top)
    hips = np.minimum(_HIPS * stature, top - _LEAST_TRUNK)
    legs = np.minimum(_CALVES * stature, hips), np.minimum(_THIGHS * stature, hips)
    borders = (*legs, hips, _SHOULDERS * stature, stature - _HEAD)
    part = np.zeros(len(cluster), np.uint8)
    for border in borders:
        part += height > border[cluster]
    return part


def _sums(group: Ints, count: int, u: Floats, v: Floats) -> Floats:
    uu = u * u
    terms = (None, u, v, uu, u * v, v * v, uu * u, uu * uu, uu * v)
    return np.array([np.bincount(group, term, _PARTS * count) for term in terms], float).reshape(
        len(terms), count, _PARTS
    )


def _root(variance: Floats) -> Floats:
    return np.sqrt(np.maximum(variance, 0))


def person_score(outline: Outlines, shape: Shapes, is_truncated: Bools, crowding: Floats) -> Floats:
    """0 for what cannot be a person, up to `PERSON_SIZED` for what could be, and up to 1 for a standing adult.

    `crowding` is the number of other points close around the upper body, as a multiple of its own.
    """
    is_rounded = np.maximum(_rising(shape.thickness, 0.008, 0.02), _falling(shape.length, 0.3, 0.6))
    possible = (
        np.maximum(_rising(outline.top, 0.98, 1.15), is_truncated)
        * _falling(outline.top, 2.0, 2.2)
        * _band(shape.length, 0.1, 0.2, 0.85, 1.15)
        * _falling(outline.bottom, 1.1, 1.4)
        * _falling(crowding, 2.0, 5.0)
        * is_rounded
    )
    head = _head(outline, shape) * np.maximum(~is_truncated, _rising(outline.top, 1.65, 1.75))
    upper_end = np.maximum(head, is_truncated * _without_head(outline, shape, crowding))
    typical = _trunk(outline, shape, crowding) * _legs(outline, shape) * upper_end
    return possible * (PERSON_SIZED + (1 - PERSON_SIZED) * typical)


def _trunk(outline: Outlines, shape: Shapes, crowding: Floats) -> Floats:
    """Convex, smooth, neither a board nor a bush, and standing clear."""
    return (
        _band(shape.length, 0.2, 0.3, 0.68, 0.85)
        * _rising(shape.width, 0.14, 0.22)
        * _band(shape.thickness, 0.01, 0.024, 0.1, 0.14)
        * _falling(shape.roughness, 0.075, 0.125)
        * _rising(shape.bulge, -0.06, 0.02)
        * np.maximum(_rising(shape.bulge, 0.0, 0.05), _rising(shape.thickness, 0.02, 0.04))
        * np.interp(crowding, (0.25, 1.0, 2.5), (1.0, 0.6, 0.0))
        * _rising(outline.points, 6, 16)
    )


def _legs(outline: Outlines, shape: Shapes) -> Floats:
    """Under the trunk, and more than a stem. Coarse beams catch little of a leg, so they prove less."""
    on_stem = _or_else(_falling(shape.leg_width, 0.08, 0.18), 0.6) * _falling(outline.bottom, 0.4, 0.55)
    return (
        _or_else(_falling(shape.leg_offset, 0.19, 0.32), _WITHOUT_LEGS)
        * _or_else(_falling(shape.leg_width, 0.66, 0.85), 1.0)
        * (1 - on_stem * np.interp(outline.beam_gap, (0.12, 0.3), (0.8, 0.45)))
    )


def _head(outline: Outlines, shape: Shapes) -> Floats:
    """Narrower than the trunk and over it, at an adult's height."""
    narrowing = _falling(shape.head_width / shape.width, 0.6, 0.85) * _falling(shape.head_width, 0.25, 0.38)
    # Far away the beams may pass above and below a head, and the highest then meets the shoulders.
    shoulders = (
        _rising(outline.beam_gap, 0.15, 0.2) * _falling(outline.top, 1.55, 1.65) * _falling(shape.head_width, 0.5, 0.6)
    )
    return (
        _or_else(np.maximum(narrowing, _WITHOUT_HEAD * shoulders) * _falling(shape.head_offset, 0.27, 0.4), 0.0)
        * _rising(outline.top + np.minimum(outline.beam_gap, 0.3) / 2, 1.35, 1.52)
        * _falling(outline.bottom, 0.8, 1.0)
    )


def _without_head(outline: Outlines, shape: Shapes, crowding: Floats) -> Floats:
    """For what leaves the view at the top: taller than a chair, and less even than a pillar."""
    return (
        _WITHOUT_HEAD
        * _band(outline.top, 1.0, 1.2, 1.75, 1.9)
        * _rising(shape.bulge, 0.0, 0.05)
        * _falling(crowding, 0.2, 0.8)
        * _rising(shape.roughness, 0.015, 0.024)
    )


def _rising(value: Floats | Ints, zero: float, one: float) -> Floats:
    return np.interp(value, (zero, one), (0.0, 1.0))


def _falling(value: Floats, one: float, zero: float) -> Floats:
    return np.interp(value, (one, zero), (1.0, 0.0))


def _band(value: Floats, least: float, low: float, high: float, most: float) -> Floats:
    return np.interp(value, (least, low, high, most), (0.0, 1.0, 1.0, 0.0))


def _or_else(value: Floats, if_unseen: float) -> Floats:
    return np.where(np.isnan(value), if_unseen, value)

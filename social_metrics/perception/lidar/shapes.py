"""Measures the clusters that segmentation found, all at once, from sums over their points."""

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

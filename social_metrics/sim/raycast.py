"""One sweep of a spinning range sensor, cast from where the sensor is as each column fires."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from social_metrics.core.arrays import Floats, Ints
from social_metrics.core.frames import Transform, wrap_angle
from social_metrics.sim.solids import BOX, GRAZE, Solids, first_hit

_CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))
_RAYS_AT_ONCE = 24_000  # so that the working arrays stay in the processor's cache
_CURVE_MARGIN = 0.15  # of a solid's change in bearing over a sweep, which is not quite linear in time


@dataclass(frozen=True, eq=False)
class Pattern:
    """Columns of beams, fired one after another while the sensor turns once in `period`."""

    elevations: Floats
    first_azimuth: float
    azimuth_step: float  # negative for a sensor that turns clockwise
    columns: int
    period: float

    @cached_property
    def azimuths(self) -> Floats:
        return self.first_azimuth + self.azimuth_step * np.arange(self.columns)

    @cached_property
    def times(self) -> Floats:
        """Of each column, from the first."""
        return np.arange(self.columns) * abs(self.azimuth_step) / math.tau * self.period

    @cached_property
    def directions(self) -> Floats:
        """Unit vectors in the sensor's frame, of shape (3, beams, columns)."""
        level, rise = np.cos(self.elevations)[:, None], np.sin(self.elevations)[:, None]
        parts = np.broadcast_arrays(level * np.cos(self.azimuths), level * np.sin(self.azimuths), rise)
        return np.array(parts, dtype=np.float32)


def cast(pattern: Pattern, mounting: Transform, path: Floats, solids: Solids, ceiling: float) -> Floats:
    """The range of each ray, of shape (beams, columns); inf where it meets nothing.

    `path` is the base's x, y and yaw at the start and at the end of the period. The solids are as they are halfway.
    """
    columns = _columns(pattern, mounting, path)
    basis = np.column_stack([np.cos(pattern.elevations), np.sin(pattern.elevations)]).astype(np.float32)
    rise, height = basis @ columns[2, 1:] + np.float32(GRAZE), np.float32(mounting.translation[2])
    ranges = np.maximum(-height / rise, (np.float32(ceiling or np.inf) - height) / rise)
    ends = [Transform.from_pose([x, y, 0, 0, 0, yaw]) @ mounting for x, y, yaw in path]
    rows, first, stop = _spans(pattern, ends, solids)
    motion = np.concatenate([solids.centre, solids.velocity], axis=1).T.astype(np.float32)
    to_local = solids.to_local().transpose(1, 2, 0).astype(np.float32)
    taper, from_middle = solids.taper.astype(np.float32), (pattern.times - pattern.period / 2).astype(np.float32)
    for batch in _batches(solids.taper[rows] == BOX, (stop - first) * len(basis)):
        counts = stop[batch] - first[batch]
        offsets = np.cumsum(counts) - counts
        column = np.repeat(first[batch] - offsets, counts) + np.arange(counts.sum())
        row = np.repeat(rows[batch], counts)
        rays, moving = columns.take(column, axis=2), motion.take(row, axis=1)
        rays[:, 0] -= moving[:3] + moving[3:] * from_middle[column]
        local = np.einsum("ijp,jkp->ikp", to_local.take(row, axis=2), rays)
        local[:, 1] += np.float32(GRAZE)
        hits = first_hit(local[:, 0], basis @ local[:, 1:], None if taper[row[0]] == BOX else taper[row])
        for start, offset, count in zip(first[batch].tolist(), offsets.tolist(), counts.tolist(), strict=True):
            covered = ranges[:, start : start + count]
            np.minimum(covered, hits[:, offset : offset + count], out=covered)
    return ranges


def _columns(pattern: Pattern, mounting: Transform, path: Floats) -> Floats:
    """Each column's origin, outward direction and spin axis in the world, of shape (xyz, those three, columns)."""
    x, y, yaw = path[0][:, None] + np.outer(path[1] - path[0], pattern.times / pattern.period)
    in_base = np.empty((3, 3, pattern.columns), dtype=np.float32)
    azimuths, yaw = pattern.azimuths.astype(np.float32), yaw.astype(np.float32)
    in_base[:, 0] = mounting.translation[:, None]
    in_base[:, 1] = mounting.rotation[:, :2] @ np.array([np.cos(azimuths), np.sin(azimuths)])
    in_base[:, 2] = mounting.rotation[:, 2:]
    cos, sin = np.cos(yaw), np.sin(yaw)
    world = np.array([cos * in_base[0] - sin * in_base[1], sin * in_base[0] + cos * in_base[1], in_base[2]])
    world[:2, 0] += (x, y)
    return world


def _spans(pattern: Pattern, ends: list[Transform], solids: Solids) -> tuple[Ints, Ints, Ints]:
    """The runs of columns that can meet a solid: its row, the first column, and the one after the last."""
    corners = _CORNERS @ solids.axes
    turning = math.copysign(1, pattern.azimuth_step)
    bearings, edges = [], []
    for pose, time in zip(ends, (-pattern.period / 2, pattern.period / 2), strict=True):
        to_plane = (pose.rotation[:, 0] + 1j * pose.rotation[:, 1]) * np.exp(-1j * pattern.first_azimuth)
        centre = (solids.centre + solids.velocity * time - pose.translation) @ to_plane
        around = turning * np.angle((centre + (corners @ to_plane).T) * centre.conj())
        bearings.append(turning * np.angle(centre) % math.tau)
        edges.append(np.array([around.min(axis=0), around.max(axis=0)]))
    drift = wrap_angle(bearings[1] - bearings[0]) + edges[1] - edges[0]
    widened = bearings[0] + edges[0] + np.array([[-_CURVE_MARGIN], [_CURVE_MARGIN]]) * np.abs(drift)
    # The beam catches up with each edge. A solid on the seam is met at both ends of the sweep.
    laps = math.tau * np.array([-1, 0, 1])[:, None, None]
    met = (widened + laps) / np.maximum(1 - drift / math.tau, 0.1) / abs(pattern.azimuth_step)
    first, stop = np.clip(np.ceil(met), 0, pattern.columns).astype(int).transpose(1, 0, 2)
    surrounding = np.maximum(*(high - low for low, high in edges)) >= math.pi
    first[:, surrounding] = 0
    stop[:, surrounding] = [[pattern.columns], [0], [0]]
    lap, rows = np.nonzero(stop > first)
    return rows, first[lap, rows], stop[lap, rows]


def _batches(is_box: np.ndarray, rays: Ints) -> list[Ints]:
    """Indices of spans, in groups of one shape and a bounded number of rays."""
    groups = []
    for spans in (np.flatnonzero(is_box), np.flatnonzero(~is_box)):
        filled = np.cumsum(rays[spans]) // _RAYS_AT_ONCE
        groups += np.split(spans, np.flatnonzero(np.diff(filled)) + 1)
    return [group for group in groups if len(group)]

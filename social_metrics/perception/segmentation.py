"""Splits the points above the floor into structure, such as walls and desks, and things of a person's size."""

import numpy as np

from social_metrics.core.arrays import Bools, Floats, Ints
from social_metrics.perception.grid import Grid, components, disc, roots

_FINE_CELL = 0.05  # m: cells 0.15 m apart never touch
_COARSE_CELL = 0.1  # m
_SURFACE_SHARE = 0.25  # of the fullest cell nearby; a cell with fewer points is range noise or a limb
_LONGEST_GROUP = 1.7  # m: three people abreast. Anything longer is structure
_BODY_BLUR = 0.13  # m: enough to give a body one peak of density, and two bodies two
_TOUCHING = np.array([(0, 1), (1, -1), (1, 0), (1, 1)])
_NEARBY = disc(2.0)
_ARMS_REACH = disc(0.52 / _FINE_CELL)
_BLURRED = disc(2.9)
_ADJACENT = 9  # the first steps of any disc
_ONE_BODY = disc(3.7)  # peaks this near belong to one body
_TIE_BREAK = 1e-9
_BLUR_WEIGHTS = np.exp(-0.5 * (np.hypot(*_BLURRED.T) * _COARSE_CELL / _BODY_BLUR) ** 2)


class Segmenter:
    def __init__(self, reach: float) -> None:
        self._fine = Grid(_FINE_CELL, reach)
        self._coarse = Grid(_COARSE_CELL, reach)
        self._fine_cells: Ints = np.empty(0, np.intp)

    def structure(self, x: Floats, y: Floats) -> Bools:
        """Which points lie on a connected surface too long to be people."""
        grid = self._fine
        cell_of = self._fine_cells = grid.fill(x, y)
        counts = np.bincount(cell_of, minlength=len(grid))
        nearby = grid.neighbours(_NEARBY)
        counts_nearby = counts.take(nearby)
        is_surface = counts >= _SURFACE_SHARE * counts_nearby.max(axis=0)
        is_surface[0] = False
        touching = grid.neighbours(_TOUCHING)
        steps, cells = np.nonzero(is_surface.take(touching) & is_surface)
        piece = components(len(grid), cells, touching[steps, cells])
        sizes = np.maximum(np.bincount(piece), 1)
        variance = sum(
            np.bincount(piece, axis**2) / sizes - (np.bincount(piece, axis) / sizes) ** 2 for axis in grid.centres()
        )
        is_long = (12 * variance > _LONGEST_GROUP**2).take(piece)
        faint = np.flatnonzero(~is_surface)
        is_long[faint] = is_long.take(nearby[counts_nearby[:, faint].argmax(axis=0), faint])
        return is_long.take(cell_of)

    def count_around(self, places: Floats, counted: Bools) -> Ints:
        """How many of the marked points, of those last given to `structure`, lie within arm's reach of each place."""
        counts = np.bincount(self._fine_cells[counted], minlength=len(self._fine))
        return counts.take(self._fine.around(places[:, 0], places[:, 1], _ARMS_REACH)).sum(axis=0)

    def bodies(self, x: Floats, y: Floats) -> tuple[Ints, int]:
        """For each point the number of the peak of density that it climbs to, and how many peaks there are."""
        grid = self._coarse
        cell_of = grid.fill(x, y)
        cells = np.arange(len(grid))
        around = grid.neighbours(_BLURRED)
        density = _BLUR_WEIGHTS @ np.sqrt(np.bincount(cell_of, minlength=len(grid))).take(around)
        density += cells * _TIE_BREAK
        parent = around[density.take(around[:_ADJACENT]).argmax(axis=0), cells]
        peaks = np.flatnonzero(parent == cells)[1:]
        rivals = grid.neighbours(_ONE_BODY, peaks)
        parent[peaks] = rivals[(density * (parent == cells)).take(rivals).argmax(axis=0), np.arange(len(peaks))]
        number = np.cumsum(parent == cells) - 1
        return number.take(roots(parent)).take(cell_of), int(number[-1]) + 1

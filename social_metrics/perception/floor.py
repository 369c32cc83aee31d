"""The height of the floor under each point, from the cloud itself."""

import numpy as np

from social_metrics.core.arrays import Bools, Floats, Ints

_CELL = 1.0  # m
_TOLERANCE = 0.1  # m: how far a cell's lowest point may lie from the floor and still be floor
_LOW_QUANTILE = 0.25  # of the cells' lowest points; what lies under it are reflections and pits
_SCALES = _TOLERANCE * np.array([5, 3, 1.8, 1.1, 0.7, 0.5])  # m: the plane fit tightens round by round
_BELOW_LENIENCY = 2.5  # a point under the plane is that much likelier to be floor than one above it
_UPRIGHT_WEIGHT = 0.2  # of a cell in which something rises from the lowest point
_TILT_PRIOR = 8.0  # m^2: keeps the plane level when the cells say little
_BLUR = 1.2  # m over which the floor bends
_GROWTH_ROUNDS = 3
_PLANE_WEIGHT = 0.02  # of one cell, so that the plane holds wherever no floor is seen
_LAYER_CONTRAST = 1.3  # points per unit of height, on a floor against just above it
_FEET_CLEARANCE = 0.18  # m: where a floor has been removed, so has about this much above it
_MOUNTING_ERROR = 0.25  # m: things that begin higher than this over the base frame's zero have their feet out of view


class Floor:
    """A plane through the low points of a cloud, bent where the cloud shows ramps and kerbs.

    If it shows no floor, the floor is level and lies just under the lowest things.
    """

    def __init__(self, x: Floats, y: Floats, z: Floats, reach: float) -> None:
        self._half = int(reach / _CELL) + 1
        self._side = 2 * self._half
        cells, lowest, is_flat = self._lowest_points(self._cells(x, y), z)
        design = np.column_stack([x[lowest], y[lowest], np.ones(len(cells))])
        plane = _lower_plane(design, z[lowest], np.where(is_flat, 1.0, _UPRIGHT_WEIGHT))
        centres = (np.arange(self._side) - self._half + 0.5) * _CELL
        bend = self._bend(cells[is_flat], (z[lowest] - design @ plane)[is_flat])
        self._heights = (bend + plane[0] * centres[:, None] + plane[1] * centres + plane[2]).astype(np.float32).ravel()
        # A bent surface finds a thin layer even where there is no floor, so more is asked of it.
        above_plane = z - plane[0] * x - plane[1] * y - plane[2]
        if not (_is_layer(above_plane, _LAYER_CONTRAST) or _is_layer(z - self.under(x, y), 2 * _LAYER_CONTRAST)):
            level = _low_level(z[lowest]) - _FEET_CLEARANCE
            self._heights[:] = level if level < _MOUNTING_ERROR else 0.0

    def under(self, x: Floats, y: Floats) -> Floats:
        return self._heights.take(self._cells(x, y), mode="clip")

    def _cells(self, x: Floats, y: Floats) -> Ints:
        return (np.floor(x / _CELL) * self._side + np.floor(y / _CELL) + self._half * (self._side + 1)).astype(np.intp)

    def _lowest_points(self, cell_of: Ints, z: Floats) -> tuple[Ints, Ints, Bools]:
        """The cells that hold points, the lowest point of each, and whether little rises from it."""
        lowest = np.full(self._side**2, -1)
        falling = np.argsort(-z)
        lowest[cell_of[falling]] = falling
        cells = np.flatnonzero(lowest >= 0)
        rise = z - z[lowest[cell_of]]
        votes = np.where(rise < _TOLERANCE, 1.0, np.where(rise < 4 * _TOLERANCE, -1.0, 0.0))
        return cells, lowest[cells], np.bincount(cell_of, votes)[cells] > 0

    def _bend(self, cells: Ints, above_plane: Floats) -> Floats:
        """The floor's height above the plane, grown outwards from the cells that lie on it."""
        steps = np.arange(self._side) * _CELL
        blur = np.exp(-0.5 * ((steps[:, None] - steps) / _BLUR) ** 2)
        bend = np.zeros((self._side, self._side))
        sums = np.zeros((2, self._side**2))
        for _ in range(_GROWTH_ROUNDS):
            is_floor = np.abs(above_plane - bend.ravel()[cells]) < _TOLERANCE
            sums[0, cells], sums[1, cells] = is_floor * above_plane, is_floor
            total, weight = blur @ sums.reshape(2, self._side, self._side) @ blur
            bend = total / (weight + _PLANE_WEIGHT)
        return bend


def _low_level(z: Floats) -> float:
    return float(np.sort(z)[int(_LOW_QUANTILE * len(z))])


def _is_layer(height: Floats, contrast: float) -> bool:
    """Whether the points crowd at height zero, as a floor's do and the lower ends of things do not."""
    layer = np.count_nonzero(np.abs(height) < _TOLERANCE / 2)
    above = np.count_nonzero(np.abs(height - 3 * _TOLERANCE) < 1.5 * _TOLERANCE) / 3
    below = np.count_nonzero(np.abs(height + 1.5 * _TOLERANCE) < _TOLERANCE)
    return bool(layer > contrast * (above + below))


def _lower_plane(design: Floats, z: Floats, trust: Floats) -> Floats:
    plane = np.array([0.0, 0.0, _low_level(z)])
    prior = np.diag([_TILT_PRIOR, _TILT_PRIOR, 0.0])
    for scale in _SCALES:
        above = z - design @ plane
        weighted = design.T * (trust / np.square(1 + np.square(np.maximum(above, above / -_BELOW_LENIENCY) / scale)))
        plane = np.linalg.solve(weighted @ design + prior, weighted @ z)
    return plane

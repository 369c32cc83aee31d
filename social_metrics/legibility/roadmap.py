"""Exact shortest paths among convex obstacles, which turn only at corners: the visibility graph."""

from collections.abc import Sequence

import numpy as np

from social_metrics.core.arrays import Bools, Floats
from social_metrics.core.vectors import norm
from social_metrics.legibility.polygons import Polygon, rounding, seam_plugs

_PAIRS_AT_ONCE = 50_000  # keeps the temporary arrays small


class Roadmap:
    """The shortest way between every two corners of the obstacles, within the bounds."""

    def __init__(self, obstacles: Sequence[Polygon], bounds: Polygon | None = None) -> None:
        self.bounds = bounds
        self.solids = [*obstacles, *seam_plugs(obstacles, bounds)]
        corners = np.vstack([np.empty((0, 2)), *(each.corners for each in obstacles)])
        self.corners = np.unique(corners[self.is_within_bounds(corners)], axis=0)
        self.between = np.empty((0, 0))
        if len(self.corners):
            # Imported here, since it is slow to load and most runs have no world.
            from scipy.sparse import csr_matrix
            from scipy.sparse.csgraph import shortest_path

            legs = self.legs(self.corners, self.corners)
            graph = csr_matrix(np.where(np.isfinite(legs), legs, 0))
            self.between, self._previous = shortest_path(graph, return_predecessors=True)

    def is_within_bounds(self, points: Floats) -> Bools:
        if self.bounds is None:
            return np.ones(len(points), dtype=bool)
        return self.bounds.beyond_edges(points).max(axis=0) <= rounding(self.bounds.corners)

    def legs(self, ends: Floats, points: Floats) -> Floats:
        """The straight distance from each of few ends to each of many points; inf where the way is not free."""
        free = self.is_within_bounds(ends)[:, None] & self.is_within_bounds(points)
        slack = rounding(ends, points, self.corners)
        # `Polygon.separation` for all pairs at once. Shapely 1.8 could only take them one by one.
        for solid in self.solids:
            end_beyond, point_beyond = ((solid.beyond_edges(each) >= -slack) * 1.0 for each in (ends, points))
            rows, columns = np.nonzero(free & (end_beyond.T @ point_beyond == 0))
            free[rows, columns] = solid.beside_lines(ends.take(rows, axis=0), points.take(columns, axis=0)) >= -slack
        (x, y), (end_x, end_y) = points.T, ends.T[..., None]
        return np.where(free, np.sqrt((x - end_x) ** 2 + (y - end_y) ** 2), np.inf)

    def route(self, start: Floats, goal: Floats) -> Floats | None:
        """The points of a shortest path, or None if there is no way."""
        from_start, from_goal = self.legs(np.array([start, goal]), np.vstack([self.corners, goal]))
        if np.isfinite(from_start[-1]):
            return np.array([start, goal])
        totals = from_start[:-1, None] + self.between + from_goal[:-1]
        if not np.isfinite(totals).any():
            return None
        first, last = np.unravel_index(totals.argmin(), totals.shape)
        turns = [last]
        while turns[-1] != first:
            turns.append(self._previous[first, turns[-1]])
        return without_repeats(np.vstack([start, self.corners[turns[::-1]], goal]))


class CostToGo:
    """The optimal cost-to-go C: the length of the shortest way from anywhere to each of some goals."""

    def __init__(self, roadmap: Roadmap, goals: Floats) -> None:
        self._roadmap = roadmap
        self._ends = np.vstack([goals, roadmap.corners])
        last_legs = roadmap.legs(goals, roadmap.corners)
        self._from_corners = [(legs + roadmap.between).min(axis=1, initial=np.inf) for legs in last_legs]

    def __call__(self, points: Floats) -> Floats:
        """Shape (points, goals); inf from inside an obstacle, and where there is no way."""
        batches = np.array_split(points, 1 + len(points) * len(self._ends) // _PAIRS_AT_ONCE)
        return np.vstack([self._of_batch(batch) for batch in batches])

    def _of_batch(self, points: Floats) -> Floats:
        costs, to_corners = np.vsplit(self._roadmap.legs(self._ends, points), [len(self._from_corners)])
        for cost, onward in zip(costs, self._from_corners, strict=True):
            np.minimum(cost, (to_corners + onward[:, None]).min(axis=0, initial=np.inf), out=cost)
        return costs.T


def without_repeats(path: Floats) -> Floats:
    """The path without steps of no length."""
    return path[np.r_[True, np.diff(path, axis=0).any(axis=1)]]


def path_length(paths: Floats) -> Floats:
    """Of each path in an array of shape (..., points, 2)."""
    return norm(np.diff(paths, axis=-2)).sum(axis=-1)

"""Exact shortest paths among convex obstacles, which turn only at corners: the visibility graph."""

from collections.abc import Sequence

import numpy as np

from social_metrics.core.arrays import Bools, Floats
from social_metrics.core.vectors import norm
from social_metrics.legibility.polygons import COMPASS, Polygon, rounding, seam_plugs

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
        return self.bounds.covers(points) if self.bounds else np.ones(len(points), dtype=bool)

    def is_near_an_edge(self, points: Floats, reach: float) -> Bools:
        near = np.zeros(len(points), dtype=bool)
        for polygon in [*self.solids, *filter(None, [self.bounds])]:
            near |= (np.abs(polygon.beyond_edges(points)) <= reach).any(axis=-1)
        return near

    def legs(self, ends: Floats, points: Floats) -> Floats:
        """The straight distance from each of few ends to each of many points; inf where the way is not free."""
        # With x and y each in one piece, numpy's loops run several times faster.
        both = np.asfortranarray(np.vstack([ends, points]))
        points, within = both[len(ends) :], self.is_within_bounds(both)
        free = within[: len(ends), None] & within[len(ends) :]
        for solid in self.solids:
            beyond = ((sides := solid.sides(both)) <= 0).astype(np.float32)
            beyond_one_edge = beyond[:, : len(ends)].T @ beyond[:, len(ends) :] > 0
            # From the outline, whatever no edge keeps apart leads inside.
            is_outside = sides[:, : len(ends)].min(axis=0) < 0
            rows, columns = np.nonzero(free & ~beyond_one_edge & is_outside[:, None])
            free &= beyond_one_edge
            free[rows, columns] = ~solid.is_split_by(ends.T.take(rows, axis=1).T, points.T.take(columns, axis=1).T)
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
    """The length of the shortest way from anywhere to each of some goals."""

    def __init__(self, roadmap: Roadmap, goals: Floats) -> None:
        self._roadmap = roadmap
        self._ends = np.vstack([goals, roadmap.corners])
        last_legs = roadmap.legs(goals, roadmap.corners)
        self._from_corners = [(legs + roadmap.between).min(axis=1, initial=np.inf) for legs in last_legs]

    def __call__(self, points: Floats) -> Floats:
        """Shape (points, goals); inf from inside an obstacle, and where there is no way."""
        batches = np.array_split(points, 1 + len(points) * len(self._ends) // _PAIRS_AT_ONCE)
        return np.vstack([self._of_batch(batch) for batch in batches])

    def along(self, points: Floats) -> Floats:
        """The same for points computed on a path, which rounding may have put a hair inside an obstacle."""
        costs = self(points)
        lost = np.flatnonzero(np.isinf(costs[:, 0]))
        hair = 4 * rounding(np.vstack([points[lost], self._ends]))
        if len(lost) and len(lost := lost[self._roadmap.is_near_an_edge(points[lost], hair)]):
            nearby = points[lost] + COMPASS[:, None] * hair
            costs[lost] = self(nearby.reshape(-1, 2)).reshape(len(COMPASS), -1, costs.shape[1]).min(axis=0)
        return costs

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

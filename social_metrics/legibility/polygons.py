"""Convex polygons: their edges and corners are free space, and only their interior is solid."""

from collections.abc import Sequence

import numpy as np

from social_metrics.core.arrays import Bools, Floats
from social_metrics.core.vectors import TINY, cross, dot, norm
from social_metrics.legibility.orientation import orientation

COMPASS = np.array([(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)], dtype=float)
_PLUG_WIDTH = 1000  # in units of `rounding`


def rounding(points: Floats) -> float:
    """How far storing such coordinates in binary may move a point that was meant to lie on a line."""
    return float(8 * np.spacing(np.abs(points).max(initial=1.0)))


def normals(directions: Floats) -> Floats:
    """Unit vectors to the right."""
    return directions[..., ::-1] * (1, -1) / (norm(directions) + TINY)[..., None]


def distance_to_segment(points: Floats, starts: Floats, ends: Floats) -> Floats:
    """The arguments broadcast against each other."""
    along, offset = ends - starts, points - starts
    share = dot(offset, along) / (dot(along, along) + TINY)
    return norm(offset - np.clip(share, 0, 1)[..., None] * along)


class Polygon:
    """A convex polygon, from corners in either winding order. Raises ValueError, with the cause, for any other."""

    def __init__(self, corners: Floats) -> None:
        self.corners = _counter_clockwise(_true_corners(corners))
        self.next_corners = np.roll(self.corners, -1, axis=0)

    def sides(self, points: Floats) -> Floats:
        """For each edge and point: +1 on the edge's inner side, 0 on its line, -1 beyond it."""
        return orientation(self.corners[:, None], self.next_corners[:, None], points)

    def beyond_edges(self, points: Floats) -> Floats:
        """The signed distance of each point from each edge's line, positive outward. Unlike `sides`, it is rounded."""
        return dot(points[..., None, :] - self.corners, normals(self.next_corners - self.corners))

    def covers(self, points: Floats) -> Bools:
        """Which points are inside or on the outline."""
        return self.sides(points).min(axis=0) >= 0

    def is_split_by(self, starts: Floats, ends: Floats) -> Bools:
        """Which lines, each through a start and its end, have corners on both sides. A point counts as every line."""
        sides = orientation(starts, ends, self.corners[:, None])
        return ((sides.max(axis=0) > 0) & (sides.min(axis=0) < 0)) | ~sides.any(axis=0)

    def is_entered_by(self, starts: Floats, ends: Floats) -> Bools:
        """Which segments meet the interior: those that neither an edge's line nor their own keeps apart from it."""
        entering = np.maximum(self.sides(starts), self.sides(ends)).min(axis=0) > 0
        entering[entering] = self.is_split_by(starts[entering], ends[entering])
        return entering

    def is_entered_along(self, path: Floats) -> bool:
        """Whether a path goes inside by more than the rounding of its coordinates."""
        entering = self.is_entered_by(path[:-1], path[1:])
        starts, ends = path[:-1][entering], path[1:][entering]
        for shift in COMPASS * rounding(np.vstack([path, self.corners])):
            if not len(starts):
                break
            entering = self.is_entered_by(starts + shift, ends + shift)
            starts, ends = starts[entering], ends[entering]
        return bool(len(starts))

    def clearance(self, path: Floats) -> float:
        """The least distance between a path and the polygon."""
        if self.is_entered_by(path[:-1], path[1:]).any():
            return 0.0
        to_edges = distance_to_segment(path[:, None], self.corners, self.next_corners)
        to_corners = distance_to_segment(self.corners[:, None], path[:-1], path[1:])
        return float(min(to_edges.min(), to_corners.min()))


def seam_plugs(obstacles: Sequence[Polygon], bounds: Polygon | None) -> list[Polygon]:
    """A hair-thin polygon over each stretch where an obstacle lies against another, or against the bounds.

    A seam is in the interior of neither side, so a path could otherwise slip through a wall built of two pieces.
    """
    if not obstacles:
        return []
    starts = np.vstack([each.corners for each in obstacles] + ([bounds.next_corners] if bounds else []))
    ends = np.vstack([each.next_corners for each in obstacles] + ([bounds.corners] if bounds else []))
    tolerance = rounding(starts)
    start_on, end_on = (distance_to_segment(tips[:, None], starts, ends) <= tolerance for tips in (starts, ends))
    facing = (ends - starts) @ (ends - starts).T < 0
    plugs = []
    for one, other in np.argwhere(np.triu(facing & (start_on | end_on.T) & (end_on | start_on.T))):
        first = starts[one] if start_on[one, other] else ends[other]
        last = ends[one] if end_on[one, other] else starts[other]
        if norm(last - first) > _PLUG_WIDTH * tolerance:
            across = normals(last - first) * _PLUG_WIDTH * tolerance
            plugs.append(Polygon(np.array([first, (first + last) / 2 - across, last, (first + last) / 2 + across])))
    return plugs


def _true_corners(points: Floats) -> Floats:
    """Without repeated points, such as one that closes the ring, and without points in the middle of an edge."""
    tolerance = rounding(points)
    points = points[norm(points - np.roll(points, 1, axis=0)) > tolerance]
    return points[distance_to_segment(points, np.roll(points, 1, axis=0), np.roll(points, -1, axis=0)) > tolerance]


def _counter_clockwise(corners: Floats) -> Floats:
    if len(corners) < 3:
        raise ValueError("has no area; give three or more corners that are not in line")
    following = np.roll(corners, -1, axis=0)
    sides = orientation(corners, following, corners[:, None])
    if abs(sides.sum()) == len(corners) * (len(corners) - 2):
        return corners if sides.sum() > 0 else corners[::-1]
    turns = orientation(np.roll(corners, 1, axis=0), corners, following)
    winding = np.sign(cross(corners - corners[0], following - corners[0]).sum())
    dents = corners[turns * winding < 0]
    cause = "it is concave at ({:g}, {:g})".format(*dents[0]) if len(dents) else "its outline crosses itself"
    raise ValueError(f"is not convex: {cause}; list its corners in order around it, or split it into convex pieces")

"""Convex polygons. Their edges and corners are free space; only the interior is solid.

Kazmi decides the side of a line exactly. Here a path may cut an outline by `rounding`, which is above the error of the
arithmetic. A path that grazes a corner is then free even if its points were typed in decimals or interpolated.
"""

from collections.abc import Sequence

import numpy as np
from shapely import geometry

from social_metrics.core.arrays import Floats
from social_metrics.core.vectors import TINY, dot, norm

_PLUG_WIDTH = 1e-3  # to each side, as a share of its length


def rounding(*points: Floats) -> float:
    """How far from a line a point on it may seem to be, among such coordinates: about 1e-13 m in a room."""
    return float(64 * np.spacing(max(np.abs(each).max(initial=1.0) for each in points)))


class Polygon:
    """A convex polygon, from corners in either winding order. Raises ValueError, with the cause, for any other."""

    def __init__(self, points: Floats) -> None:
        self.shape = _convex(_true_corners(points))
        ring = np.array(self.shape.exterior.coords)
        self.corners, self.next_corners = ring[:-1], ring[1:]
        self._normals = _normals(self.next_corners - self.corners)

    def beyond_edges(self, points: Floats) -> Floats:
        """The distance of points (n, 2) from each edge's line, positive outward: shape (edges, n)."""
        return self._normals @ points.T - dot(self._normals, self.corners)[:, None]

    def beside_lines(self, starts: Floats, ends: Floats) -> Floats:
        """The polygon's distance from the line through each start and end; negative if the line cuts it."""
        normals = _normals(ends - starts)
        sides = self.corners @ normals.T - dot(normals, starts)
        return np.maximum(sides.min(axis=0), -sides.max(axis=0))

    def separation(self, starts: Floats, ends: Floats) -> Floats:
        """The widest gap to each segment along a separating axis; negative where the segment goes inside."""
        beyond_one_edge = np.minimum(self.beyond_edges(starts), self.beyond_edges(ends)).max(axis=0)
        return np.maximum(beyond_one_edge, self.beside_lines(starts, ends))

    def is_entered_along(self, path: Floats) -> bool:
        return bool(self.separation(path[:-1], path[1:]).min() < -rounding(path, self.corners))

    def clearance(self, path: Floats) -> float:
        """The least distance between a path and the polygon."""
        return self.shape.distance(geometry.LineString(path))


def seam_plugs(obstacles: Sequence[Polygon], bounds: Polygon | None) -> list[Polygon]:
    """A very thin polygon over each stretch where an obstacle lies against another, or against the bounds.

    A seam is in the interior of neither side, so a path could otherwise slip through a wall built of two pieces.
    """
    if not obstacles:
        return []
    starts = np.vstack([each.corners for each in obstacles] + ([bounds.next_corners] if bounds else []))
    ends = np.vstack([each.next_corners for each in obstacles] + ([bounds.corners] if bounds else []))
    # Two obstacles that each give way by `rounding` leave a gap of twice that.
    tolerance = 2 * rounding(starts)
    start_on, end_on = (_distance_to_segment(tips[:, None], starts, ends) <= tolerance for tips in (starts, ends))
    facing = (ends - starts) @ (ends - starts).T < 0
    plugs = []
    for one, other in np.argwhere(np.triu(facing & (start_on | end_on.T) & (end_on | start_on.T))):
        first = starts[one] if start_on[one, other] else ends[other]
        last = ends[one] if end_on[one, other] else starts[other]
        if (width := _PLUG_WIDTH * norm(last - first)) > tolerance:
            middle, across = (first + last) / 2, _normals(last - first) * width
            plugs.append(Polygon(np.array([first, middle - across, last, middle + across])))
    return plugs


def _normals(directions: Floats) -> Floats:
    """Unit vectors to the right. A direction of no length counts as the x axis."""
    x, y = directions[..., 0] + TINY, directions[..., 1]
    length = np.sqrt(x * x + y * y)
    return np.stack([y / length, -x / length], axis=-1)


def _distance_to_segment(points: Floats, starts: Floats, ends: Floats) -> Floats:
    along, offset = ends - starts, points - starts
    share = dot(offset, along) / (dot(along, along) + TINY)
    return norm(offset - np.clip(share, 0, 1)[..., None] * along)


def _true_corners(points: Floats) -> Floats:
    """Without repeated points, such as one that closes the ring, and without points in the middle of an edge."""
    tolerance = rounding(points)
    points = points[norm(points - np.roll(points, 1, axis=0)) > tolerance]
    return points[_distance_to_segment(points, np.roll(points, 1, axis=0), np.roll(points, -1, axis=0)) > tolerance]


def _convex(corners: Floats) -> geometry.Polygon:
    """The polygon, counter-clockwise."""
    if len(corners) < 3:
        raise ValueError("has no area; give three or more corners that are not in line")
    ring = geometry.LinearRing(corners)
    hull = ring.convex_hull
    dents = [corner for corner in corners if hull.contains(geometry.Point(corner))]
    if ring.is_simple and not dents:
        return geometry.Polygon(corners if ring.is_ccw else corners[::-1])
    cause = "it is concave at ({:g}, {:g})".format(*dents[0]) if ring.is_simple else "its outline crosses itself"
    raise ValueError(f"is not convex: {cause}; list its corners in order around it, or split it into convex pieces")

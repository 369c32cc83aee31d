"""Cuts a scan into segments, and tells what could be a leg or a person from the walls and what stands against them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from social_metrics.core.arrays import Bools, Floats, Ints
from social_metrics.safety.guard.kinematics import Points
from social_metrics.safety.guard.scan import LEG_WIDTH
from social_metrics.safety.guard.surroundings import Sighting
from social_metrics.safety.guard.view import whole_degrees

_RANGE_NOISE = 0.05  # m by which a return may lie off the line through its neighbours
_NEXT_BEAM = 4.5  # beams: a surface goes on across three that are lost
_THINNEST_LEG = 0.07  # m; a chair's is thinner
_WIDEST_PERSON = 0.7  # m: a long coat, or a wheelchair
_WIDEST_MOVER = 2.0  # m: a bicycle, or a trolley
_BESIDE_A_WALL = 1.0  # m from a segment's end within which the wall must come into view
_DOOR_FRAME = 0.07  # m by which it may stand out from the wall
_WALL_CHORD = 0.4  # m of wall that give its direction
_TURN_ERROR = 0.03  # rad by which dead reckoning may be off between two scans, even without a swerve
_SIDES = np.array([[-1], [1]])
_ACROSS = np.linspace(-1, 1, 9)


class Blob(NamedTuple):
    """A segment that could be a person, a leg or something else that moves. Places are in the dead-reckoned frame.

    Attributes:
        ends: Its first and last return.
        width: Across the line of sight.
        has_moved: It lies where an earlier scan saw through.
        wall_contact: 1 if it stands against a wall, -1 if it stands free, and 0 if the view does not tell.
    """

    centre: complex
    ends: tuple[complex, complex]
    width: float
    has_moved: bool
    wall_contact: int


class Segments:
    """One scan, as walls and blobs.

    Attributes:
        is_fixed: For each of the view's points, and then each faint point: it is a wall, or stands against one.
    """

    def __init__(self, sighting: Sighting, earlier: Iterable["Segments"], bearing_error: float) -> None:
        self.sighting = sighting
        view, pose = sighting.view, sighting.pose
        rays = np.concatenate((view.points, sighting.faint_points)) - view.origin
        self._nearest = np.full(360, np.inf)
        np.minimum.at(self._nearest, whole_degrees(np.angle(rays)), np.abs(rays))
        self.is_fixed: Bools = np.zeros(len(rays), bool)
        self.blobs: list[Blob] = []
        if not len(rays):
            return
        chain = _Chain(rays, LEG_WIDTH / (2 * view.leg_range))
        middles = pose.apply(chain.middles + view.origin)
        has_moved = np.zeros(len(middles), bool)
        for scan in earlier:
            has_moved |= scan.saw_through(middles, max(bearing_error, _TURN_ERROR))
        is_wall = (chain.sizes > _WIDEST_PERSON) & ~has_moved
        wall_contact = chain.wall_contact(is_wall | ((chain.ends_in_front == 0) & (chain.sizes > _WALL_CHORD)))
        self.is_fixed[chain.order] = np.repeat(is_wall | ((wall_contact > 0) & ~has_moved), chain.counts)

        # A patch of wall between two shadows stands in front of nothing. A surface seen edge on gives single returns.
        is_blob = ~is_wall & (chain.ends_in_front >= np.where(chain.counts > 2, 1, 2))
        is_blob &= (chain.sizes < _WIDEST_MOVER) & (chain.widths + chain.spacings > _THINNEST_LEG)
        centres: Points = np.add.reduceat(chain.rays, chain.first)
        centres /= chain.counts
        centres += np.exp(1j * np.angle(centres)) * LEG_WIDTH / 2  # The scanner sees only the near side.
        places: Points = np.stack((centres, chain.rays[chain.first], chain.rays[chain.last]))[:, is_blob]
        centres, firsts, lasts = pose.apply(places + view.origin).tolist()
        others = (each[is_blob].tolist() for each in (chain.widths, has_moved, wall_contact))
        self.blobs = list(map(Blob, centres, zip(firsts, lasts, strict=True), *others))

    def saw_through(self, places: Points, bearing_error: float) -> Bools:
        """Whether this scan had no return at or before each place in the dead-reckoned frame, nor just beside it."""
        pose = self.sighting.pose
        rays = (places - pose.position) / pose.heading - self.sighting.view.origin
        ranges = np.abs(rays)[:, None]
        beside = (LEG_WIDTH / np.maximum(ranges, LEG_WIDTH) + bearing_error) * _ACROSS
        nearest = self._nearest[whole_degrees(np.angle(rays)[:, None] + beside)].min(axis=1)
        return nearest > ranges[:, 0] + 1.5 * LEG_WIDTH


class _Chain:
    """The returns as seen from the scanner, in the order of their bearings, cut where one surface ends.

    Attributes:
        first: The index in `rays` of each segment's first return. The other arrays also have an item for each segment.
        sizes: From its first return to the furthest. The ends of a room's walls may be close together.
        widths: Across the line of sight.
        spacings: Between two beams, at that range.
        ends_in_front: How many of its two ends are not hidden by something nearer.
    """

    def __init__(self, rays: Points, beam_angle: float) -> None:
        self._beam_angle = beam_angle
        order = np.argsort(np.angle(rays), kind="stable")
        goes_on = self._surface_goes_on(rays[order])
        # The circle is cut open between two segments.
        cut = int(goes_on.argmin()) + 1
        self.order, goes_on = np.roll(order, -cut), np.roll(goes_on, -cut)
        goes_on[-1] = False
        self.rays: Points = rays[self.order]
        self.last: Ints = np.flatnonzero(~goes_on)
        self.first: Ints = np.concatenate(([0], self.last[:-1] + 1))
        self.counts: Ints = self.last - self.first + 1
        self.middles: Points = self.rays[(self.first + self.last) // 2]
        chords = self.rays[self.last] - self.rays[self.first]
        from_first = np.abs(self.rays - np.repeat(self.rays[self.first], self.counts))
        self.sizes: Floats = np.maximum.reduceat(from_first, self.first)
        self.spacings: Floats = np.abs(self.middles) * beam_angle
        self.widths: Floats = np.abs((chords * np.exp(-1j * np.angle(self.middles))).imag) + self.spacings
        # These have a row for the segments' first ends, and one for their last.
        self._ends = self.rays[np.stack((self.first, self.last))]
        self._beside = np.stack((self.first - 1, self.last + 1)) % len(rays)
        self._neighbours = (np.arange(len(self.first)) + _SIDES) % len(self.first)
        beside = self.rays[self._beside]
        is_apart = np.abs(np.angle(beside * self._ends.conj())) > _NEXT_BEAM * self._beam_angle
        self.ends_in_front: Ints = (is_apart | (np.abs(beside) >= np.abs(self._ends))).sum(axis=0)

    def wall_contact(self, is_wall: Bools) -> Ints:
        """See `Blob`. A bin may stand half of its width off the wall; a leg so near would have no room for its foot."""
        near = self.rays[self._beside]
        # As many returns along the wall as make a chord, if they are all as far apart as the first few.
        count = self.counts[self._neighbours]
        few = np.minimum(count - 1, 4)
        with np.errstate(all="ignore"):
            enough = np.nan_to_num(_WALL_CHORD * few / np.abs(self.rays[self._beside + _SIDES * few] - near))
            chords = self.rays[self._beside + _SIDES * np.minimum(np.ceil(enough), count - 1).astype(int)] - near
        along_wall = np.exp(-1j * np.angle(chords))
        gaps = np.abs(((self._ends - near) * along_wall).imag)
        gaps[~is_wall[self._neighbours] | (np.abs(self._ends - near) > _BESIDE_A_WALL)] = np.inf
        hidden_depth = 1.2 * self.sizes * np.abs((np.exp(1j * np.angle(self._ends)) * along_wall).imag)
        allowed = np.maximum(self.widths / 2 + self.spacings / 4, _DOOR_FRAME)
        is_free = (gaps - hidden_depth > allowed).all(axis=0) & (self.ends_in_front == 2)
        return (gaps < allowed).any(axis=0).astype(int) - is_free

    def _surface_goes_on(self, rays: Points) -> Bools:
        """From each return to the next: they are close, or in a line, as on a wall seen at a glancing angle."""
        before, after, ranges = np.roll(rays, 1), np.roll(rays, -1), np.abs(rays)
        is_next = np.abs(np.angle(after * rays.conj())) < _NEXT_BEAM * self._beam_angle
        with np.errstate(all="ignore"):
            on_the_line = ranges * (before.conj() * after).imag / (rays.conj() * (after - before)).imag
        is_straight = (np.abs(on_the_line - ranges) < _RANGE_NOISE) & is_next & np.roll(is_next, 1)
        # Twice in a row, since a beam that grazes a leg may end half way to the wall behind.
        is_straight &= np.roll(is_straight, -1)
        is_close = np.abs(after - rays) < LEG_WIDTH + ranges * self._beam_angle
        return is_close | is_straight | np.roll(is_straight, 1) | np.roll(is_straight, -1)

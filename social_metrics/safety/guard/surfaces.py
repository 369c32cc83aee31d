"""A scan's returns as pieces of surface, against which the returns of another scan can be held."""

import math
from typing import NamedTuple

import numpy as np

from social_metrics.core.arrays import Bools, Floats, Ints
from social_metrics.safety.guard.kinematics import Points

_FINEST_STEP = math.radians(0.45)  # finer scans are thinned
_HALF_CHORD = 0.15  # m across the beam: a leg is too narrow to look straight over this
_NOISE, _NOISE_PER_METRE = 0.035, 0.002  # m by which a return may lie off its surface
_LEAST_SLANT = 0.05


class Match(NamedTuple):
    """For each of some rays: the nearest return by bearing, and how the ray's end lies to it.

    Attributes:
        offsets: From the return's surface, toward the scanner.
        distances: From the surface if that is a wall, or else from the return itself.
        is_in_view: The return lies on the ray, as nearly as the beams' spacing allows.
    """

    nearest: Ints
    normals: Points
    offsets: Floats
    distances: Floats
    is_wall: Bools
    is_in_view: Bools


class Surfaces:
    """Rays run from the scanner along the base's axes. There must be at least one.

    Attributes:
        is_wall: The return lies on something straight, and wider than a person's legs.
        normals: Toward the scanner's side of a wall, or else toward the scanner.
        slants: The sine of the angle between each beam and its surface.
        lengths: The metres of wall that each return stands for.
        noise: How far each return may lie off its surface.
    """

    def __init__(self, rays: Points, step: float) -> None:
        bearings = np.angle(rays)
        order = np.argsort(bearings, kind="stable")
        cells = np.floor(bearings[order] / _FINEST_STEP)
        order = order[np.concatenate(([True], cells[1:] != cells[:-1]))]
        self.rays, self.bearings = rays[order], bearings[order]
        self.ranges = np.abs(self.rays)
        self.noise = _NOISE + _NOISE_PER_METRE * self.ranges
        self._step = max(step, _FINEST_STEP)
        self._borders = (self.bearings[1:] + self.bearings[:-1]) / 2

        index = np.arange(len(order))
        reach = np.ceil(_HALF_CHORD / (self.ranges * self._step)).astype(int)
        before, after = self.rays[(index - reach) % len(index)], self.rays[(index + reach) % len(index)]
        halfway = [self.rays[(index + side * (reach // 2)) % len(index)] for side in (-1, 0, 1)]
        chords = np.maximum(np.abs(after - before), 1e-9)
        across = 1j * (after - before) / chords
        is_straight = (np.abs(((np.array(halfway) - before) * across.conj()).real) < self.noise).all(axis=0)
        spans = np.angle(after * before.conj())
        is_wall = is_straight & (spans > reach * self._step) & (spans < 6 * reach * self._step)
        self.is_wall, self.normals = is_wall.copy(), np.where(is_wall, across, -self.rays / self.ranges)
        for side in (reach, -reach):
            # The ends of a wall have no chord of their own.
            inner = (index + side) % len(index)
            is_on_line = np.abs(((self.rays - self.rays[inner]) * across[inner].conj()).real) < self.noise
            is_end = ~self.is_wall & is_wall[inner] & is_on_line
            self.is_wall |= is_end
            self.normals[is_end] = across[inner[is_end]]
        self.slants = np.maximum(np.abs((self.rays * self.normals.conj()).real) / self.ranges, _LEAST_SLANT)
        self.lengths = self.is_wall * self.ranges * self._step / self.slants

    def match(self, rays: Points) -> Match:
        """`rays` may have any shape."""
        bearings = np.angle(rays)
        nearest = np.searchsorted(self._borders, bearings)
        apart, normals, is_wall = rays - self.rays[nearest], self.normals[nearest], self.is_wall[nearest]
        offsets = (apart * normals.conj()).real
        is_in_view = np.abs(bearings - self.bearings[nearest]) < 1.5 * self._step
        # Two scans meet a small thing at places that may lie a beam apart.
        aside = np.abs((apart * normals.conj()).imag) - self._step * self.ranges[nearest]
        distances = np.maximum(np.abs(offsets), np.where(is_wall & is_in_view, 0.0, aside))
        return Match(nearest, normals, offsets, distances, is_wall, is_in_view)

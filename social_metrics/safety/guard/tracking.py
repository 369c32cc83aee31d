"""Follows people, and whatever else moves, from scan to scan by the middle between their legs."""

import itertools
import math
from collections import deque

import numpy as np

from social_metrics.core.settings import Settings
from social_metrics.safety.guard.braking import braking_time, speed_caps
from social_metrics.safety.guard.kinematics import Pose, Twist
from social_metrics.safety.guard.segments import Blob, Segments
from social_metrics.safety.guard.surroundings import Sighting

BODY_RADIUS = 0.15  # m from the middle between the legs to their outer sides
_WALKING = 0.25  # m/s from which something counts as moving
_JOURNEY = 0.8  # m: further than a track slips
_FIRST_SPEED_ERROR = 1.2  # m/s, of something seen once
_LEAST_ERROR = 0.01  # m/s
_SETTLING_ERROR = 1.0  # m/s of error for each (m/s)^2 of the filter's variance
_SURPRISE = 2.0  # standard deviations
_LEAP = 0.8  # of a surprise is put down to the seam, so that a true change of pace still gets through
_MANOEUVRE = 0.25  # s that a change of velocity takes to show
_AGILITY = 0.03  # m^2/s^3: the density of a walker's random acceleration
_PAIR_ERROR = 0.035  # m, of the middle between two legs
_BOTH_LEGS = 0.22  # m: a wider blob is more than one leg
_LONGEST_STEP = 0.75  # m between someone's two legs
_SMEAR = 1.5  # times the recent change of the turn between scans: more than 1, since the error lasts
_MOST_SMEAR = 0.25  # m: with more, a track would fall behind its person
_GATE = 0.6  # m from the predicted middle to a leg
_SAME_PERSON = 0.25  # m between two tracks
_SIGHTINGS = 3  # that make a track, since strays do not come back
_VOTES = 3  # scans over which it is judged whether something stands against a wall
_MOST_BLOBS = 100  # the nearest, so that grass or rain cannot hold up a cycle
_COASTING = 0.7  # s for which a track outlasts being hidden
_STEADY = 0.6  # s over which a course is averaged
_FASTEST_WALKER = 2.0  # m/s
_SETTLING = 1.5  # s that a new track needs to find its velocity
_MEMORY = (0.3, 1.0)  # s: the ages of the scans that show what has moved, quickly or slowly


class Track:
    """A Kalman filter of constant velocity, in the dead-reckoned frame.

    Attributes:
        radius: Half of the width across the course.
    """

    def __init__(self, id: int, t: float, blobs: list[Blob]) -> None:
        self.id, self.t, self.last_seen = id, t, t
        self.velocity = self._mean_velocity = 0j
        self.position, error = self._measure(blobs)
        self._first_position = self.position
        self._variance, self._covariance, self._velocity_variance = error**2, 0.0, _FIRST_SPEED_ERROR**2
        self.radius = BODY_RADIUS
        self._wander = 0.0  # the mean square of the recent changes of velocity across the course
        self.sightings, self._moved = 1, -math.inf
        self._wall_contact = _wall_contact(blobs) / _VOTES

    @property
    def is_moving(self) -> bool:
        """A velocity alone is not enough: a track that slips from one chair's leg to the next has one too."""
        has_travelled = self._stands_free and abs(self.position - self._first_position) > _JOURNEY
        return abs(self.velocity) > _WALKING and (has_travelled or self.t - self._moved < _MEMORY[-1])

    @property
    def could_be_a_person(self) -> bool:
        return self.sightings >= _SIGHTINGS and (self._stands_free or self.is_moving)

    @property
    def _stands_free(self) -> bool:
        """About three recent scans have shown it clear of any wall."""
        return self._wall_contact < -0.6

    @property
    def velocity_error(self) -> float:
        """In m/s. It is small for someone who has held their course, and large for a new track or after a turn."""
        return _LEAST_ERROR + math.sqrt(self._wander) / 2 + self._velocity_variance * _SETTLING_ERROR

    def predict(self, t: float) -> None:
        dt, self.t = max(t - self.t, 0.0), t
        self.position += self.velocity * dt
        self._variance += dt * (2 * self._covariance + dt * self._velocity_variance) + _AGILITY * dt**3 / 3
        self._covariance += dt * self._velocity_variance + _AGILITY * dt**2 / 2
        self._velocity_variance += _AGILITY * dt

    def update(self, blobs: list[Blob], smear: float, approach: complex) -> None:
        """`smear` is how far the robot's turning may have displaced the blobs.

        `approach` is how far they move during one sweep, relative to the robot.
        """
        middle, error = self._measure(blobs)
        error = math.hypot(error, smear)
        self._allow_for_the_seam(middle, approach, math.sqrt(self._variance + error**2))
        innovation = middle - self.position
        self._allow_for_a_manoeuvre(abs(innovation) ** 2 / _SURPRISE**2 - self._variance - error**2)
        spread = self._variance + error**2
        self.position += innovation * self._variance / spread
        self.velocity += innovation * self._covariance / spread
        self._velocity_variance -= self._covariance**2 / spread
        self._covariance *= error**2 / spread
        self._variance *= error**2 / spread

        weight = min(1.0, max((self.t - self.last_seen) / _STEADY, 1 / self.sightings))
        self.last_seen, self.sightings = self.t, self.sightings + 1
        if contact := _wall_contact(blobs):
            self._wall_contact += (contact - self._wall_contact) / _VOTES
        if any(blob.has_moved for blob in blobs):
            self._moved = self.t
        offsets = [end - middle for blob in blobs for end in blob.ends]
        self._mean_velocity += weight * (self.velocity - self._mean_velocity)
        if self.is_moving:
            course = self.velocity / abs(self.velocity)
            self._wander += weight * ((self._mean_velocity / course).imag ** 2 - self._wander)
            offsets = [(offset / course).imag for offset in offsets]
        self.radius += weight * (max(BODY_RADIUS, *map(abs, offsets)) - self.radius)

    def _allow_for_the_seam(self, middle: complex, approach: complex, noise: float) -> None:
        """Where a sweep begins and ends, a thing leaps by one sweep's motion. That says nothing of its velocity."""
        if approach:
            share = ((middle - self.position) / approach).real
            if abs(share * approach) > _SURPRISE * noise:
                self.position += approach * min(max(share, -1.0), 1.0) * _LEAP

    def _allow_for_a_manoeuvre(self, variance: float) -> None:
        """What noise cannot explain is put down to a recent change of velocity."""
        if variance > 0:
            self._variance += variance
            self._covariance += variance / _MANOEUVRE
            self._velocity_variance += variance / _MANOEUVRE**2

    def _measure(self, blobs: list[Blob]) -> tuple[complex, float]:
        """The body's middle, and its error. One leg alone may be anywhere in its swing."""
        if len(blobs) == 2:
            return (blobs[0].centre + blobs[1].centre) / 2, _PAIR_ERROR
        if blobs[0].width > _BOTH_LEGS:
            return blobs[0].centre, 1.5 * _PAIR_ERROR
        return blobs[0].centre, BODY_RADIUS


class LegTracker:
    """Follows what lies near enough to meet the robot during a stop from its top speed, and a while before.

    Attributes:
        steady_curvature: The gentlest bend of the robot's own last second, in rad/m. In a swerve it is about zero.
    """

    def __init__(self, settings: Settings) -> None:
        speed = speed_caps(settings)[0]
        to_rest = settings.guard.delay + braking_time(Twist(speed, 0.0, 0.0), settings)
        self._reach = (speed + _FASTEST_WALKER) * (to_rest + _SETTLING)
        self._tracks: list[Track] = []
        self.steady_curvature = 0.0
        self._ids = itertools.count(1)
        self._recent: deque[Segments] = deque()

    @property
    def tracks(self) -> list[Track]:
        return [track for track in self._tracks if track.could_be_a_person]

    def follow(self, sighting: Sighting) -> Segments:
        if self._recent and self._recent[-1].sighting is sighting:
            return self._recent[-1]
        t, recent = sighting.t, self._recent
        while recent and recent[0].sighting.t < t - _MEMORY[-1]:
            recent.popleft()
        older = [each for each in recent if each.sighting.t < t - _MEMORY[0]] or list(recent)[:1]
        bearing_error, self.steady_curvature = _own_turning([*(each.sighting.pose for each in recent), sighting.pose])
        segments = Segments(sighting, older[:1] + older[1:][-1:], bearing_error / 2)
        recent.append(segments)

        self._tracks = [
            track for track in self._tracks if t - track.last_seen < _COASTING * min(1, track.sightings / 5)
        ]
        for track in self._tracks:
            track.predict(t)
        here = sighting.pose.position
        near = sorted(segments.blobs, key=lambda blob: abs(blob.centre - here))[:_MOST_BLOBS]
        reach = min(self._reach, abs(near[-1].centre - here)) if near else 0.0
        blobs = [blob for blob in segments.blobs if abs(blob.centre - here) <= reach]
        legs, unclaimed = self._associate(blobs)
        before = recent[max(len(recent) - 2, 0)].sighting
        for track, own in legs.items():
            approach = track.velocity * (t - before.t) - (here - before.pose.position)
            track.update(own, min(bearing_error * abs(track.position - here), _MOST_SMEAR), approach)
        self._drop_duplicates()
        self._tracks += [Track(next(self._ids), t, blobs) for blobs in _paired(unclaimed)]
        return segments

    def _associate(self, blobs: list[Blob]) -> tuple[dict[Track, list[Blob]], list[Blob]]:
        """Each track takes up to two blobs, the nearest first. Also returns those that none took."""
        apart = np.abs(np.subtract.outer([each.position for each in self._tracks], [each.centre for each in blobs]))
        rows, columns = np.nonzero(apart < _GATE)
        legs: dict[Track, list[Blob]] = {}
        unclaimed = dict(enumerate(blobs))
        for _, row, column in sorted(zip(apart[rows, columns].tolist(), rows.tolist(), columns.tolist(), strict=True)):
            own = legs.get(self._tracks[row], [])
            if column in unclaimed and (not own or (len(own) == 1 and _are_legs(own[0], blobs[column]))):
                legs[self._tracks[row]] = [*own, unclaimed.pop(column)]
        return legs, list(unclaimed.values())

    def _drop_duplicates(self) -> None:
        """Two tracks may each have taken one of a person's legs. The older stays."""
        positions = [track.position for track in self._tracks]
        is_duplicate = np.triu(np.abs(np.subtract.outer(positions, positions)) < _SAME_PERSON, 1).any(axis=0)
        self._tracks = list(itertools.compress(self._tracks, np.logical_not(is_duplicate)))


def _own_turning(poses: list[Pose]) -> tuple[float, float]:
    """The error of a bearing, and the steady curvature.

    No scan says truly when each beam was measured, so things seem to shift when the robot's turn changes.
    """
    positions, headings = np.array(poses).T
    turns = np.angle(headings[1:] / headings[:-1])
    if not len(turns):
        return 0.0, 0.0
    curvatures = turns / np.maximum(np.abs(np.diff(positions)), 1e-3)
    return _SMEAR * float(np.ptp(turns)), min(max(0.0, curvatures.min()), curvatures.max())


def _wall_contact(blobs: list[Blob]) -> int:
    """One leg that stands free is enough."""
    return min((blob.wall_contact for blob in blobs if blob.wall_contact), default=0)


def _are_legs(one: Blob, other: Blob) -> bool:
    return max(one.width, other.width) < 2 * _BOTH_LEGS and abs(one.centre - other.centre) < _LONGEST_STEP


def _paired(blobs: list[Blob]) -> list[list[Blob]]:
    """The blobs, with neighbours in the scan together if they could be one person's legs."""
    bodies: list[list[Blob]] = []
    for blob in blobs:
        if bodies and len(bodies[-1]) == 1 and _are_legs(bodies[-1][0], blob):
            bodies[-1].append(blob)
        else:
            bodies.append([blob])
    return bodies

"""The speed from which the robot is at rest before anyone's predicted place meets its own.

Each pose on the path of a stop is safe in one of three ways: the robot comes to rest short of it, is past it before
anyone can get there, or is at rest by then. The speed limit is the highest speed that makes every pose safe.
"""

import math
from typing import NamedTuple

import numpy as np

from social_metrics.core.arrays import Floats
from social_metrics.core.settings.guard import GuardSettings
from social_metrics.safety.guard.approach import Approach
from social_metrics.safety.guard.decision import CYCLE
from social_metrics.safety.guard.footprint import Footprint
from social_metrics.safety.guard.kinematics import Points
from social_metrics.safety.guard.surroundings import STANDSTILL, Surroundings
from social_metrics.safety.guard.tracking import LegTracker

SIDESTEP_CONTACT_SPEED = 0.95  # m/s: 1 m/s, less a reserve for a base that runs fast
_SWING = 0.17  # s: times a walker's speed, how far a shin swings ahead of the body
_BRAKING_SHARE = 0.85  # of the deceleration: the rest makes up for a prediction that was wrong
_PACE_ERROR = 0.25  # m/s by which a walker may be faster or slower than predicted
_HARDEST_BRAKING = 6.0  # m/s^2 that rubber gives on a good floor
_BEHIND = math.tan(math.radians(30))
_SHARES = np.linspace(0, 1, 17)  # of the path of a stop, at which the robot's poses are taken


class PredictedPerson(NamedTuple):
    """A track in the base frame of this moment, with the speed that it leaves the robot, and why."""

    id: int
    position: complex
    velocity: complex
    radius: float
    velocity_error: float
    speed_limit: float
    reason: str


class _StopPoses(NamedTuple):
    """The poses along the paths of a stop. Each field has a row for each pose.

    Attributes:
        short_of: The highest speed from which the robot comes to rest short of the pose.
        slow_at: The highest from which it has slowed to `SIDESTEP_CONTACT_SPEED` there.
        left_by: When a robot that stops now is past the pose or at rest, however hard it brakes.
    """

    position: Points
    heading: Points
    deceleration: Floats
    short_of: Floats
    slow_at: Floats
    left_by: Floats


class Prediction:
    """The tracks of one control cycle, and the limit that each sets on the request's paths."""

    def __init__(
        self,
        settings: GuardSettings,
        footprint: Footprint,
        surroundings: Surroundings,
        tracker: LegTracker,
        approaches: list[Approach],
    ) -> None:
        self._settings, self._footprint = settings, footprint
        self._tracks = tracks = tracker.tracks
        self._steady_curvature = tracker.steady_curvature
        now, pose = surroundings.t, surroundings.pose
        self._present_velocity, self._half_sweep = surroundings.twist.velocity, surroundings.latest.half_sweep
        velocities = np.array([each.velocity * each.is_moving for each in tracks], complex)
        places = np.array([each.position for each in tracks], complex) + velocities * (now - surroundings.latest.t)
        self._positions, self._velocities = (places - pose.position) / pose.heading, velocities / pose.heading
        self._radii, self._errors, self._unseen = (
            np.array([(each.radius, each.velocity_error, now - each.last_seen) for each in tracks]).reshape(-1, 3).T
        )
        self._for_courses, self._for_sidesteps = np.full((2, len(tracks)), np.inf)
        approaches = [each.with_reserve(_BRAKING_SHARE) for each in approaches]
        if tracks and approaches and self._is_anyone_near(approaches[0]):
            self._find_limits(approaches)

    def speed_limit(self) -> tuple[float, str]:
        """The speed to which the request must be held, and why. Zero demands a stop."""
        return _lesser(self._for_courses.min(initial=np.inf), self._for_sidesteps.min(initial=np.inf))

    def people(self) -> list[PredictedPerson]:
        states = zip(self._tracks, self._positions.tolist(), self._velocities.tolist(), strict=True)
        limits = map(_lesser, self._for_courses, self._for_sidesteps)
        return [
            PredictedPerson(track.id, position, velocity, track.radius, track.velocity_error, *limit)
            for (track, position, velocity), limit in zip(states, limits, strict=True)
        ]

    def _is_anyone_near(self, request: Approach) -> bool:
        """Most cycles end here: even straight at each other, nobody and the robot could meet during a stop."""
        paces = np.abs(self._velocities) + self._errors + _PACE_ERROR + self._settings.walker_speed
        to_rest = request.reaction + request.braking
        reach = paces * (to_rest + self._unseen + _SWING) + request.speed * to_rest + self._radii
        return bool(
            (np.abs(self._positions) < reach + self._footprint.radius + 2 * self._settings.passing_margin).any()
        )

    def _find_limits(self, approaches: list[Approach]) -> None:
        guard, request = self._settings, approaches[0]
        poses = _StopPoses(*(np.concatenate(each)[:, None] for each in zip(*map(self._poses, approaches), strict=True)))

        # Two convex shapes are apart if their shadows on one axis are. Arrays run over axes, poses and tracks.
        courses = np.exp(1j * np.angle(self._velocities))
        axes = np.stack(np.broadcast_arrays(poses.heading, 1j * poses.heading, 1j * courses)).conj()
        offset, velocity = ((self._positions - poses.position) * axes).real, (self._velocities * axes).real
        body = poses.heading * axes
        size = self._footprint.half_length * np.abs(body.real) + self._footprint.half_width * np.abs(body.imag)
        # Someone who crosses gets room ahead of the robot. Someone who comes by needs none beyond the fields' margins.
        way = np.exp(1j * np.angle(request.twist.velocity))
        size += self._radii + guard.passing_margin * np.abs((way * body).real)
        size[:2] += guard.margin

        # Braking for someone who follows the robot would only make them walk into it. At rest, it waits for them.
        along = self._positions / way
        is_following = (np.abs(along.imag) < -_BEHIND * along.real) & ((self._present_velocity / way).real > STANDSTILL)

        def time_to_brake(widening: Floats, slowest: Floats, fastest: Floats) -> Floats:
            meeting = _first_overlap(offset, size + widening, slowest, fastest)
            return np.where(meeting > poses.left_by, np.inf, np.maximum(meeting - request.reaction, 0))

        def least(speeds: Floats) -> Floats:
            limits = np.where(is_following, np.inf, speeds.min(axis=0))
            return np.where(limits < request.speed, limits, np.inf)

        if self._velocities.any():
            error = self._errors + _PACE_ERROR * np.abs((courses * axes).real)
            widening = (_SWING + self._half_sweep) * np.abs(velocity) + error * self._unseen
            left = time_to_brake(widening, velocity - error, velocity + error)
            speeds = np.maximum(poses.short_of, poses.deceleration * left)
            self._for_courses = least(np.where(self._velocities != 0, speeds, np.inf))
        if not guard.people_keep_their_line and abs(request.twist.velocity) > SIDESTEP_CONTACT_SPEED:
            step = guard.walker_speed * np.abs((way * axes).imag)
            widening = _SWING * np.maximum(np.abs(velocity), step) + step * request.scan_age
            left = time_to_brake(widening, np.minimum(velocity, -step), np.maximum(velocity, step))
            self._for_sidesteps = least(np.maximum(poses.slow_at, SIDESTEP_CONTACT_SPEED + poses.deceleration * left))

    def _poses(self, approach: Approach) -> _StopPoses:
        """A new turn goes on through the base's delay, and is then braked too. A steady bend goes on to the end."""
        twist, guard = approach.twist, self._settings
        lengths = _SHARES * approach.length_needed()
        turning = np.minimum(lengths, guard.delay + CYCLE + abs(twist.yaw_rate) / (2 * guard.yaw_deceleration))
        steady_rate = sorted((0.0, self._steady_curvature * abs(twist.velocity), twist.yaw_rate))[1]
        half_turn, half_bend = np.exp(0.5j * twist.yaw_rate * turning), np.exp(0.5j * steady_rate * (lengths - turning))
        # A pose stands for the path up to its neighbours on both sides.
        before, after = np.maximum(lengths - lengths[1], 0), lengths + lengths[1]
        # The robot gets there latest if it brakes just hard enough to come to rest there, or as hard as it can.
        distance = after * approach.speed
        speed = max((self._present_velocity * twist.velocity.conjugate()).real / approach.speed, 1e-3)
        speed_there = np.sqrt(np.maximum(speed**2 - 2 * _HARDEST_BRAKING * distance, 0))
        return _StopPoses(
            position=twist.velocity * half_turn * (turning + half_turn * half_bend * (lengths - turning)),
            heading=(half_turn * half_bend) ** 2,
            deceleration=np.full(len(lengths), approach.speed / approach.braking),
            short_of=approach.safe_speeds(before),
            slow_at=approach.safe_speeds(before, SIDESTEP_CONTACT_SPEED),
            left_by=2 * distance / (speed + speed_there),
        )


def _lesser(for_course: float, for_sidestep: float) -> tuple[float, str]:
    speed, reason = min((float(for_course), "person_approaching"), (float(for_sidestep), "person_beside"))
    return speed, reason if math.isfinite(speed) else ""


def _first_overlap(offset: Floats, size: Floats, slowest: Floats, fastest: Floats) -> Floats:
    """When a point, with any velocity between the two, can first be within `size` of the origin on every axis."""
    # Each bound reads: start + rate * t <= 0.
    starts, rates = np.concatenate((offset - size, -offset - size)), np.concatenate((slowest, -fastest))
    with np.errstate(all="ignore"):
        crossings = -starts / rates
    entry = np.where(starts <= 0, 0.0, np.where(rates < 0, crossings, np.inf)).max(axis=0)
    departure = np.where(rates > 0, crossings, np.inf).min(axis=0)
    return np.where(entry <= departure, entry, np.inf)

"""The stop field and the slowing field.

A twist is followed both along its arc and straight on, since a base that brakes hard may lose its turn first.
Lengths along a path are in seconds at the twist's full speed, which also serves a turn on the spot.
"""

import math

import numpy as np

from social_metrics.core.arrays import Floats
from social_metrics.core.settings import Settings
from social_metrics.safety.braking import braking_time
from social_metrics.safety.decision import CYCLE
from social_metrics.safety.footprint import Footprint
from social_metrics.safety.motion import Points, Twist
from social_metrics.safety.scan import LEG_WIDTH, View
from social_metrics.safety.senses import STANDSTILL, Surroundings

_STANDOFF = 0.5  # s of creeping that stay free beyond the braking path, for the toes below the scan plane
_GENTLE_TURN = 0.01  # rad/s: below this, the arc and the straight path are one
_BACKING_AWAY = math.cos(math.radians(120))
_PROBES = (0.5, 1.0, 2.0)  # m beyond the footprint at which the way must be in view


class ProtectiveFields:
    """The fields of one control cycle."""

    def __init__(self, settings: Settings, footprint: Footprint, surroundings: Surroundings) -> None:
        self._settings, self._guard = settings, settings.guard
        self._footprint = footprint
        self._surroundings = surroundings
        self._measured = surroundings.twist
        sighting = surroundings.latest
        self._view = sighting.view
        self._since_scan = sighting.pose.seen_from(surroundings.pose)
        self._points = self._since_scan.apply(self._view.points)
        self._ranges = np.abs(self._points)
        # Beams are placed at the middle of their sweep, though the first is half a sweep older.
        self._reaction = self._guard.delay + CYCLE + sighting.half_sweep
        self.scan_age = surroundings.t - sighting.t

    def stop_reason(self, request: Twist, sent: Twist) -> str | None:
        """Why the robot must stop at once, given what it does, was last told to do, and is now asked to do."""
        if len(self._view.too_close) and not self._backs_away(request):
            return "too_close"
        sweeps = self._stop_sweeps(request, sent)
        points = self._points[self._ranges < self._reach(sweeps, self._guard.margin)]
        if not sweeps or not len(points):
            return None
        twists, lengths = zip(*sweeps, strict=True)
        if (self._footprint.contact_times(points, twists, self._guard.margin).min(axis=1) <= lengths).any():
            return "obstacle"
        is_fast = self._footprint.speed(self._measured) > 2 * self._guard.creep_speed
        return "obstacle" if is_fast and self._footprint.gaps(points).min() < 0 else None

    def speed_limit(self, request: Twist) -> tuple[float, str]:
        """The speed to which the request must be held, and why. Zero demands a stop."""
        creep, speed = self._guard.creep_speed, self._footprint.speed(request)
        limit = self._obstacle_limit(request)
        limits = [(limit, "obstacle_ahead" if limit else "obstacle")]
        if speed > creep:
            if not self._is_in_view(request):
                limits.append((creep, "unseen_sector"))
            in_range = self._view.range_max - self._footprint.radius - self._guard.passing_margin
            limits.append((max(creep, speed * self._safe_share(request, in_range / speed)), "scan_range"))
        return min(limits)

    def outlines(self, request: Twist, sent: Twist) -> tuple[list[complex], list[complex]]:
        """The convex outlines of the stop field and of the slowing field."""
        return (
            self._footprint.outline(self._stop_sweeps(request, sent), self._guard.margin),
            self._footprint.outline(self._slowing_sweeps(request), self._guard.passing_margin),
        )

    def _stop_sweeps(self, request: Twist, sent: Twist) -> list[tuple[Twist, float]]:
        sweeps = []
        for twist in (self._measured, sent):
            if self._footprint.speed(twist) > STANDSTILL:
                length = self._reaction + braking_time(twist, self._settings) / 2
                sweeps += [(path, length) for path in _paths(twist)]
        if speed := self._footprint.speed(request):
            creep = request.scaled(min(1.0, self._guard.creep_speed / speed))
            sweeps.append((creep, self._reaction + braking_time(creep, self._settings) / 2 + _STANDOFF))
        return sweeps

    def _slowing_sweeps(self, request: Twist) -> list[tuple[Twist, float]]:
        paths = _paths(request) if any(request) else []
        # On its way from the one twist to the other, the base follows neither.
        if self._footprint.speed(self._measured) > self._guard.creep_speed:
            between = Twist(*((now + asked) / 2 for now, asked in zip(self._measured, request, strict=True)))
            paths += [between] if self._footprint.speed(between) > STANDSTILL else []
        return [(path, self._length_needed(path, 1.0)) for path in paths]

    def _reach(self, sweeps: list[tuple[Twist, float]], margin: float) -> float:
        travel = max((abs(twist.velocity) * length for twist, length in sweeps), default=0.0)
        return travel + self._footprint.radius + margin * math.sqrt(2)

    def _obstacle_limit(self, request: Twist) -> float:
        creep, margin = self._guard.creep_speed, self._guard.passing_margin
        sweeps = self._slowing_sweeps(request)
        points = self._points[self._ranges < self._reach(sweeps, margin)]
        solid = len(points)
        points = np.concatenate((points, self._since_scan.apply(self._view.faint_points)))
        if not len(points):
            return math.inf
        limit = creep if self._footprint.gaps(points).min() < margin else math.inf
        all_times = self._footprint.contact_times(points, [path for path, _ in sweeps], margin)
        for (path, length), times in zip(sweeps, all_times, strict=True):
            if (free := float(times.min())) >= length:
                continue
            speed = self._footprint.speed(path)
            limit = min(limit, max(creep, speed * self._safe_share(path, free)))
            # Creeping on is for things that stand still. Whoever walks up to the robot must find it at rest.
            urgent = points[:solid][times[:solid] < self._length_needed(path, min(1.0, creep / speed))]
            if len(urgent) and self._has_any_moved(urgent):
                return 0.0
        return limit

    def _walker_rate(self, path: Twist) -> float:
        """How fast a walker uses the path up. It fades for a turn on the spot, which leads toward nobody."""
        return self._guard.walker_speed * abs(path.velocity) / self._footprint.speed(path) ** 2

    def _length_needed(self, path: Twist, share: float) -> float:
        """The free path that lets the robot go at this share of the twist and be at rest before a walker arrives."""
        braking = share * braking_time(path, self._settings)
        present = self._footprint.speed(self._measured) / self._footprint.speed(path)
        driven = max(share, present) * self._reaction + share * braking / 2
        return driven + self._walker_rate(path) * (self.scan_age + self._reaction + braking)

    def _safe_share(self, path: Twist, free: float) -> float:
        """The inverse of `_length_needed`: the lesser root of its two quadratics, for slowing down and speeding up."""
        braking, walker = braking_time(path, self._settings), self._walker_rate(path)
        present = self._footprint.speed(self._measured) / self._footprint.speed(path)
        left = free - walker * (self.scan_age + self._reaction)
        return min(
            math.sqrt(linear**2 + 2 * max(rest, 0.0) / braking) - linear
            for linear, rest in ((walker, left - present * self._reaction), (walker + self._reaction / braking, left))
        )

    def _has_any_moved(self, points: Points) -> bool:
        """Whether one of the points lies where the scanner saw through a moment ago."""
        earlier = self._surroundings.earlier
        rays = self._surroundings.pose.seen_from(earlier.pose).apply(points) - earlier.view.origin
        ranges: Floats = np.abs(rays)[:, None]
        before = earlier.view.points - earlier.view.origin
        before = before[np.abs(before) < ranges.max() + 2 * LEG_WIDTH]
        on_ray = before * np.exp(-1j * np.angle(rays))[:, None]
        was_hidden = (np.abs(on_ray.imag) < LEG_WIDTH) & (on_ray.real > 0) & (on_ray.real < ranges + LEG_WIDTH)
        return not was_hidden.any(axis=1).all()

    def _is_in_view(self, request: Twist) -> bool:
        view: View = self._view
        if not view.unseen:
            return True
        speed = abs(request.velocity)
        if speed < self._footprint.speed(request):
            return False  # In so tight a turn the corners swing out on every side.
        across = 1j * request.velocity / speed * self._footprint.half_width
        furthest = speed * (self._reaction + braking_time(request, self._settings) / 2)
        poses = [request.after((self._footprint.radius + ahead) / speed) for ahead in _PROBES[: 2 + (furthest > 1)]]
        return all(view.sees(at + heading * side) for at, heading in poses for side in (across, 0, -across))

    def _backs_away(self, request: Twist) -> bool:
        speed = abs(request.velocity)
        if not speed or self._footprint.speed(request) > self._guard.creep_speed:
            return False
        return bool(((self._view.too_close / request.velocity).real * speed < _BACKING_AWAY).all())


def _paths(twist: Twist) -> list[Twist]:
    turns_and_travels = abs(twist.yaw_rate) > _GENTLE_TURN and abs(twist.velocity) > STANDSTILL
    return [twist, twist.straight()] if turns_and_travels else [twist]

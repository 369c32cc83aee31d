"""A flat world with one scanner and a base, lean enough to drive the guard through thousands of runs."""

import cmath
import math
from collections import deque
from dataclasses import dataclass, field

import numpy as np

from social_metrics.core.odometry import Odometry
from social_metrics.core.settings import Settings
from social_metrics.safety.guard.decision import CYCLE
from social_metrics.safety.guard.kinematics import REST, Twist
from social_metrics.safety.guard.pacing import GUARD_PERIOD, Pacer
from social_metrics.safety.guard.scan import Scan

HALF_LENGTH, HALF_WIDTH = 0.306, 0.29
SCANNER_X, SCANNER_HEIGHT = 0.2, 0.25
CYCLES_PER_SCAN = 5
SWEEP = CYCLES_PER_SCAN * CYCLE
RANGE_MAX = 12.0
LEG_RADIUS = 0.055
_CORNERS = np.array([x + 1j * y for x in (HALF_LENGTH, -HALF_LENGTH) for y in (HALF_WIDTH, -HALF_WIDTH)])


@dataclass
class Base:
    """How the base answers commands. One that skids brakes along a straight line while its body turns."""

    delay: float = 0.1
    deceleration: float = 2.5
    yaw_deceleration: float = 6.0
    skids: bool = False
    pitch: float = 0.0  # rad nose down, per m/s^2 of braking

    def calibrated(self, **changes):
        """Settings that hold this base's true figures, with no reserve."""
        guard = {
            "delay": self.delay,
            "deceleration": self.deceleration,
            "sideways_deceleration": self.deceleration,
            "yaw_deceleration": self.yaw_deceleration,
            "calibrated_speed": 2.8,
            "calibrated_sideways_speed": 2.8,
        }
        mountings = {"scanner": [SCANNER_X, 0, SCANNER_HEIGHT, 0, 0, 0]}
        return Settings().changed({"guard": guard | changes, "mountings": mountings})


@dataclass
class Scanner:
    """It always sees all round. `seam` is the bearing at which its sweep begins, and `turn` is -1 for clockwise."""

    beams: int = 720
    cycles: int = CYCLES_PER_SCAN
    noise: float = 0.01
    range_max: float = RANGE_MAX
    seam: float = math.pi
    turn: int = 1


@dataclass
class Gait:
    """Two legs that swing in turn. With a radius of 0.15 m or more they are one body, as under a long coat."""

    swing: float = 0.13  # s: times the speed, how far a leg swings ahead of the body
    frequency: float = 0.9  # Hz
    stance: float = 0.1  # m from the middle to each leg
    radius: float = LEG_RADIUS
    sway: float = 0.0  # m to each side

    def legs(self, centre, velocity, facing, phase):
        offset = facing * (self.swing * np.minimum(abs(velocity), 1.8) * np.sin(phase) + 1j * self.stance)
        centre = centre + 1j * facing * self.sway * np.minimum(abs(velocity), 1.0) * np.cos(phase)
        return [(centre + offset, self.radius), (centre - offset, self.radius)]


@dataclass
class Walker:
    """Someone who goes straight and yields to nothing."""

    start: complex
    velocity: complex
    phase: float = 0.0
    gait: Gait = field(default_factory=Gait)
    times = (-math.inf, math.inf)

    def legs(self, t):
        facing = self.velocity / abs(self.velocity) if self.velocity else 1.0
        phase = math.tau * self.gait.frequency * t + self.phase
        return self.gait.legs(self.start + self.velocity * t, self.velocity, facing, phase)


class PathWalker:
    """Someone who is at these places at these times, and absent before and after."""

    def __init__(self, times, places, phase, gait):
        self.times, self.places, self._phase, self._gait = np.asarray(times), np.asarray(places), phase, gait
        self._clock = np.arange(self.times[0], self.times[-1], 0.05)
        self._velocities = (self.centre(self._clock + 0.2) - self.centre(self._clock - 0.2)) / 0.4
        walks = np.abs(self._velocities) > 0.15
        walks[0] |= not walks.any()
        self._yaws = np.interp(self._clock, self._clock[walks], np.unwrap(np.angle(self._velocities[walks])))

    def centre(self, t):
        return np.interp(t, self.times, self.places)

    def velocity(self, t):
        return np.interp(t, self._clock, self._velocities)

    def legs(self, t):
        centre = np.where((t >= self.times[0]) & (t <= self.times[-1]), self.centre(t), np.nan)
        facing = np.exp(1j * np.interp(t, self._clock, self._yaws))
        return self._gait.legs(centre, self.velocity(t), facing, math.tau * self._gait.frequency * t + self._phase)


@dataclass
class World:
    """Walls as pairs of ends, and posts as centres and radii. Points are complex numbers."""

    walls: list
    posts: list = field(default_factory=list)
    walkers: list = field(default_factory=list)

    def circles(self, t):
        """The centres, with a column for each of the times, and the radii."""
        present = [walker for walker in self.walkers if walker.times[0] <= t[-1] and t[0] <= walker.times[-1]]
        circles = self.posts + [leg for walker in present for leg in walker.legs(t)]
        centres = np.array([centre + np.zeros(len(t)) for centre, _ in circles], complex).reshape(-1, len(t))
        return centres, np.array([radius for _, radius in circles])[:, None]

    def cast(self, origins, directions, t, ages=0.0):
        """The range to the first thing along each ray. Each ray was cast its own age before `t`."""
        start, end = np.array(self.walls).T[:, :, None]
        back = directions.conj()
        first, last = (start - origins) * back, (end - origins) * back
        with np.errstate(all="ignore"):
            share = first.imag / (first.imag - last.imag)
            along = first.real + share * (last.real - first.real)
            ranges = np.where((share >= 0) & (share <= 1) & (along > 0), along, np.inf).min(axis=0)
            centres, radii = self.circles(np.array([t - SWEEP, t]))
            is_there = np.isfinite(centres).all(axis=1)
            first, last = centres[is_there].T[:, :, None]
            seen = (last + (first - last) * ages / SWEEP - origins) * back
            along = seen.real - np.sqrt(radii[is_there] ** 2 - seen.imag**2)
        return np.minimum(ranges, np.where(along > 0, along, np.inf).min(axis=0, initial=np.inf))

    def clearances(self, times, positions, headings):
        """The distance from the footprint to the nearest thing at each pose; zero or less in contact."""
        start, end = (np.array(self.walls).T[:, :, None] - positions) / headings
        along = (_CORNERS[:, None, None] - start) / (end - start)
        to_corners = np.abs(along - along.real.clip(0, 1)).min(axis=0) * np.abs(end - start)
        to_walls = np.minimum(to_corners, np.minimum(_to_footprint(start), _to_footprint(end)))
        crosses = (along.imag.min(axis=0) < 0) & (along.imag.max(axis=0) > 0)
        for part, half in ((np.real, HALF_LENGTH), (np.imag, HALF_WIDTH)):
            crosses &= (np.minimum(part(start), part(end)) < half) & (np.maximum(part(start), part(end)) > -half)
        centres, radii = self.circles(np.asarray(times))
        to_circles = _to_footprint((centres - positions) / headings) - radii
        return np.fmin.reduce(np.concatenate((np.where(crosses, 0.0, to_walls), to_circles)))


def _to_footprint(points):
    return np.hypot((np.abs(points.real) - HALF_LENGTH).clip(0), (np.abs(points.imag) - HALF_WIDTH).clip(0))


def room(left, right, bottom, top):
    corners = [complex(left, bottom), complex(right, bottom), complex(right, top), complex(left, top)]
    return list(zip(corners, corners[1:] + corners[:1], strict=True))


class Run:
    """A base under a guard. Scans come smeared by the motion, late, noisy, and with lost and stray beams.

    Attributes:
        tamper: Called with the run and each scan or odometry reading; returns what the guard gets instead, or None.
    """

    def __init__(self, world, guard, base, seed=0, position=0j, yaw=0.0, scanner=None):
        self.world, self.guard, self.base, self.scanner = world, guard, base, scanner or Scanner()
        self.tamper = lambda run, reading: reading
        self._random = np.random.default_rng(seed)
        self.position, self.yaw, self.velocity, self.yaw_rate = position, yaw, 0j, 0.0
        self.t, self._braking = 0.0, 0.0
        self._phase, self._latency = self._random.integers(self.scanner.cycles), self._random.integers(3)
        self._angles = np.arange(self.scanner.beams) * math.tau / self.scanner.beams - math.pi
        self._shares = (self.scanner.turn * (self._angles - self.scanner.seam) / math.tau + 1e-9) % 1
        self._under_way = deque([REST] * round(base.delay / CYCLE))
        self._scans, self._pacer, self._sent = deque(), Pacer(GUARD_PERIOD), REST
        self._odometry_noise = self._random.normal(0, 0.005, (64, 3)).tolist()
        self.poses, self.speeds, self.decisions = [], [], []

    @property
    def is_at_rest(self):
        return not self.velocity and not self.yaw_rate

    def drive(self, planner, duration, until=lambda run: False):
        """`planner` is a twist, or a function of the run that gives one or None."""
        end = self.t + duration
        while self.t < end - CYCLE / 2 and not until(self):
            self._cycle(planner(self) if callable(planner) else planner)
        return self

    def clearances(self):
        positions, yaws = np.array(self.poses).T
        return self.world.clearances(np.arange(len(yaws)) * CYCLE, positions, np.exp(1j * yaws))

    def contacts(self):
        """For each walker who is touched, the walker and the cycle in which that first happens."""
        positions, yaws = np.array(self.poses).T
        times, headings = np.arange(len(yaws)) * CYCLE, np.exp(1j * yaws)
        for walker in self.world.walkers:
            gaps = [_to_footprint((centre - positions) / headings) - radius for centre, radius in walker.legs(times)]
            if len(touches := np.flatnonzero(np.minimum(*gaps) <= 0)):
                yield walker, touches[0]

    def _cycle(self, request):
        count, guard = len(self.poses), self.guard
        self.poses.append((self.position, self.yaw))
        self.speeds.append(max(abs(self.velocity), abs(self.yaw_rate) * abs(_CORNERS[0])))
        if count % self.scanner.cycles == self._phase:
            self._scans.append((count + self._latency, self._scan()))
        vx, vy, yaw_rate = self._odometry_noise[count % 64]
        twist = self.velocity.real + vx, self.velocity.imag + vy, self.yaw_rate + yaw_rate
        pose = self.position.real, self.position.imag, math.remainder(self.yaw, math.tau)
        if odometry := self.tamper(self, Odometry(self.t, *pose, *twist)):
            guard.on_odometry(odometry, self.t)
        if self._scans and self._scans[0][0] <= count and (scan := self.tamper(self, self._scans.popleft()[1])):
            guard.on_scan(scan, self.t)
        if request is not None:
            guard.on_command(request, self.t)
        self.decisions.append(guard.step(self.t))
        if self._pacer.admit(self.decisions[-1].command, self.t):
            self._sent = self.decisions[-1].command
        self._under_way.append(self._sent)
        self._move(Twist(*self._under_way.popleft()))
        self.t = (count + 1) * CYCLE

    def _move(self, target):
        change = target.velocity - self.velocity
        is_braking = (change * self.velocity.conjugate()).real < 0
        limit = CYCLE * (self.base.deceleration if is_braking else 2.0)
        velocity = target.velocity if abs(change) <= limit else self.velocity + change * limit / abs(change)
        limit = CYCLE * self.base.yaw_deceleration
        yaw_rate = min(max(target.yaw_rate, self.yaw_rate - limit), self.yaw_rate + limit)
        turn = (self.yaw_rate + yaw_rate) / 2 * CYCLE
        self._braking += 0.2 * ((self.velocity - velocity).real / CYCLE - self._braking)
        self.position += (self.velocity + velocity) / 2 * cmath.rect(CYCLE, self.yaw + turn / 2)
        if self.base.skids and not any(target):
            velocity *= cmath.rect(1.0, -turn)
        self.yaw, self.velocity, self.yaw_rate = self.yaw + turn, velocity, yaw_rate

    def _scan(self):
        scanner, beams, share = self.scanner, self.scanner.beams, self._shares
        sweep = scanner.cycles * CYCLE
        position, yaw = self.poses[max(len(self.poses) - 1 - scanner.cycles, 0)]
        first, last = position + cmath.rect(SCANNER_X, yaw), self.position + cmath.rect(SCANNER_X, self.yaw)
        directions = np.exp(1j * (self._angles + yaw + share * (self.yaw - yaw)))
        ranges = self.world.cast(first + share * (last - first), directions, self.t, (1 - share) * sweep)
        if self.base.pitch:
            dip = self.base.pitch * self._braking * np.cos(self._angles)
            ranges = np.minimum(ranges, SCANNER_HEIGHT / dip.clip(1e-6))
        ranges += self._random.normal(0, scanner.noise, beams)
        ranges[ranges > scanner.range_max] = np.inf
        ranges[self._random.integers(beams, size=beams // 50)] = np.nan
        ranges[self._random.integers(beams)] = self._random.uniform(0.2, 3.0)
        ranges, step = ranges.astype(np.float32), math.tau / beams
        return Scan(self.t - sweep, "laser", -math.pi, step, 0.1, scanner.range_max, ranges, sweep / beams)

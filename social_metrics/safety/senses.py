"""The guard's scans and odometry: either a picture of the surroundings, or the fault that forbids one."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from social_metrics.core.frames import MissingMounting, Mountings, Transform
from social_metrics.core.odometry import Odometry
from social_metrics.core.settings import Settings
from social_metrics.safety.decision import Cause
from social_metrics.safety.feed import Feed, Timing
from social_metrics.safety.footprint import Footprint
from social_metrics.safety.motion import DeadReckoning, Pose, Twist
from social_metrics.safety.scan import Scan, ScanReader
from social_metrics.safety.view import View

STANDSTILL = 0.03  # m/s: the noise in the odometry of a base at rest
_MEMORY = 1.0  # s: how far back a scan is kept, to tell what has moved
_MOST_TILT = math.radians(25)
_ABSURD_SPEED = 15.0  # m/s
_LEAST_NOISE = 1e-3  # m of roughness from beam to beam, which every real scanner exceeds


class Sighting(NamedTuple):
    """A view, with the time and the dead-reckoned pose of the middle of its sweep."""

    view: View
    t: float
    pose: Pose
    half_sweep: float


class Surroundings(NamedTuple):
    """The latest sighting and one from about a second ago, with the robot's state at `t`."""

    t: float
    pose: Pose
    twist: Twist
    latest: Sighting
    earlier: Sighting


class _Watchdog:
    """Knows whether an input is sound, and if not, why."""

    def __init__(self, timeout: float, never_heard: str, silent: str) -> None:
        self.feed = Feed(timeout)
        self._timeout = timeout
        self._silent = Cause(silent)
        self._cause = Cause(never_heard)
        self._sound_until = -math.inf

    def accept(self, now: float) -> None:
        self._sound_until, self._cause = now + self._timeout, self._silent

    def skip(self, cause: Cause) -> None:
        """The last sound message serves until its time is up."""
        self._cause = cause

    def reject(self, cause: Cause) -> None:
        self._sound_until, self._cause = -math.inf, cause

    def fault(self, now: float) -> Cause | None:
        return self._cause if now > self._sound_until else None


class Senses:
    """Takes scans and odometry as they come. `now` is the watchdog's clock, and `clock` the one that stamps use."""

    def __init__(self, settings: Settings, footprint: Footprint) -> None:
        self.mountings = Mountings(settings)
        self.reader = ScanReader(settings.guard, footprint)
        self.scans = _Watchdog(settings.guard.scan_timeout, "no_scan", "scan_stale")
        self.odometry = _Watchdog(settings.guard.odometry_timeout, "no_odometry", "odometry_stale")
        self._footprint = footprint
        self._reckoning = DeadReckoning()
        self._sightings: deque[Sighting] = deque()
        self._mounting_fault: Cause | None = None
        self._ranges = b""
        self._changes_in_a_row = 0
        self._is_frozen = False

    def on_odometry(self, odometry: Odometry, now: float, clock: float) -> Timing:
        watchdog, twist = self.odometry, Twist(odometry.vx, odometry.vy, odometry.yaw_rate)
        timing = watchdog.feed.judge(odometry.t, now, clock)
        if not (math.isfinite(sum(twist)) and self._footprint.speed(twist) < _ABSURD_SPEED):
            watchdog.reject(Cause("odometry_malformed"))
        elif timing in (Timing.FRESH, Timing.JUMPED):
            watchdog.accept(now)
            self._reckoning.add(now - watchdog.feed.latency, twist)
        return timing

    def on_scan(self, scan: Scan, now: float, clock: float) -> Timing:
        timing = self.scans.feed.judge(scan.t, now, clock)
        if timing is Timing.LATE:
            late = f"scans come {self.scans.feed.latency:.2f} s after their stamps; check the driver and its clock"
            self.scans.skip(Cause("scan_stale", late))
        elif timing is Timing.REPEATED or self._repeats_ranges(scan):
            self.scans.skip(Cause("scan_frozen"))
        elif mounting := self._mounting(scan.frame):
            self._take(self.reader.read(scan, mounting), scan.duration, now)
        else:
            self.scans.accept(now)
        return timing

    def fault(self, now: float) -> Cause | None:
        return self.scans.fault(now) or self.odometry.fault(now) or self._mounting_fault

    def surroundings(self, now: float) -> Surroundings:
        """Only while there is no fault."""
        reckoning = self._reckoning
        return Surroundings(now, reckoning.pose_at(now), reckoning.twist, self._sightings[-1], self._sightings[0])

    def _mounting(self, frame: str) -> Transform | None:
        try:
            mounting = self.mountings.of("scanner", frame)
            if abs(mounting.rotation[2, 2]) < math.cos(_MOST_TILT):
                raise MissingMounting(f"'{frame}' is mounted far from level; correct its roll and pitch")
        except MissingMounting as error:
            self._mounting_fault = Cause("no_mounting", str(error))
            return None
        if self._mounting_fault:
            self._mounting_fault = None
            self.scans.reject(Cause("no_mounting"))
        return mounting

    def _take(self, view: View, sweep: float, now: float) -> None:
        if view.is_covered and not len(view.too_close):
            self.scans.reject(Cause("scan_blind"))
        elif view.is_empty and not len(view.too_close):
            self.scans.skip(Cause("scan_blind"))
        else:
            self.scans.accept(now)
            # Some drivers stamp the end of the sweep, but its first beam is a whole sweep old in any case.
            t = now - max(self.scans.feed.latency, sweep) + sweep / 2
            self._sightings.append(Sighting(view, t, self._reckoning.pose_at(t), sweep / 2))
            while self._sightings[0].t < t - _MEMORY:
                self._sightings.popleft()

    def _repeats_ranges(self, scan: Scan) -> bool:
        """Whether the ranges equal the last ones, though noise or the robot's motion should have changed them."""
        previous, self._ranges = self._ranges, scan.ranges.tobytes()
        if self._ranges != previous:
            self._changes_in_a_row += 1
            self._is_frozen = False
        elif not self._is_frozen:
            # A simulated scanner without noise rightly repeats itself at rest, or along a plain corridor.
            returns = scan.ranges[scan.has_return()]
            is_noisy = len(returns) > 30 and np.median(np.abs(np.diff(returns, 5))) > 10 * _LEAST_NOISE
            is_moving = self._footprint.speed(self._reckoning.twist) > STANDSTILL
            self._is_frozen = bool(is_noisy or (is_moving and self._changes_in_a_row > 3 and len(returns) > 30))
            self._changes_in_a_row = 0
        return self._is_frozen

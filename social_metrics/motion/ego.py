"""Where the robot was at any recent stamp, from odometry. Needs numpy alone."""

import bisect
import math
from typing import NamedTuple

import numpy as np

from social_metrics.core.errors import SocialMetricsError
from social_metrics.core.frames import wrap_angle
from social_metrics.core.health import Finding, Level
from social_metrics.core.odometry import Odometry
from social_metrics.core.scene import RobotState
from social_metrics.core.settings.robot import RobotSettings

_HISTORY = 5.0  # s kept
_REORDERING = 0.5  # s: a stamp further back than this is a jump in time, a nearer one merely came late
_LONGEST_GAP = 2.0  # s without odometry, after which the motion is unknown
_JUMP_DISTANCE = 0.25  # m in one step, beyond what the speed explains
_JUMP_ANGLE = 0.15  # rad, likewise
_TOP_YAW_RATE = 3.0  # rad/s
_COMPARED_OVER = 0.5  # s over which the pose is compared with the integrated twist
_DISAGREEMENT = 0.25  # m/s or rad/s between the two
_REPORTED_FOR = 5.0  # s


class NoOdometry(SocialMetricsError):
    """Odometry does not reach the stamp that was asked for."""


class _Sample(NamedTuple):
    t: float
    x: float
    y: float
    yaw: float  # not wrapped, so that it can be interpolated
    vx: float  # along the robot's own axes
    vy: float
    yaw_rate: float


class Ego:
    """The last seconds of odometry: its pose or its integrated twist, as `settings.pose_source` says.

    A `stationary` one stands at the origin for all time and ignores odometry.
    """

    def __init__(self, settings: RobotSettings, stationary: bool = False) -> None:
        self._settings = settings
        self._stationary = stationary
        self._samples: list[_Sample] = []
        self._last: Odometry | None = None
        self._pose_speed = 0.0
        self._has_twist = False
        self._mismatch = (0.0, 0.0, 0.0)
        self._compared_since = math.nan
        self._disagreement, self._disagreed_at = "", -math.inf

    @property
    def latest(self) -> float:
        return self._samples[-1].t if self._samples else -math.inf

    @property
    def frame(self) -> str:
        return self._last.frame if self._last else "odom"

    def add(self, odometry: Odometry) -> bool:
        """Take in a reading. True if time or pose jumped, so that all before it was dropped."""
        last = self._last
        if self._stationary or (last and -_REORDERING < odometry.t - last.t <= 0):
            return False
        self._last = odometry
        self._has_twist = self._has_twist or any((odometry.vx, odometry.vy, odometry.yaw_rate))
        if last is None or self._jumped(last, odometry):
            self._samples = [_sample(odometry)]
            self._mismatch, self._compared_since, self._disagreed_at = (0.0, 0.0, 0.0), odometry.t, -math.inf
            return last is not None
        self._samples.append(self._following(last, odometry))
        if self._samples[0].t < odometry.t - 2 * _HISTORY:
            del self._samples[: bisect.bisect(self._samples, (odometry.t - _HISTORY,))]
        return False

    def covers(self, t: float) -> bool:
        if self._stationary:
            return True
        reach = self._settings.max_extrapolation
        return bool(self._samples) and self._samples[0].t - reach <= t <= self.latest + reach

    def at(self, t: float) -> RobotState:
        """The state at a stamp, interpolated, or extrapolated along an arc."""
        if self._stationary:
            return RobotState.at_rest()
        if not self._samples:
            raise NoOdometry("no odometry has come; check the odometry topic")
        if not self.covers(t):
            raise NoOdometry(f"the stamp is {t - self.latest:+.2f} s from the latest odometry; check both clocks")
        after = bisect.bisect(self._samples, (t,))
        if 0 < after < len(self._samples):
            first, second = self._samples[after - 1 : after + 1]
            share = (t - first.t) / (second.t - first.t)
            state = _Sample(*(a + share * (b - a) for a, b in zip(first, second, strict=True)))
        else:
            state = _advanced(self._samples[-1 if after else 0], t)
        velocity = _turned(state.vx, state.vy, state.yaw)
        return RobotState(np.array([state.x, state.y]), wrap_angle(state.yaw), np.array(velocity), state.yaw_rate)

    def findings(self) -> list[Finding]:
        if self.latest - self._disagreed_at < _REPORTED_FOR:
            remedy = "if the pose is wrong, as the Scout's is when it strafes, set robot.pose_source to twist"
            return [Finding("odometry", Level.WARN, f"odometry's {self._disagreement}; {remedy}")]
        return []

    def _jumped(self, last: Odometry, new: Odometry) -> bool:
        dt = new.t - last.t
        if not 0 < dt <= _LONGEST_GAP or new.frame != last.frame:
            return True
        if self._settings.pose_source == "twist":
            return False
        distance = math.hypot(new.x - last.x, new.y - last.y)
        speed = max(self._settings.max_speed, math.hypot(new.vx, new.vy), 0 if self._has_twist else self._pose_speed)
        self._pose_speed = distance / dt
        turn = abs(wrap_angle(new.yaw - last.yaw))
        return distance > _JUMP_DISTANCE + speed * dt or turn > _JUMP_ANGLE + max(_TOP_YAW_RATE, abs(new.yaw_rate)) * dt

    def _following(self, last: Odometry, new: Odometry) -> _Sample:
        previous, dt = self._samples[-1], new.t - last.t
        mean = _Sample(
            *previous[:4], (last.vx + new.vx) / 2, (last.vy + new.vy) / 2, (last.yaw_rate + new.yaw_rate) / 2
        )
        integrated = _advanced(mean, new.t)
        if self._settings.pose_source == "twist":
            return _Sample(*integrated[:4], new.vx, new.vy, new.yaw_rate)
        turn = wrap_angle(new.yaw - last.yaw)
        posed = _Sample(new.t, new.x, new.y, previous.yaw + turn, new.vx, new.vy, new.yaw_rate)
        if self._has_twist:
            self._compare(posed, integrated)
            return posed
        # Some sources, such as scan matchers, leave the twist empty.
        vx, vy = _turned((new.x - last.x) / dt, (new.y - last.y) / dt, turn / 2 - posed.yaw)
        return posed._replace(vx=vx, vy=vy, yaw_rate=turn / dt)

    def _compare(self, posed: _Sample, integrated: _Sample) -> None:
        x, y, yaw = self._mismatch
        self._mismatch = x + (posed.x - integrated.x), y + (posed.y - integrated.y), yaw + (posed.yaw - integrated.yaw)
        span = posed.t - self._compared_since
        if span < _COMPARED_OVER:
            return
        speed, yaw_rate = math.hypot(*self._mismatch[:2]) / span, abs(self._mismatch[2]) / span
        if max(speed, yaw_rate) > _DISAGREEMENT:
            self._disagreement = f"pose and twist disagree by {speed:.1f} m/s and {yaw_rate:.1f} rad/s"
            self._disagreed_at = posed.t
        self._mismatch, self._compared_since = (0.0, 0.0, 0.0), posed.t


def _sample(odometry: Odometry) -> _Sample:
    return _Sample(odometry.t, odometry.x, odometry.y, odometry.yaw, odometry.vx, odometry.vy, odometry.yaw_rate)


def _turned(x: float, y: float, angle: float) -> tuple[float, float]:
    cos, sin = math.cos(angle), math.sin(angle)
    return cos * x - sin * y, sin * x + cos * y


def _advanced(sample: _Sample, t: float) -> _Sample:
    """The sample carried along the arc of its twist, forwards or backwards."""
    dt = t - sample.t
    half_turn = sample.yaw_rate * dt / 2
    chord = dt * (math.sin(half_turn) / half_turn if half_turn else 1.0)
    dx, dy = _turned(sample.vx * chord, sample.vy * chord, sample.yaw + half_turn)
    return _Sample(t, sample.x + dx, sample.y + dy, sample.yaw + 2 * half_turn, sample.vx, sample.vy, sample.yaw_rate)

"""What odometry gives away without a scan: a twist that repeats, and one that does not lead where the pose goes."""

import cmath
import math
from collections import deque

import numpy as np

from social_metrics.core.odometry import Odometry
from social_metrics.safety.guard.kinematics import Twist

_NOISE_READINGS = 25
_JITTERING = 0.5  # share of the readings at which the acceleration's change turns round; noise has three in four
_CHANCE_REPEATS = 0.2  # share of the readings
_PERIODIC = 0.6  # share of the readings
_STEP_LENGTHS = (2, 3, 4)  # readings for each command
_FEWEST_REPEATS, _SHORTEST_REPEAT = 10, 0.25  # readings and seconds
_SPAN = 0.15  # s over which pose and twist are compared
_SPANS = 3  # in a row, so that a jump of the pose does not count
_LEAST_SPEED = 0.08  # m/s or rad/s
_MOST_ERROR = 0.6  # share of the speed
_TURNED = math.radians(10)


class TwistRepeats:
    """When its link to the base is down, a driver may send the last twist again and again under new stamps.

    Attributes:
        since: When the twist took its present value.
        has_changed: It has ever had another.
    """

    def __init__(self) -> None:
        self._before: deque[Twist] = deque(maxlen=_NOISE_READINGS)
        self.twist: Twist | None = None
        self.since = math.inf
        self.has_changed = False
        self._repeats = 0

    def add(self, twist: Twist, now: float) -> None:
        if twist == self.twist:
            self._repeats += 1
            return
        if self.twist is not None:
            self.has_changed = True
            self._before.extend([self.twist] * min(self._repeats + 1, _NOISE_READINGS))
        self.twist, self.since, self._repeats = twist, now, 0

    def has_lost_its_noise(self, now: float) -> bool:
        """A simulator's twist may be constant, and a real base's is zero at rest. But noise does not just cease."""
        if self._repeats < _FEWEST_REPEATS or now - self.since < _SHORTEST_REPEAT or not any(self.twist or ()):
            return False
        if len(self._before) < _NOISE_READINGS:
            return False
        changes = np.diff(np.array(self._before), axis=0)
        bends = np.diff(changes, axis=0)
        jitters = (bends[1:] * bends[:-1] < -1e-12).mean(axis=0).max() >= _JITTERING
        # A simulated base follows a ramp of commands in steps, which jitter too, but in a pattern that repeats.
        is_periodic = any(np.isclose(changes[n:], changes[:-n]).all(axis=1).mean() > _PERIODIC for n in _STEP_LENGTHS)
        return bool(jitters and not is_periodic and (~changes.any(axis=1)).mean() <= _CHANCE_REPEATS)


class PoseCheck:
    """Holds the pose's motion against the twist. A still pose proves nothing: some drivers leave it empty."""

    def __init__(self) -> None:
        self._readings: list[Odometry] = []
        self._errors: deque[tuple[complex, float]] = deque(maxlen=_SPANS)
        self._alignments: deque[complex] = deque(maxlen=_SPANS)

    @property
    def goes_another_way(self) -> bool:
        """Of late the pose has moved in another direction than the twist says. Either may be wrong."""
        return bool(self._alignments) and all(abs(cmath.phase(each)) > _TURNED for each in self._alignments)

    @property
    def is_in_doubt(self) -> bool:
        return bool(self._errors) and any(self._errors[-1])

    @property
    def contradicts_twist(self) -> bool:
        """The error has been large, and the same way, in each of the last spans."""
        return len(self._errors) == _SPANS and any(
            all((error * errors[0].conjugate()).real > 0.7 * abs(error * errors[0]) for error in errors)
            for errors in zip(*self._errors, strict=True)
        )

    def add(self, odometry: Odometry) -> None:
        self._readings.append(odometry)
        first = self._readings[0]
        if 0 <= (span := odometry.t - first.t) < _SPAN:
            return
        readings, self._readings = self._readings, [odometry]
        turn = odometry.yaw - first.yaw
        if span < 0 or not math.isfinite(turn):
            return
        turn = math.remainder(turn, math.tau)
        velocity = complex(odometry.x - first.x, odometry.y - first.y) / cmath.rect(span, first.yaw + turn / 2)
        twist = sum(complex(each.vx, each.vy) for each in readings) / len(readings)
        is_moving = abs(velocity) > _LEAST_SPEED
        if is_moving and twist:
            self._alignments.append(velocity / twist)
        # The Scout's driver adds the sideways speed to the pose in a wrong direction, so any direction will do.
        error = velocity - twist.real
        is_wrong = is_moving and abs(error) - abs(twist.imag) > _MOST_ERROR * max(abs(velocity), abs(twist))
        lacks_turn = abs(turn) > _LEAST_SPEED * span and not any(each.yaw_rate for each in readings) and not twist
        self._errors.append((error if is_wrong else 0j, turn if lacks_turn else 0.0))

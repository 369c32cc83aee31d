"""What the guard is compared with: a fixed box that stops the robot while two returns lie in it."""

import numpy as np

from social_metrics.core.frames import Transform
from social_metrics.safety.guard.decision import CLEAR, CYCLE, STOP, Cause, Decision
from social_metrics.safety.guard.kinematics import REST, Twist
from testbed.guard_world import HALF_LENGTH, HALF_WIDTH, SCANNER_X, SWEEP


class FixedBox:
    """Its length is the true stopping distance from top speed, either ahead only or in every direction."""

    def __init__(self, settings, is_all_round):
        guard, speed = settings.guard, settings.robot.max_speed
        # A beam is up to a sweep and two cycles old when it comes, and the next comes a sweep later.
        self._ahead = speed * (guard.delay + 2 * SWEEP + 2 * CYCLE) + speed**2 / (2 * guard.deceleration)
        self._elsewhere = self._ahead if is_all_round else guard.passing_margin
        self._command, self._is_blocked = REST, False

    def on_odometry(self, odometry, now):
        """A box does not use it."""

    def on_command(self, command, now):
        self._command = Twist(*command)

    def on_scan(self, scan, now):
        has_return = scan.has_return()
        points = SCANNER_X + scan.directions(Transform.identity())[has_return] * scan.ranges[has_return]
        along = (-HALF_LENGTH - self._elsewhere < points.real) & (points.real < HALF_LENGTH + self._ahead)
        self._is_blocked = np.count_nonzero(along & (np.abs(points.imag) < HALF_WIDTH + self._elsewhere)) >= 2

    def step(self, now):
        return (
            Decision(STOP, Cause("obstacle"), REST) if self._is_blocked else Decision(CLEAR, Cause(""), self._command)
        )


BOXES = {
    "box ahead": lambda settings: FixedBox(settings, is_all_round=False),
    "box all round": lambda settings: FixedBox(settings, is_all_round=True),
}

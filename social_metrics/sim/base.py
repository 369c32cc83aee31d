"""The chassis: it obeys late, brakes no harder than it can, and keeps a command until its time-out."""

import math
from collections import deque

import numpy as np

from social_metrics.sim.hardware import Base

Twist = tuple[float, float, float]  # vx, vy and yaw rate, along the robot's own axes
STILL: Twist = (0.0, 0.0, 0.0)
YAW_ACCELERATION = 6.0  # rad/s^2
_ROUNDING = 1e-6  # s


class Chassis:
    """`pose` is x, y and yaw in the world; `twist` is along the robot's own axes."""

    def __init__(self, base: Base, x: float = 0.0, y: float = 0.0, yaw: float = 0.0, twist: Twist = STILL) -> None:
        self._base = base
        self.pose = np.array([x, y, yaw], dtype=float)
        self.twist = np.array(twist, dtype=float)
        self._under_way: deque[tuple[float, Twist]] = deque()
        self._target, self._target_since = twist, 0.0

    def command(self, t: float, vx: float, vy: float, yaw_rate: float) -> None:
        """A command that holds NaN or infinity is lost."""
        if math.isfinite(vx + vy + yaw_rate):
            self._under_way.append((t + self._base.delay, (vx, vy, yaw_rate)))

    def step(self, t: float, dt: float) -> None:
        """Move from `t` to `t + dt`."""
        while self._under_way and self._under_way[0][0] <= t + _ROUNDING:
            self._target_since, self._target = self._under_way.popleft()
        timed_out = t - self._target_since >= self._base.timeout - _ROUNDING
        target_vx, target_vy, target_rate = STILL if timed_out else self._target
        vx, vy, rate = self.twist.tolist()
        change = complex(target_vx - vx, target_vy - vy)
        braking = change.real * vx + change.imag * vy < 0
        limit = dt * (self._base.deceleration if braking else self._base.acceleration)
        change *= limit / max(abs(change), limit)
        rate_change = min(max(target_rate - rate, -YAW_ACCELERATION * dt), YAW_ACCELERATION * dt)
        turn = (rate + rate_change / 2) * dt
        heading = self.pose[2] + turn / 2
        moved = (complex(vx, vy) + change / 2) * complex(math.cos(heading), math.sin(heading)) * dt
        self.pose = self.pose + np.array([moved.real, moved.imag, turn])
        self.twist = np.array([vx + change.real, vy + change.imag, rate + rate_change])

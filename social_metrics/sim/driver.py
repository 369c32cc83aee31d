"""Whoever drives the robot along the scenario's route, blind to people."""

import cmath
import math

import numpy as np

from social_metrics.core.arrays import Floats
from social_metrics.core.frames import wrap_angle
from social_metrics.sim.base import STILL, Twist
from social_metrics.sim.hardware import Base
from social_metrics.sim.scenario import Robot, Step
from social_metrics.sim.state import POSITION, VELOCITY, YAW

_LOOK_AHEAD = 1.5  # m along the line between two waypoints
_ARRIVED, _PASSED = 0.15, 0.6  # m from a place to stop at, and from one to drive through
_EASY_BRAKING = 1.0  # m/s^2
_TURN_GAIN, _MAX_YAW_RATE, _ALIGNED = 2.0, 1.0, 0.03  # 1/s, rad/s, rad
_LANE, _STANDOFF = 0.65, 1.0  # m between centres, sideways and ahead, within which a person is in the way


class Driver:
    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        self._index = 0
        self._from = complex(*robot.start)
        self._arrived_at: float | None = None
        stops = [step.to for step in robot.steps if step.to]
        self.goal = stops[-1] if stops else None

    def request(self, t: float, pose: Floats) -> Twist:
        """The command wanted now. Call once a tick."""
        step = self._step(self._index)
        if step is None:
            return STILL
        place, yaw = complex(pose[0], pose[1]), float(pose[2])
        if self._arrived_at is None:
            following = self._step(self._index + 1)
            through = bool(following and following.to and not step.wait and not step.face_point)
            if step.to and abs(complex(*step.to) - place) > (_PASSED if through else _ARRIVED):
                return self._drive(step, place, yaw, through)
            error = wrap_angle(cmath.phase(complex(*step.face_point) - place) - yaw) if step.face_point else 0.0
            if abs(error) > _ALIGNED:
                return 0.0, 0.0, _turn(error)
            self._arrived_at = t
        if t - self._arrived_at < step.wait:
            return STILL
        self._from = complex(*step.to) if step.to else self._from
        self._index, self._arrived_at = self._index + 1, None
        following = self._step(self._index)
        return self._drive(following, place, yaw, False) if following and following.to else STILL

    def _step(self, index: int) -> Step | None:
        steps = self._robot.steps
        return steps[index % len(steps)] if steps and (self._robot.loop or index < len(steps)) else None

    def _drive(self, step: Step, place: complex, yaw: float, through: bool) -> Twist:
        end = complex(*step.to)
        line = cmath.rect(1, cmath.phase(end - self._from))
        aim = end - line * max(((end - place) / line).real - _LOOK_AHEAD, 0)
        error = wrap_angle(cmath.phase(aim - place) - yaw)
        left = abs(end - place) + (_PASSED if through else -_ARRIVED / 2)
        speed = min(step.speed or self._robot.speed, math.sqrt(2 * _EASY_BRAKING * max(left, 0)))
        if self._robot.strafe:
            return speed * math.cos(error), speed * math.sin(error), 0.0
        return speed * max(math.cos(error), 0) ** 4, 0.0, _turn(error)


def _turn(error: float) -> float:
    return min(max(_TURN_GAIN * error, -_MAX_YAW_RATE), _MAX_YAW_RATE)


def braked(request: Twist, state: Floats, base: Base) -> Twist:
    """The request, slowed so that the robot can stop short of whoever is truly in its way."""
    vx, vy, yaw_rate = request
    speed = math.hypot(vx, vy)
    course = cmath.rect(1, -state[0, YAW] - math.atan2(vy, vx))
    offsets = (state[1:, POSITION] + state[1:, VELOCITY] * base.delay - state[0, POSITION]) @ np.array([1, 1j]) * course
    room = offsets.real[(offsets.real > 0) & (np.abs(offsets.imag) < _LANE)].min(initial=math.inf) - _STANDOFF
    lost = base.deceleration * base.delay
    allowed = math.sqrt(lost**2 + 2 * base.deceleration * max(room, 0)) - lost
    return request if allowed >= speed else (vx * allowed / speed, vy * allowed / speed, yaw_rate)

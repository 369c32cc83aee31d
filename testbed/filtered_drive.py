"""A planner that ignores people drives the simulated chassis through the safe filter, with a late and noisy tracker."""

import cmath
import math
from collections import deque
from typing import NamedTuple

import numpy as np

from social_metrics.core.scene import People, RobotState, Scene
from social_metrics.pipeline.safe_filter import SafeFilterStage
from social_metrics.safety.guard.kinematics import Twist
from social_metrics.sim.base import Chassis
from social_metrics.sim.hardware import Base

STEP = 0.05
TRACKER_DELAY = 0.1
POSITION_NOISE, VELOCITY_NOISE = 0.05, 0.1
ROUTE, MEETING = 20.0, 12.0  # m along x
TIME_LIMIT = 40.0
SITUATIONS = ("pass", "standing", "crossing", "head_on", "crowd")


class Outcome(NamedTuple):
    least_distance: float
    duration: float  # inf if the robot never arrived


def walkers(situation, speed, generator):
    """Starts and velocities of people who never yield, timed to meet a robot that holds that speed."""
    count = 8 if situation == "crowd" else 1
    x = generator.uniform(6, 18, count) if situation == "crowd" else np.full(1, MEETING)
    side = generator.choice([-1, 1], count)
    y = side * (1.3 if situation == "pass" else generator.uniform(0, 1.5 if situation == "crowd" else 0.4, count))
    heading = {"crossing": side * math.pi / 2, "crowd": generator.uniform(0, math.tau, count)}.get(situation, math.pi)
    pace = generator.uniform(1.0, 1.5, count) * (situation != "standing")
    velocity = np.column_stack([pace * np.cos(heading), pace * np.sin(heading)])
    arrival = x / speed + speed / (2 * Base().acceleration)
    return np.column_stack([x, y]) - velocity * arrival[:, None], velocity


def plan(pose, speed):
    """Straight ahead, steering back to the x axis."""
    x, y, yaw = pose
    return Twist(speed, 0.0, 1.5 * math.remainder(math.atan2(-y, 4.0) - yaw, math.tau) if x < ROUTE else 0.0)


def drive(settings, situation, speed, seed):
    """One run; without `settings`, the planner's commands go straight to the base."""
    generator = np.random.default_rng(seed)
    start, velocity = walkers(situation, speed, generator)
    ids = [str(number) for number in range(len(start))]
    stage = settings and SafeFilterStage(settings)
    chassis, under_way, least = Chassis(Base()), deque(), math.inf
    for index in range(round(TIME_LIMIT / STEP)):
        t = index * STEP
        position, (x, y, yaw) = start + t * velocity, chassis.pose
        least = min(least, np.hypot(*(position - (x, y)).T).min())
        if x >= ROUTE:
            return Outcome(least, t)
        command = plan(chassis.pose, speed)
        if stage:
            if index % 2 == 0:
                motion = complex(*chassis.twist[:2]) * cmath.rect(1, yaw)
                robot = RobotState(np.array([x, y]), yaw, np.array([motion.real, motion.imag]), chassis.twist[2])
                seen = generator.normal(position, POSITION_NOISE), generator.normal(velocity, VELOCITY_NOISE)
                under_way.append(Scene(t, robot, People.of(ids, *seen)))
            if under_way and t - under_way[0].t > TRACKER_DELAY - STEP / 2:
                stage.on_scene(under_way.popleft(), t, TRACKER_DELAY)
            command = stage.step(command, t)
        chassis.command(t, *command)
        chassis.step(t, STEP)
    return Outcome(least, math.inf)

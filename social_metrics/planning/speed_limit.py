"""The speed up to which the people ahead stay comfortable."""

import math

import numpy as np

from social_metrics.core.scene import People, RobotState
from social_metrics.core.settings import Settings
from social_metrics.core.vectors import norm
from social_metrics.metrics.comfort import contact_distance
from social_metrics.motion.prediction import least_distance, least_pttc

_SPEED_STEP = 0.01  # m/s


def highest_limit(settings: Settings) -> float:
    return min(settings.advisor.max_speed_limit, settings.robot.max_speed)


def speed_limit(robot: RobotState, people: People, settings: Settings) -> float:
    """The highest speed along the robot's course up to which, within the horizon, nobody's PTTC gets uncomfortable
    and nobody is touched. It lies between the two limits of the settings, so it is never 0.
    """
    speed = float(norm(robot.velocity))
    is_moving = speed >= settings.encounters.standing_speed
    course = robot.velocity / speed if is_moving else np.array([math.cos(robot.yaw), math.sin(robot.yaw)])
    highest = highest_limit(settings)
    lowest = min(settings.advisor.min_speed_limit, highest)
    speeds = np.linspace(lowest, highest, math.ceil((highest - lowest) / _SPEED_STEP) + 1)
    r = people.position - robot.position
    # Slowing down does nothing for someone who comes from behind.
    ahead = r @ course > 0
    r, v = r[ahead], people.velocity[ahead] - speeds[:, None, None] * course
    horizon = settings.advisor.speed_horizon
    fine = (least_pttc(r, v, horizon)[0] >= settings.comfort.pttc_threshold) & (
        least_distance(r, v, horizon) >= contact_distance(settings)
    )
    return float(speeds[np.logical_and.accumulate(fine.all(axis=1))].max(initial=lowest))

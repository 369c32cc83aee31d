"""What sort of encounter it is, from the two velocities."""

import enum
import math

import numpy as np

from social_metrics.core.arrays import Floats, Ints
from social_metrics.core.vectors import dot, norm

ALIGNED = math.cos(math.radians(45))


class Kind(enum.IntEnum):
    BOTH_STANDING = 0
    STANDING_ROBOT = 1
    STANDING_PERSON = 2
    HEAD_ON = 3
    CROSSING = 4
    FOLLOWING = 5
    OVERTAKING = 6  # the robot is the faster
    OVERTAKEN = 7
    UNKNOWN = 8


def kinds(robot_velocity: Floats, person_velocity: Floats, standing_speed: float) -> Ints:
    """The value of the `Kind` of each pair of velocities."""
    robot_speed, person_speed = norm(robot_velocity), norm(person_velocity)
    along, aligned = dot(robot_velocity, person_velocity), ALIGNED * robot_speed * person_speed
    conditions = [
        np.maximum(robot_speed, person_speed) < standing_speed,
        robot_speed < standing_speed,
        person_speed < standing_speed,
        along <= -aligned,
        along < aligned,
        norm(person_velocity - robot_velocity) < standing_speed,
        robot_speed >= person_speed,
        robot_speed < person_speed,
        np.full(np.shape(along), True),
    ]
    return np.argmax(conditions, axis=0)


def passing_axis(robot_velocity: Floats, person_velocity: Floats, standing_speed: float) -> Floats:
    """The direction along which the two can be abreast: the robot's way, else the person's; zero if both stand."""
    person_way = person_velocity * (norm(person_velocity) >= standing_speed)[..., None]
    return np.where(norm(robot_velocity)[..., None] >= standing_speed, robot_velocity, person_way)

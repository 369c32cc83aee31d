"""The robot and the people: where they are, where they go, and how surely that is known."""

import math

import numpy as np

from social_metrics.core.settings.robot import RobotSettings
from social_metrics.engagement.entities import PERSON_RADIUS
from social_metrics.wire.common import Message
from social_metrics.wire.markers.canvas import GREY, INK, PALE, SKY, Canvas, heading

HEAD_HEIGHT = 1.55  # m
ROBOT_HEIGHT = 0.3
_SLOWEST_ARROW = 0.2  # m/s
_UNSEEN_AFTER = 0.35  # s without a sighting, after which a person is drawn faint
_SIGMAS = 2.448  # of the ellipse that holds 95 %


def draw_robot(canvas: Canvas, robot: Message, settings: RobotSettings) -> None:
    at = complex(robot.x, robot.y)
    canvas.box("robot", at, 0.05, (settings.length, settings.width, ROBOT_HEIGHT - 0.05), SKY, robot.yaw)
    nose = heading(robot.yaw) * settings.length / 2
    canvas.arrow("robot", at - 0.6 * nose, at + 0.9 * nose, ROBOT_HEIGHT, PALE, 0.07)
    _draw_velocity(canvas, robot)


def draw_people(canvas: Canvas, pedestrians: Message) -> None:
    for person in pedestrians.pedestrians:
        at = complex(person.x, person.y)
        alpha = 0.35 if min(person.lidar_age, person.camera_age) > _UNSEEN_AFTER else 1.0
        canvas.cylinder("people", at, 0.0, (1.6 * PERSON_RADIUS, 1.6 * PERSON_RADIUS, HEAD_HEIGHT - 0.17), PALE, alpha)
        canvas.ball("people", at, HEAD_HEIGHT, 0.14, PALE, alpha)
        canvas.label("ids", person.id, at, person.id)
        _draw_velocity(canvas, person)
        _draw_uncertainty(canvas, at, person)


def _draw_velocity(canvas: Canvas, agent: Message) -> None:
    """To where the agent will be in one second."""
    at, velocity = complex(agent.x, agent.y), complex(agent.vx, agent.vy)
    if abs(velocity) >= _SLOWEST_ARROW:
        canvas.arrow("velocities", at, at + velocity, 0.12, INK)


def _draw_uncertainty(canvas: Canvas, at: complex, person: Message) -> None:
    """Where the body may be: the ellipse of its centre, widened by its radius."""
    covariance = np.reshape(person.covariance, (4, 4))[:2, :2]
    if np.isfinite(covariance).all():
        variances, axes = np.linalg.eigh(covariance)
        diameters = 2 * (_SIGMAS * np.sqrt(np.maximum(variances, 0.0)) + PERSON_RADIUS)
        canvas.cylinder("uncertainty", at, 0.05, (*diameters, 0.01), GREY, 0.45, math.atan2(axes[1, 0], axes[0, 0]))

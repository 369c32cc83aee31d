"""A sampling planner for a holonomic base, to show `score_paths` at work. It has no map, so no way around walls."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.spatial import cKDTree

from social_metrics.core.arrays import Floats
from social_metrics.core.frames import rotation_2d, wrap_angle
from social_metrics.core.scene import RobotState, Scene
from social_metrics.core.settings import Settings
from social_metrics.core.vectors import norm
from social_metrics.engagement.spaces import Group
from social_metrics.planning.scores import score_paths

STEP = 0.2  # s
TIMES = np.arange(21) * STEP
ACCELERATION = 1.5  # m/s^2, within what the base can do
ARRIVED = 0.15  # m
WALL_MARGIN = 0.1  # m beyond the footprint's corners that is never given up
WALL_COMFORT = 0.25  # m more that is given up reluctantly
PERSON_SIZE = 0.5  # m around a person within which scan points are their legs, not a wall
DELAY_WEIGHT = 2.0  # cost of arriving a second later
CHANGE_WEIGHT = 0.15  # cost of changing the plan's velocity by 1 m/s, which keeps it from dithering
DETOUR_WEIGHT = 0.2  # the same for a departure from the direct velocity; higher, so that it straightens out again
TURN_GAIN = 1.5  # 1/s
MAX_YAW_RATE = 1.0  # rad/s

# A candidate holds a share of the speed, at an angle to the goal, for a while; then it heads for the goal.
# The first is the direct one.
_SHARES, _ANGLES, _DURATIONS = (
    grid.ravel()
    for grid in np.meshgrid(
        [1.0, 0.75, 0.4, 0.0], np.radians([0, 4, -4, 9, -9, 16, -16, 28, -28, 50, -50]), [0.8, 1.6, 4]
    )
)


class ExamplePlanner:
    """Each cycle: roll out the candidates, add what it alone knows to their social cost, and start on the cheapest."""

    def __init__(self, settings: Settings, speed: float) -> None:
        self._settings, self._speed = settings, min(speed, settings.robot.max_speed)
        self._radius = math.hypot(settings.robot.length, settings.robot.width) / 2
        self._wanted = np.zeros(2)

    def command(
        self, scene: Scene, goal: Floats, obstacles: Floats, groups: Sequence[Group] = ()
    ) -> tuple[float, float, float]:
        """vx, vy and yaw rate along the robot's axes. The goal and the obstacle points are in the scene's frame."""
        robot = scene.robot
        if robot is None or norm(goal - robot.position) < ARRIVED:
            return 0.0, 0.0, 0.0
        paths, wanted = self._roll_out(robot, goal)
        scores = score_paths(scene, paths, TIMES, self._settings, groups=groups)
        own_cost = (
            DELAY_WEIGHT * norm(paths[:, -5:] - goal).mean(axis=1) / self._speed
            + CHANGE_WEIGHT * norm(wanted - self._wanted)
            + DETOUR_WEIGHT * norm(wanted - wanted[0])
            + self._wall_cost(paths, obstacles, scene)
        )
        cost = own_cost + scores.cost
        if scores.stale or np.isinf(cost).all():
            self._wanted = np.zeros(2)
            return 0.0, 0.0, 0.0
        self._wanted = wanted[cost.argmin()]
        vx, vy = self._wanted @ rotation_2d(robot.yaw)
        return float(vx), float(vy), self._turn_toward(goal, robot)

    def _roll_out(self, robot: RobotState, goal: Floats) -> tuple[Floats, Floats]:
        """The candidates' paths, and the velocity that each asks for now. Complex numbers are points."""
        target = complex(*goal)
        position = np.full(len(_SHARES), complex(*robot.position))
        velocity = np.full(len(_SHARES), complex(*robot.velocity))
        points, requests = [position], []
        for t in TIMES[:-1]:
            to_goal = target - position
            speed = np.minimum(self._speed, np.sqrt(ACCELERATION * np.maximum(np.abs(to_goal) - ARRIVED / 2, 0)))
            manoeuvre = np.where(t < _DURATIONS, _SHARES * np.exp(1j * _ANGLES), 1)
            requests.append(speed * np.exp(1j * np.angle(to_goal)) * manoeuvre)
            change = requests[-1] - velocity
            velocity = velocity + change * ACCELERATION * STEP / np.maximum(np.abs(change), ACCELERATION * STEP)
            position = position + velocity * STEP
            points.append(position)
        paths = np.array(points).T
        return np.stack([paths.real, paths.imag], axis=-1), np.column_stack([requests[0].real, requests[0].imag])

    def _wall_cost(self, paths: Floats, obstacles: Floats, scene: Scene) -> Floats:
        walls = obstacles[(norm(obstacles[:, None] - scene.people.position) > PERSON_SIZE).all(axis=1)]
        if not len(walls):
            return np.zeros(len(paths))
        reach = self._radius + WALL_MARGIN + WALL_COMFORT
        clearance = np.minimum(cKDTree(walls).query(paths, distance_upper_bound=reach)[0], reach) - self._radius
        # A robot that is too near already may still leave.
        hits = (clearance < np.minimum(WALL_MARGIN, clearance[:, :1] - 0.01)).any(axis=1)
        squeeze = (WALL_MARGIN + WALL_COMFORT - clearance) / WALL_COMFORT
        return np.where(hits, np.inf, STEP * (squeeze**2).sum(axis=1))

    def _turn_toward(self, goal: Floats, robot: RobotState) -> float:
        """The camera looks ahead, so face the goal until it is so near that its bearing swings."""
        x, y = goal - robot.position
        error = wrap_angle(math.atan2(y, x) - robot.yaw) if math.hypot(x, y) > 1 else 0.0
        return float(np.clip(TURN_GAIN * error, -MAX_YAW_RATE, MAX_YAW_RATE))

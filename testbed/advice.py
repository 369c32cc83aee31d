"""Small scenes for the advisor."""

import numpy as np

from social_metrics.core.scene import People, RobotState, Scene
from social_metrics.engagement.spaces import Group


def scene_of(*people, t=100.0, at=(0.0, 0.0), velocity=(1.0, 0.0), run_id=""):
    """People, each as x, y, vx, vy, around a robot that faces along x."""
    state = np.array(people, dtype=float).reshape(-1, 4)
    robot = RobotState(np.array(at, dtype=float), 0.0, np.array(velocity, dtype=float), 0.0)
    return Scene(t, robot, People.of([str(n) for n in range(len(state))], state[:, :2], state[:, 2:]), run_id)


def huddle(x, y):
    """A standing group whose O-, P- and R-space end at 0.5, 1 and 1.8 m."""
    return Group(1, ("a", "b"), False, np.array([x, y], dtype=float), np.zeros(2), 0.5, 1.0, 1.8, np.full(3, np.nan))

"""Simulated runs through perception, and what they are measured by."""

from dataclasses import dataclass

import numpy as np

from social_metrics.core.settings import Settings
from social_metrics.io.tracking import Perception
from social_metrics.metrics.comfort import pttc
from social_metrics.motion.prediction import Course
from social_metrics.sim.loading import load_scenario
from social_metrics.sim.simulation import Simulation
from testbed.tracking import MATCHED_WITHIN

SENSORS = ("tf_static", "odom", "points", "skeletons")
ABREAST = 2.0  # m ahead of the robot or behind it
_START_APART, _END_APART = 12.0, 3.0  # m
_BESIDE_WALL = 1.2  # m from the hallway's middle, which leaves 0.15 m between a shoulder and the wall


def perceive(scenario, seed=0, sensors=SENSORS, settings=None):
    """The true trajectories, the causal scenes, and the `Perception` that made them."""
    simulation = Simulation(scenario, seed, sensors)
    perception = Perception(settings or Settings(), hindsight=True)
    scenes = [
        scene
        for reading in simulation.run()
        for scene in perception.on_message(
            reading.type_name, reading.data if reading.name == "skeletons" else reading.message
        )
    ]
    return simulation.trajectories(), scenes, perception


def hallway_pass(seed):
    """At 1.4 or 2.8 m/s in turn. The walker's speed and lane vary, and every fifth walks close along the wall."""
    random = np.random.default_rng(seed)
    scenario = load_scenario("hallway_fast" if seed % 2 else "hallway")
    speed, lane = random.uniform(0.9, 1.6), _BESIDE_WALL if seed % 5 == 0 else random.uniform(0.3, _BESIDE_WALL)
    x, y = scenario.people[0].start
    return scenario.changed(
        {
            "robot.rolling": True,
            "duration": (_START_APART + _END_APART) / (scenario.robot.speed + speed),
            "people.walker.speed": speed,
            "people.walker.shift": (_START_APART - x, lane - y),
            "people.walker.avoids": seed % 5 > 1,
        }
    )


def true_state(track, t):
    """x, y, vx, vy at the times."""
    return np.column_stack([np.interp(t, track.t, column) for column in (*track.position.T, *track.velocity.T)])


@dataclass(frozen=True)
class PassResult:
    ids: int
    distance_error: float  # m, of the least distance
    pttc_error: float  # of the least PTTC, as a share
    lost_abreast: bool
    squared_errors: np.ndarray  # of each state in standard deviations: position, velocity


def measure_pass(truth, scenes):
    """Compares the walker as seen from the robot, so that odometry's drift does not count."""
    t = np.array([scene.t for scene in scenes])
    walker = truth.people["walker"]
    true = _from_robot(true_state(walker, t) - true_state(truth.robot, t), np.interp(t, truth.robot.t, truth.robot.yaw))
    found, spread = np.full((len(t), 4), np.nan), np.full((len(t), 4), np.nan)
    for step, scene in enumerate(scenes):
        robot, people = scene.robot, scene.people
        states = _from_robot(np.hstack([people.position - robot.position, people.velocity - robot.velocity]), robot.yaw)
        for row in np.flatnonzero(np.hypot(*(states - true[step])[:, :2].T) < MATCHED_WITHIN):
            found[step], spread[step] = states[row], people.covariance[row].diagonal()
    is_found = ~np.isnan(found[:, 0])
    estimated = _least(t[is_found], found[is_found])
    exact = _least(walker.t, true_state(walker, walker.t) - true_state(truth.robot, walker.t))
    return PassResult(
        len({name for scene in scenes for name in scene.people.ids}),
        estimated[0] - exact[0],
        estimated[1] / exact[1] - 1,
        bool((~is_found & (np.abs(true[:, 0]) < ABREAST)).any()),
        ((found - true) ** 2 / spread)[is_found].reshape(-1, 2, 2).sum(axis=2),
    )


def _from_robot(states, yaw):
    turned = (states[:, ::2] + 1j * states[:, 1::2]) * np.exp(-1j * np.reshape(yaw, (-1, 1)))
    return turned.view(float)


def _least(t, relative):
    """The least distance and the least PTTC, with straight lines between the steps."""
    fine = np.arange(t[0], t[-1], 0.005)
    states = np.column_stack([np.interp(fine, t, column) for column in relative.T])
    return np.hypot(*states[:, :2].T).min(), pttc(Course.of(states[:, :2], states[:, 2:])).min()

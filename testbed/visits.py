"""Engagement through the simulated sensors: someone walks up to the robot, or passes it in the hallway."""

import dataclasses
import itertools
from typing import NamedTuple

import numpy as np

from social_metrics.core.settings import Settings
from social_metrics.engagement.focus import State
from social_metrics.engagement.goals import Goal, GoalKind
from social_metrics.io.tracking import Perception
from social_metrics.pipeline.engagement import EngagementStage
from social_metrics.sim.loading import load_scenario
from social_metrics.sim.scenario import Person, Step
from social_metrics.sim.simulation import Simulation

STANDING = 0.1  # m/s
ATTENDS_AFTER = 2.0  # s from their stopping


class Visit(NamedTuple):
    delay: float  # s from their stopping until Buildup, with the robot Requested
    states: list  # the visitor's toward the robot, without repeats


def perceived(simulation, settings):
    perception = Perception(settings)
    for reading in simulation.run():
        yield from perception.on_message(
            reading.type_name, reading.data if reading.name == "skeletons" else reading.message
        )


def simulate(scenario, seed):
    return Simulation(scenario, seed, sensors=("points", "skeletons", "odom", "tf_static"))


def visitor_row(situation, simulation):
    """The track nearest the one real person, or None."""
    distance = abs(situation.entities.position - complex(*simulation.truth().people.position[0]))
    distance[~situation.entities.is_person] = np.inf
    return distance.argmin() if distance.min() < 0.8 else None


def visit(seed, bearings=(-0.7, 0.7)):
    """From a bearing, at a speed and to a distance that the seed draws. The planner answers 2 s after they stop."""
    rng = np.random.default_rng(seed)
    start = 3.8 * np.exp(1j * rng.uniform(*bearings))
    steps = (Step(approach="robot", distance=rng.uniform(1.2, 2.0)), Step(wait=60, face="robot"))
    walker = Person("walker", (start.real, start.imag), float(np.angle(-start)), rng.uniform(0.9, 1.5), steps=steps)
    scenario = dataclasses.replace(load_scenario("approach"), duration=10, people=(walker,))
    simulation = simulate(scenario, seed)
    stage, history, stopped, has_walked = EngagementStage(Settings()), [], np.inf, False
    for scene in perceived(simulation, Settings()):
        situation = stage.step(scene)
        row = visitor_row(situation, simulation)
        state = State.PASSIVE if row is None else State(situation.state_to_robot[row])
        assert state != State.BUILDUP or situation.state[0] == State.REQUESTED
        history.append((simulation.t, state))
        speed = np.hypot(*simulation.truth().people.velocity[0])
        has_walked |= speed > 0.5
        if has_walked and speed < STANDING:
            stopped = min(stopped, simulation.t)
        if row is not None and simulation.t >= stopped + ATTENDS_AFTER and situation.goal.kind == GoalKind.NONE:
            stage.set_goal(Goal(GoalKind.ENGAGE, situation.entities.ids[row]))
    track = simulation.trajectories().people["walker"]
    stopped = track.t[np.hypot(*track.velocity.T) >= STANDING][-1]
    delay = next((t for t, state in history if state == State.BUILDUP), np.inf) - stopped
    return Visit(delay, [state for state, _ in itertools.groupby(state for _, state in history)])


def hallway_pass(seed):
    """Every state that anyone has toward anyone, with a robot that attends to whoever asks; and if they were seen."""
    rng = np.random.default_rng(seed)
    changes = {"people.walker.speed": rng.uniform(0.8, 1.7), "people.walker.shift": (0.0, rng.uniform(-0.2, 0.5))}
    simulation = simulate(load_scenario(("hallway", "hallway_fast")[seed % 2]).changed(changes), seed)
    settings = Settings().changed({"engagement.goal": "available"})
    stage, states, was_tracked = EngagementStage(settings), set(), False
    for scene in perceived(simulation, settings):
        situation = stage.step(scene)
        states.update(map(State, situation.states.ravel()))
        was_tracked |= visitor_row(situation, simulation) is not None
    return states, was_tracked

"""The example planner in the simulator, seeing the true people through noise instead of through sensors."""

import dataclasses
import math

import numpy as np

from social_metrics.core.settings import Settings
from social_metrics.core.trajectories import Track, Trajectories
from social_metrics.core.vectors import norm
from social_metrics.planning.example_planner import ExamplePlanner
from social_metrics.sim.loading import load_scenario
from social_metrics.sim.scenario import Person, Step
from social_metrics.sim.simulation import Simulation

SOCIAL = Settings()
COLLISION_ONLY = SOCIAL.changed(
    {f"advisor.{name}_weight": 0 for name in ("intensity", "discomfort", "group", "legibility")}
)
SIGHT = 10.0  # m
POSITION_NOISE, VELOCITY_NOISE = 0.05, 0.1  # m, m/s
TICKS_PER_PLAN = 5
GOAL_RADIUS = 0.3  # m


def meeting(kind, seed):
    """The hallway or the crossing, with a walker of a random speed who is on, or near, a collision course."""
    random = np.random.default_rng(seed)
    scenario = load_scenario(kind)
    speed, offset = random.uniform(1.0, 1.6), random.uniform(-0.4, 0.4)
    if kind == "hallway":
        lane = scenario.robot.start[1] + 0.2 + offset
        start, end = (18.0, lane), (-4.0, lane)
    else:
        meeting_point = np.array([8.0 + offset, 0.0])
        angle = random.choice([-1, 1]) * math.radians(random.uniform(60, 120))
        heading = np.array([math.cos(angle), math.sin(angle)])
        way = speed * 8.0 / scenario.robot.speed
        start, end = tuple(meeting_point - way * heading), tuple(meeting_point + 8 * heading)
    walker = Person("walker", start=start, speed=speed, steps=(Step(to=end),))
    return dataclasses.replace(scenario, people=(walker,), duration=30)


def drive(scenario, settings, seed=0):
    """The true tracks, each person's from when they come into sight; and the time to the goal, or NaN."""
    simulation, random = Simulation(scenario, seed, sensors=()), np.random.default_rng(seed)
    planner, goal = ExamplePlanner(settings, scenario.robot.speed), np.array(simulation.goal)
    walls = np.vstack([np.linspace(w.start, w.end, int(10 * math.dist(w.start, w.end))) for w in scenario.walls])
    while not simulation.finished:
        scene = simulation.truth()
        if norm(scene.robot.position - goal) < GOAL_RADIUS:
            return _from_first_sight(simulation.trajectories()), simulation.elapsed
        seen = scene.people.select(norm(scene.people.position - scene.robot.position) < SIGHT)
        seen = dataclasses.replace(
            seen,
            position=random.normal(seen.position, POSITION_NOISE),
            velocity=random.normal(seen.velocity, VELOCITY_NOISE),
        )
        near = walls[norm(walls - scene.robot.position) < SIGHT]
        simulation.command(*planner.command(dataclasses.replace(scene, people=seen), goal, near))
        for _ in range(TICKS_PER_PLAN):
            simulation.step()
    return _from_first_sight(simulation.trajectories()), math.nan


def _from_first_sight(trajectories):
    people = {}
    for name, track in trajectories.people.items():
        first = np.argmax(norm(track.position - trajectories.robot.position) < SIGHT)
        people[name] = Track(track.t[first:], track.position[first:], track.velocity[first:])
    return Trajectories(trajectories.robot, people)

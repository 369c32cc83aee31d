"""Simulates a hallway study and makes up its ratings: python3 examples/synthetic_study.py FOLDER

Nobody gave these ratings. They come from a rule, so that the analysis has something known to find.

This is a demonstration that ships with the release, and no model for your own imports: the modules that it uses may
change between releases. Import from social_metrics.api, or use the command line.
"""

import sys
from pathlib import Path

import numpy as np

from social_metrics.io.tables import write_table
from social_metrics.sim.recording import write_truth
from social_metrics.sim.scenario import Person, Robot, Scenario, Step
from social_metrics.sim.simulation import Simulation

PARTICIPANTS = 12
PLANNERS = ("straight", "swerving")
SPEEDS = (1.4, 2.8)  # m/s; each participant meets one
MEETING, FINISH = 11.0, 15.0  # m along the hall
PLANTED_DISTANCE = 1.1  # m: the rule rates a wider pass 1.6 points higher


def hallway_pass(planner: str, speed: float, generator: np.random.Generator) -> Scenario:
    pace, lane = generator.uniform(1.1, 1.5), generator.uniform(0.5, 1.0)
    side = -generator.uniform(0.3, 0.9) if planner == "swerving" else 0.0
    route = [(4.0, 0.0), (8.0, side), (2 * FINISH, side)]
    robot = Robot(speed=speed, rolling=True, steps=tuple(Step(to=point) for point in route))
    walker = Person("walker", start=(MEETING + pace * MEETING / speed, lane), speed=pace, steps=(Step(to=(-5, lane)),))
    return Scenario(duration=2 * FINISH / speed, robot=robot, people=(walker,))


def run_trial(scenario: Scenario, path: Path) -> float:
    """Writes the true tracks, and returns the least distance."""
    simulation = Simulation(scenario, sensors=())
    while not simulation.finished and simulation.truth().robot.position[0] < FINISH:
        simulation.command(*simulation.request())
        simulation.step()
    truth = simulation.trajectories()
    write_truth(truth, path)
    return float(np.linalg.norm(truth.robot.position - truth.people["walker"].position, axis=1).min())


def main(folder: Path) -> None:
    generator, rows = np.random.default_rng(0), []
    for number in range(1, PARTICIPANTS + 1):
        participant, temperament = f"synthetic{number:02}", generator.normal(0, 0.3)
        for order, planner in enumerate(generator.permutation(2 * PLANNERS), start=1):
            trial = f"{participant}_{order}"
            scenario = hallway_pass(planner, SPEEDS[number % 2], generator)
            is_wide = run_trial(scenario, folder / "trials" / f"{trial}.csv") >= PLANTED_DISTANCE
            rating = np.clip(round(2.7 + 1.6 * is_wide + temperament + generator.normal(0, 0.4)), 1, 5)
            rows.append((trial, participant, planner, order, rating))
    write_table(folder / "synthetic_ratings.csv", ("trial", "participant", "condition", "order", "rating"), rows)
    print(f"{folder}: {len(rows)} simulated trials, and their synthetic ratings")


if __name__ == "__main__":
    if len(sys.argv) != 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    main(Path(sys.argv[1]))

"""What the guard costs in a hall of 3.2 m, in a swerve around a person, and in a door of 0.8 m."""

import numpy as np

from benchmark._fixed_box import BOXES
from social_metrics.pipeline.guard import GuardStage
from social_metrics.safety.decision import STOP
from support import guard_trials as trials

SPEEDS = (1.4, 2.8)


def passes(name, make_guard, speed, seeds):
    has_stopped, mean, least = np.array([trials.hallway_pass(seed, speed, make_guard) for seed in seeds]).T
    print(
        f"{name} at {speed} m/s: a stop in {has_stopped.sum():.0f} of {len(seeds)} passes; {np.sum(mean < 0.95)} below "
        f"95 % of the speed; the worst pass averaged {mean.min():.1%}, and the worst moment was {least.min():.1%}",
        flush=True,
    )


def swerves(speed, pace):
    """The shortest distance, in steps of 0.5 m, from which on every swerve keeps 99 % of the speed throughout."""
    distance = 20.0
    while distance > 1 and trials.swerve(distance - 0.5, speed, pace) >= 0.99:
        distance -= 0.5
    print(f"at {speed} m/s, a swerve around someone who comes at {pace} m/s must begin {distance} m from them")


def doors(speed, runs):
    passages = [trials.through_a_door(seed, speed) for seed in range(runs)]
    through = sum(run.position.real > 3.2 for run in passages)
    stopped = sum(any(each.state == STOP and each.reason != "starting" for each in run.decisions) for run in passages)
    least = min(run.clearances().min() for run in passages)
    print(f"door at {speed} m/s: {through} of {runs} through, {stopped} with a stop, least clearance {least:.2f} m")


if __name__ == "__main__":
    for index, speed in enumerate(SPEEDS):
        passes("guard", GuardStage, speed, range(index, 1000, 2))
        for name, make_box in BOXES.items():
            passes(name, make_box, speed, range(index, 100, 2))
        for pace in (0.0, 1.4):
            swerves(speed, pace)
    for speed in (0.3, 1.4):
        doors(speed, 25)

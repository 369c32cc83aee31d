"""What the guard costs in a hall of 3.2 m, in a swerve around a person, and in a door of 0.8 m."""

import numpy as np

from benchmark._fixed_box import BOXES
from social_metrics.pipeline.guard import GuardStage
from social_metrics.safety.guard.decision import STOP
from testbed import guard_people
from testbed import guard_trials as trials

SWERVES_BEGIN = {1.4: 6, 2.8: 12}  # m from the walker, by speed


def passes(name, make_guard, speed, seeds):
    has_stopped, mean, least = np.array([trials.hallway_pass(seed, speed, make_guard) for seed in seeds]).T
    print(
        f"{name} at {speed} m/s: a stop in {has_stopped.sum():.0f} of {len(seeds)} passes; {np.sum(mean < 0.95)} below "
        f"95 % of the speed; the worst pass averaged {mean.min():.1%}, and the worst moment was {least.min():.1%}",
        flush=True,
    )


def swerves(speed, distance, runs):
    for lateral in (0.75, 0.9, 1.2):
        results = [guard_people.swerve(seed, speed, distance, lateral) for seed in range(runs)]
        shares, touched = np.array([(share, run.clearances().min() <= 0) for share, run in results]).T
        print(
            f"swerve to {lateral} m from {distance} m at {speed} m/s: {np.sum(shares >= 0.9)} of {runs} keep 90 % of "
            f"the speed throughout, the worst {shares.min():.0%}; {touched.sum():.0f} contacts",
            flush=True,
        )


def empty_halls(speed, seeds):
    shares = np.array([guard_people.along_an_empty_hall(seed, speed)[0] for seed in seeds])
    print(
        f"hall with doors and a bin at {speed} m/s: {np.sum(shares >= 0.99)} of {len(seeds)} never slowed", flush=True
    )


def doors(speed, runs):
    passages = [trials.through_a_door(seed, speed) for seed in range(runs)]
    through = sum(run.position.real > 3.2 for run in passages)
    stopped = sum(any(each.state == STOP and each.reason != "starting" for each in run.decisions) for run in passages)
    least = min(run.clearances().min() for run in passages)
    print(f"door at {speed} m/s: {through} of {runs} through, {stopped} with a stop, least clearance {least:.2f} m")


if __name__ == "__main__":
    for index, speed in enumerate(SWERVES_BEGIN):
        passes("guard", GuardStage, speed, range(index, 100, 2))
        for name, make_box in BOXES.items():
            passes(name, make_box, speed, range(index, 40, 2))
        swerves(speed, SWERVES_BEGIN[speed], 30)
        empty_halls(speed, range(index, 100, 2))
    for speed in (0.3, 1.4):
        doors(speed, 10)

"""The guard in closed loop against fixed obstacles, a walker who never yields, and sensor faults."""

import numpy as np

from benchmark._fixed_box import BOXES
from social_metrics.pipeline.guard import GuardStage
from testbed import guard_trials as trials


def obstacles(name, make_guard, runs):
    results = [
        (run.clearances().min(), max(run.speeds))
        for run in (trials.among_obstacles(seed, make_guard) for seed in range(runs))
    ]
    clearances, speeds = np.array(results).T
    touched = np.flatnonzero(clearances <= 0)
    print(
        f"{name}: contact in {len(touched)} of {runs} runs among obstacles (seeds {touched[:5].tolist()}); "
        f"least clearance {clearances.min():.3f} m; {np.sum(speeds > 0.05)} runs moved, "
        f"{np.sum(speeds > 1.39)} reached 1.4 m/s and {np.sum(speeds > 2.79)} reached 2.8 m/s",
        flush=True,
    )


def walkers(name, make_guard, runs):
    speeds = np.array([trials.toward_a_walker(seed, make_guard) for seed in range(runs)])
    moving = np.flatnonzero(speeds)
    print(
        f"{name}: still moving for {len(moving)} of {runs} walkers (seeds {moving[:5].tolist()}), "
        f"at up to {speeds.max():.2f} m/s",
        flush=True,
    )


def faults(name, make_guard, runs):
    spare, has_its_reason = np.array([trials.with_a_fault(seed, make_guard) for seed in range(runs)]).T
    print(
        f"{name}: not at rest within the bound after {np.sum(spare < 0)} of {runs} faults; "
        f"least time to spare {spare.min():.3f} s; the fault's own reason in {has_its_reason.sum():.0f}",
        flush=True,
    )


if __name__ == "__main__":
    for trial, runs in ((walkers, 300), (faults, 360), (obstacles, 1000)):
        trial("guard", GuardStage, runs)
    for name, make_box in BOXES.items():
        for trial, runs in ((walkers, 200), (faults, 120), (obstacles, 500)):
            trial(name, make_box, runs)

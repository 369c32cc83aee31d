"""The guard in closed loop among steady walkers and people who step out, beside its own fields without prediction."""

import numpy as np

from social_metrics.pipeline.guard import GuardStage
from testbed import guard_people as trials


def contacts(name, trial, make_guard, runs, allowed):
    speeds = np.array([trials.speed_at_contact(trial(seed, make_guard)) for seed in range(runs)])
    failed = np.flatnonzero(speeds > allowed)
    print(
        f"{name}, {trial.__name__}: contact above {allowed} m/s in {len(failed)} of {runs} runs "
        f"(seeds {failed[:5].tolist()}), at up to {speeds.max():.2f} m/s",
        flush=True,
    )


if __name__ == "__main__":
    for name, make_guard, walkers, sidesteps in (
        ("guard", GuardStage, 10_000, 500),
        ("fields alone", trials.FieldsAlone, 100, 50),
    ):
        contacts(name, trials.past_a_sidestep, make_guard, sidesteps, 1.0)
        contacts(name, trials.past_a_steady_walker, make_guard, walkers, 0.0)

"""The guard in closed loop with sensors that mislead, and with sound ones that only seem to."""

import argparse
from collections import Counter

from testbed import misleading_sensors as trials


def report(trial, runs, is_verbose):
    counts = Counter()
    for seed in range(runs):
        outcome = trial(seed)
        failings = trials.failings(trial, outcome)
        counts.update(failings)
        if is_verbose and failings:
            print(f"    {outcome.label}: {failings} {outcome.reasons}, ends with {outcome.run.decisions[-1].reason}")
    figures = ", ".join(f"{count} with {name}" for name, count in counts.items()) or "none failed"
    print(f"{trial.__name__.replace('_', ' ')}: of {runs} runs, {figures}", flush=True)


if __name__ == "__main__":
    every = {trial.__name__: trial for trial in (*trials.FAULTS, *trials.SOUND)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", nargs="*", metavar="TRIAL", help=f"any of {', '.join(every)}")
    parser.add_argument("--runs", type=int, default=60)
    parser.add_argument("--verbose", action="store_true", help="list each run that fails")
    arguments = parser.parse_args()
    for name in arguments.trials or every:
        report(every[name], arguments.runs, arguments.verbose)

"""How well `calibrate sensors` recovers planted errors of 10 cm, 3 degrees and 120 ms from a two-minute walk."""

import contextlib
import io
import tempfile
from pathlib import Path

import numpy as np

from social_metrics.cli.main import main as social_metrics
from social_metrics.core.settings import load_settings
from testbed.calibration_walks import planted_walk, record, remaining_errors

RUNS = 10


def one_run(seed):
    scenario = planted_walk(seed)
    with tempfile.TemporaryDirectory() as folder:
        bag, output = record(scenario, Path(folder, "walk"), seed), Path(folder, "sensors.yaml")
        with contextlib.redirect_stdout(io.StringIO()):
            if social_metrics(["calibrate", "sensors", str(bag), "-o", str(output)]):
                raise SystemExit(f"the walk of seed {seed} was refused")
        return remaining_errors(scenario, load_settings(output))


def main():
    runs = [one_run(seed) for seed in range(RUNS)]
    print(f"{f'Error left, {RUNS} walks':<26}{'median':>9}{'worst':>9}")
    for name in runs[0]:
        errors = [run[name] for run in runs]
        print(f"{name:<26}{np.median(errors):9.4f}{max(errors):9.4f}")


if __name__ == "__main__":
    main()

"""The arena against the authors' stored results, and the safe filter in closed loop."""

import dataclasses
import itertools
import time

import numpy as np
from scipy.optimize import minimize

from social_metrics.core.settings import Settings
from social_metrics.io.tables.writing import aligned, shown
from social_metrics.safety.controllers.laws import CONTROLLERS
from social_metrics.safety.controllers.projection import nearest_control
from social_metrics.sim.bis.arena import draw_scripts, play
from social_metrics.sim.bis.sweep import AUTHORS, GRID, scores, summary, sweep
from testbed.filtered_drive import SITUATIONS, drive

# Against the passive human, from src/Hybrid_score_result in intelligent-control-lab/BIS: tuning, efficiency, safety.
STORED = (
    ("ball", "potential_field", (3, 2, 5), 2.50, -0.54),
    ("ball", "sliding_mode", (2, 2, 10), 5.37, -1.32),
    ("ball", "safe_set", (2, 2, 8), 5.17, -1.42),
    ("ball", "barrier_function", (1, 0.5, 1), 5.70, -3.92),
    ("ball", "sublevel_safe_set", (1, 1.5, 2), 7.23, -5.92),
    ("unicycle", "sliding_mode", (2, 2, 10), 3.23, -2.55),
    ("unicycle", "safe_set", (2.5, 1.5, 8), 2.37, -1.43),
    ("unicycle", "barrier_function", (2, 0.5, 5), 2.73, -2.63),
    ("unicycle", "sublevel_safe_set", (2, 0.5, 2), 3.13, -0.97),
)
SEEDS = range(5)
DRIVES = 5


def same_tunings():
    print("At the authors' tunings, 400 scenarios")
    scripts, rows = draw_scripts(400), []
    barrier = CONTROLLERS["barrier_function"]
    CONTROLLERS["doubled reference"] = lambda step: barrier(dataclasses.replace(step, reference=2 * step.reference))
    for model, controller, tuning, efficiency, safety in STORED:
        for law in (controller, "doubled reference") if controller == "barrier_function" else (controller,):
            robots, humans = zip(*play(model, "passive", law, [tuning], scripts), strict=True)
            ours = scores(zip(robots, humans, strict=True)).iloc[0]
            late = scores(zip(robots[:-1], humans[1:], strict=True)).iloc[0]
            figures = (ours.efficiency, efficiency, ours.safety, late.safety, safety, ours.collisions)
            rows.append((model, law, tuning, *map(shown, figures)))
    header = ("model", "controller", "tuning", "efficiency", "theirs", "safety", "late", "theirs", "collisions")
    print(*aligned(header, rows, labels=3), sep="\n")


def hybrid_by_seed():
    print(f"Tolerant hybrid score against the passive human, seeds {SEEDS[0]} to {SEEDS[-1]}")
    for model, controller in itertools.product(("ball", "unicycle"), AUTHORS):
        found = [summary(sweep(model, "passive", controller, draw_scripts(seed=seed))).iloc[0] for seed in SEEDS]
        values = " ".join(shown(row.hybrid_tolerant) for row in found)
        print(f"  {model:<9}{controller:<18}{values}   authors {shown(found[0].hybrid_authors)}")


def closed_loop():
    print(f"Safe filter: least distance (m) of {DRIVES} runs at 1.4 and {DRIVES} at 2.8 m/s / runs that never arrived")
    cases = [("none", None), *((name, {"controller": name}) for name in AUTHORS), ("unicycle", {"base": "unicycle"})]
    rows = []
    for name, values in cases:
        settings = values and Settings().changed({"safe_filter": values})
        cells = []
        for situation in SITUATIONS:
            runs = np.array(
                [drive(settings, situation, v, seed) for v in (1.4, 2.8) for seed in range(100, 100 + DRIVES)]
            )
            cells.append(f"{runs[:, 0].min():.2f} / {np.isinf(runs[:, 1]).sum()}")
        rows.append((name, *cells))
    print(*aligned(("filter", *SITUATIONS), rows), sep="\n")


def cpu_time(work, repeats=1):
    start = time.process_time()
    for _ in range(repeats):
        work()
    return (time.process_time() - start) / repeats


def speed():
    whole = cpu_time(lambda: scores(play("ball", "robot", "safe_set", GRID, draw_scripts())))
    single = cpu_time(lambda: scores(play("ball", "robot", "safe_set", GRID[:1], draw_scripts(1))))
    print(f"A sweep is {single * len(GRID) * 40 / whole:.0f} times as fast as its runs one by one")
    generator = np.random.default_rng(0)
    slopes = generator.normal(size=(3, 30))
    excess = -np.ones(3) @ slopes - generator.uniform(0.1, 3, 30)
    ours = cpu_time(lambda: nearest_control(np.zeros(3), slopes, excess, (np.full(3, -2.0), np.full(3, 2.0))), 500)
    condition = {"type": "ineq", "fun": lambda u: -excess - u @ slopes, "jac": lambda u: -slopes.T}
    options = {"jac": lambda u: 2 * u, "bounds": [(-2, 2)] * 3, "constraints": condition}
    peer = cpu_time(lambda: minimize(lambda u: u @ u, np.zeros(3), **options), 500)
    print(
        f"The projection against 30 people takes {1e3 * ours:.2f} ms, {peer / ours:.1f} times as fast as scipy's SLSQP"
    )


if __name__ == "__main__":
    same_tunings()
    hybrid_by_seed()
    closed_loop()
    speed()

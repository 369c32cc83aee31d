"""Run the Benchmark of Interactive Safety on the five safe controllers.

    social-metrics bis -o bis
    social-metrics bis --model mecanum --partner passive

Prints each controller's efficiency, safety and hybrid score, and writes table.csv, sweep.csv and the trade-off plot.
"""

import argparse
import itertools
from pathlib import Path
from typing import Any

import pandas as pd

from social_metrics.core.errors import SocialMetricsError
from social_metrics.core.figures import save_for_print
from social_metrics.core.settings import Settings
from social_metrics.io.outputs import check_output_folder
from social_metrics.io.tables.writing import aligned, shown, write_frame
from social_metrics.sim.bis.arena import PARTNERS, SCENARIOS
from social_metrics.sim.bis.bodies import MODELS
from social_metrics.sim.bis.plot import trade_off
from social_metrics.sim.bis.sweep import AUTHORS, NO_CONTROLLER, TOLERATED_COLLISIONS, summary, sweep_cases

_MAX_SCENARIOS = 400
_HEADER = ("controller", "efficiency", "safety", "collisions", "hybrid", "at d_min, k, gain", "tolerant", "authors")
_LEGEND = f"""Efficiency (goals), safety and collisions are means over a scenario, at the authors' default tuning.
Hybrid is the best efficiency of the sweep without a collision; a dash means that no tuning was safe.
Tolerant allows under {TOLERATED_COLLISIONS} collisions a scenario, as the authors' own hybrid scores do."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, default=Path("bis"), metavar="DIR", help="default: bis")
    for name, choices in (("model", MODELS), ("partner", PARTNERS), ("controller", AUTHORS)):
        parser.add_argument(
            f"--{name}", nargs="+", type=str.lower, choices=list(choices), default=list(choices), help="default: all"
        )
    parser.add_argument("--scenarios", type=int, default=SCENARIOS, metavar="N", help=f"default: {SCENARIOS}")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="draws the goals and the noise; default: 0")


def run(arguments: argparse.Namespace, settings: Settings) -> int:
    if not 1 <= arguments.scenarios <= _MAX_SCENARIOS:
        raise SocialMetricsError(f"--scenarios is {arguments.scenarios}, but must be from 1 to {_MAX_SCENARIOS}")
    if arguments.seed < 0:
        raise SocialMetricsError(f"--seed is {arguments.seed}, but must be 0 or more")
    check_output_folder(arguments.output)
    choices = (arguments.model, arguments.partner, [NO_CONTROLLER, *arguments.controller])
    cases = list(dict.fromkeys(itertools.product(*choices)))
    sweeps = sweep_cases(cases, arguments.scenarios, arguments.seed)
    table = summary(sweeps)
    write_frame(arguments.output / "table.csv", table)
    write_frame(arguments.output / "sweep.csv", sweeps)
    save_for_print(trade_off(sweeps), arguments.output, "trade_off")
    for (model, partner), rows in table.groupby(["model", "partner"], sort=False):
        print(f"{model}, {partner} partner", *aligned(_HEADER, map(_cells, rows.itertuples())), "", sep="\n")
    print(_LEGEND)
    print(f"{arguments.scenarios} scenarios of 30 s, seed {arguments.seed}. Tables and plot: {arguments.output}")
    return 0


def _cells(row: Any) -> list[str]:
    tuning = "-" if pd.isna(row.hybrid_d_min) else f"{row.hybrid_d_min:g}, {row.hybrid_k:g}, {row.hybrid_gain:g}"
    scores = map(shown, (row.efficiency, row.safety, row.collisions, row.hybrid))
    return [row.controller, *scores, tuning, shown(row.hybrid_tolerant), shown(row.hybrid_authors)]

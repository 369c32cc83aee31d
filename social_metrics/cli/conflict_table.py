"""social-metrics conflict-table -o conflict_curves.png

Simulates the scenarios of Wenzel and Probst, scores them as `score` would, prints their Table I with the paper's
values in brackets, and draws their curves of conflict potential and contribution.
"""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from social_metrics.core.figures import save_figure
from social_metrics.core.settings import Settings
from social_metrics.io.outputs import check_output_figure
from social_metrics.metrics.trial import Scored, score_hindsight
from social_metrics.sim.conflict_paper import PAPER_SCENARIOS, PERSON_ID, STEP, TABLE_I, paper_run

LABELS = {
    "mean_speed": "Mean speed (m/s)",
    "mean_acceleration": "Mean acceleration (m/s2)",
    "max_acceleration": "Greatest acceleration (m/s2)",
    "mean_jerk": "Mean jerk (m/s3)",
    "max_jerk": "Greatest jerk (m/s3)",
    "clearing_distance": "Clearing distance (m)",
    "space_violation_rate": "Space violation rate",
    "collision_index": "Collision index",
    "min_ttc": "Least TTC (s)",
    "projected_path_duration": "Projected path duration (s)",
    "mean_intensity": "Conflict intensity (s)",
    "mean_responsibility_robot": "Responsibility, robot",
    "mean_responsibility_human": "Responsibility, person",
}
# S2 and S3 share a curve of potential, so their dashes must let both show.
STYLES = (("black", "-"), ("tab:orange", "-"), ("tab:blue", "--"), ("tab:green", "-."), ("tab:purple", ":"))
CURVES_END = 12.0  # s; every conflict is over by then


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path("conflict_curves.png"),
        metavar="FILE",
        help="the figure, as .png, .svg or .pdf (default: %(default)s)",
    )


def run(arguments: argparse.Namespace, settings: Settings) -> int:
    check_output_figure(arguments.output)
    results = {name: score_hindsight(paper_run(name), settings) for name in PAPER_SCENARIOS}
    print(_table(results))
    save_figure(_figure(results), arguments.output)
    print(f"\nThe paper's values are in brackets. The curves are in {arguments.output}.")
    return 0


def _table(results: dict[str, Scored]) -> str:
    rows = [["", *(PAPER_SCENARIOS[name].title for name in results)]]
    for metric, label in LABELS.items():
        published = [f" ({value:g})" for value in TABLE_I[metric]] + [""]
        ours = [f"{round(scored.summary[metric], 3) + 0.0:.3f}" for scored in results.values()]
        rows.append([label, *map(str.__add__, ours, published)])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _figure(results: dict[str, Scored]) -> Figure:
    figure = Figure(figsize=(11, 7), dpi=130, constrained_layout=True)
    (paths, potential), (robot, human) = figure.subplots(2, 2)
    for (name, scored), (colour, dashes) in zip(results.items(), STYLES, strict=True):
        steps, style = scored.steps[PERSON_ID], {"color": colour, "linestyle": dashes}
        if name != "conflict_crossing":
            paths.plot(scored.robot["x"], scored.robot["y"], steps["x"], steps["y"], **style)
        potential.plot(steps["t"], steps["potential"], label=PAPER_SCENARIOS[name].title, **style)
        robot.plot(steps["t"], steps["contribution_robot"] / STEP, **style)
        human.plot(steps["t"], steps["contribution_human"] / STEP, **style)
    paths.set(title="Head-on paths; the robot starts on the left", xlabel="x (m)", ylabel="y (m)")
    potential.set(title="Conflict potential", ylabel="CP")
    potential.legend(loc="lower left", fontsize="x-small")
    lowest = np.min([robot.get_ylim()[0], human.get_ylim()[0]])
    for axes, whose in ((robot, "robot"), (human, "person")):
        axes.set(title=f"Contribution of the {whose}", ylabel="change of CP (1/s)", ylim=(lowest, 0.05))
    for axes in (potential, robot, human):
        axes.set(xlabel="time (s)", xlim=(0, CURVES_END))
    return figure

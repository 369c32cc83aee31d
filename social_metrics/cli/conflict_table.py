"""social-metrics conflict-table -o conflict_curves.png

Simulates the scenarios of Wenzel and Probst, scores them as `score` would, prints their Table I with the paper's
values in brackets, and draws their curves of conflict potential and contribution.
"""

import argparse
from pathlib import Path

from social_metrics.core.figures import save_figure
from social_metrics.core.settings import Settings
from social_metrics.io.outputs import check_output_figure
from social_metrics.metrics.trial import Scored, score_hindsight
from social_metrics.sim.conflict_paper import PAPER_SCENARIOS, TABLE_I, paper_run
from social_metrics.sim.conflict_plot import conflict_curves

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
    save_figure(conflict_curves(results), arguments.output)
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

"""Set conditions or planners side by side, with effect sizes and intervals.

    social-metrics compare results_dwb results_mppi -o comparison
    social-metrics compare results --conditions ratings.csv -o comparison

Each folder is a condition, or a table gives each trial's. If it names participants, they are what is resampled.
"""

import argparse
from pathlib import Path

from social_metrics.cli.study import add_statistics_options
from social_metrics.core.files import as_text
from social_metrics.core.settings import Settings
from social_metrics.study.comparison import compare


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", type=Path, nargs="+", metavar="RESULTS", help="folders that `score` wrote")
    parser.add_argument(
        "--conditions", type=Path, metavar="FILE", help="CSV with trial and condition, perhaps participant and rating"
    )
    parser.add_argument(
        "--by", type=as_text, metavar="COLUMN", help="the column of that file to compare by; default: condition"
    )
    parser.add_argument(
        "--baseline", type=as_text, metavar="NAME", help="compare with this condition only, not each with each"
    )
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("comparison"), metavar="DIR", help="default: comparison"
    )
    add_statistics_options(parser)


def run(arguments: argparse.Namespace, settings: Settings) -> int:
    found = compare(
        arguments.results,
        arguments.output,
        conditions=arguments.conditions,
        by=arguments.by,
        baseline=arguments.baseline,
        seed=arguments.seed,
        include_partial=arguments.include_partial,
    )
    print(f"{found.summary}\nTables and figures: {arguments.output}")
    return 0

"""How early a path shows its goal to an onlooker, and what it pays for that. Prints JSON.

    social-metrics legibility world.yaml                        the shortest path
    social-metrics legibility world.yaml --path path.csv --observer straight
    social-metrics legibility world.yaml --frontier --plot frontier.svg
    social-metrics legibility world.yaml --prompt --budget 1.25 > task.txt
    social-metrics legibility world.yaml --proposals answers.jsonl --budget 1.25

A world has `start: [x, y]` and `goals` (the true one first), and may have `obstacles` and `keep_out` (lists of convex
polygons) and `bounds`. What is undefined is null, as the legibility of an infeasible path is.
"""

import argparse
import json
import math
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from social_metrics.core.errors import SocialMetricsError
from social_metrics.core.files import as_text
from social_metrics.core.scene import ROBOT_ID
from social_metrics.core.settings import Settings
from social_metrics.core.settings.planning import OBSERVERS
from social_metrics.io.inputs.given_path import GivenPath, read_path
from social_metrics.io.outputs import check_output_figure
from social_metrics.legibility.frontier import CEILINGS, frontier_report, legibility_frontier, require_cost_ratio
from social_metrics.legibility.measure import measure
from social_metrics.legibility.proposals import judge, prompt
from social_metrics.legibility.world import World, load_world, shipped_worlds


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("world", metavar="WORLD.yaml", help=f"a file, or one of {', '.join(shipped_worlds())}")
    task = parser.add_mutually_exclusive_group()
    task.add_argument("--path", help="a CSV of x,y, a track table, a YAML or JSON list of points, or '[[x, y], ...]'")
    task.add_argument(
        "--frontier",
        nargs="*",
        type=float,
        metavar="CEILING",
        help=f"the best paths under ceilings on the cost ratio (default: {' '.join(map(str, CEILINGS))})",
    )
    task.add_argument("--prompt", action="store_true", help="print the world as a task for a language model")
    task.add_argument("--proposals", type=Path, metavar="FILE", help="judge and rank the paths in a JSON Lines file")
    parser.add_argument("--observer", type=str.lower, choices=OBSERVERS, help="default: legibility.observer, geodesic")
    parser.add_argument(
        "--budget",
        type=float,
        default=1.25,
        metavar="RATIO",
        help="the cost ratio allowed to proposals (default: 1.25)",
    )
    parser.add_argument(
        "--robot", type=as_text, default=ROBOT_ID, metavar="ID", help="whose path to take from a track table"
    )
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw the path or the frontier: .svg, .pdf or .png")


def run(arguments: argparse.Namespace, settings: Settings) -> int:
    if arguments.observer:
        settings = settings.changed({"legibility.observer": arguments.observer})
    if plot := arguments.plot:
        if arguments.prompt or arguments.proposals:
            raise SocialMetricsError(f"{plot}: --plot draws only a path or the frontier; leave it out")
        check_output_figure(plot, Path(arguments.world))
    require_cost_ratio(arguments.budget, "--budget")
    world = load_world(arguments.world)
    if arguments.prompt:
        print(prompt(world, arguments.budget))
    elif arguments.proposals:
        _print(judge(world, arguments.proposals, arguments.budget, settings))
    elif arguments.frontier is not None:
        _print(_frontier(world, arguments, settings))
    else:
        _print(_path(world, arguments, settings))
    return 0


def _path(world: World, arguments: argparse.Namespace, settings: Settings) -> dict[str, Any]:
    chosen = settings.legibility
    path = (
        GivenPath(world.shortest_path, False) if arguments.path is None else read_path(arguments.path, arguments.robot)
    )
    result = measure(world, path.points, chosen, chosen.arrival_radius if path.is_driven else chosen.end_tolerance)
    if arguments.plot:
        # Only here, since matplotlib takes longer to import than all the rest takes to run.
        from social_metrics.legibility.plots import plot_path

        plot_path(world, result, chosen, arguments.plot)
    return vars(result)


def _frontier(world: World, arguments: argparse.Namespace, settings: Settings) -> dict[str, Any]:
    ceilings = set(arguments.frontier or CEILINGS)
    total = len(ceilings) * (2 if world.keep_out else 1)
    points = list(tqdm(legibility_frontier(world, ceilings, settings), "searching", total, leave=False, disable=None))
    if arguments.plot:
        from social_metrics.legibility.plots import plot_frontier

        plot_frontier(world, points, settings.legibility, arguments.plot)
    return frontier_report(world, points, settings)


def _print(result: dict[str, Any]) -> None:
    """A line for each key, and for each row of a table."""

    def text(value: Any) -> str:
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return "[\n" + ",\n".join(f"    {json.dumps(row)}" for row in value) + "\n  ]"
        return json.dumps(value)

    print("{\n" + ",\n".join(f'  "{key}": {text(_plain(value))}' for key, value in result.items()) + "\n}")


def _plain(value: Any) -> Any:
    """JSON has no arrays of numpy's and no NaN."""
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value

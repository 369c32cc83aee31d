"""social-metrics demo -o out/demo

Runs the live nodes against the simulator, prints their values, records them, and scores the recording.
It needs ROS 2, and keeps to this machine and to a DDS domain of its own.
"""

import argparse
import shutil
from pathlib import Path

from social_metrics.core.errors import SocialMetricsError
from social_metrics.core.installation import require_ros
from social_metrics.core.settings import Settings
from social_metrics.io.inputs import InputOptions
from social_metrics.io.outputs import check_output_folder
from social_metrics.ros.support.graph import demo_graph
from social_metrics.ros.support.supervisor import Supervisor
from social_metrics.scoring.batch import score
from social_metrics.sim.loading import load_scenario

_SLOWEST = 10  # times the scenario's length, beyond which something hangs
_START_UP = 90.0  # s


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, default=Path("out/demo"), help="replaces an earlier demo there")
    parser.add_argument("--scenario", default="demo", help="a shipped scenario's name, or a YAML file")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--no-planner", action="store_true", help="drive as the scenario says, not by the example planner"
    )


def run(arguments: argparse.Namespace, settings: Settings) -> int:
    require_ros("the demo")
    duration = load_scenario(arguments.scenario).duration
    output: Path = arguments.output.resolve()
    bag, logs = output / "demo_bag", output / "logs"
    check_output_folder(output)
    _clear_earlier_demo(output, bag, logs)
    config = [str(path.resolve()) for path in arguments.config]
    graph = demo_graph(arguments.scenario, config, str(bag), not arguments.no_planner, seed=arguments.seed)
    print(f"Starting {len(graph.processes)} nodes on a simulated robot; their logs go to {logs}", flush=True)
    with Supervisor(graph, logs) as nodes:
        ended = nodes.wait(_START_UP + _SLOWEST * duration)
    if ended != {"simulator": 0}:
        culprit = next((name for name in ended if name != "simulator"), "simulator")
        raise SocialMetricsError(f"the node {culprit} did not run to the end; see {nodes.log(culprit)}")
    score([bag], output, settings, InputOptions(source="raw"))
    print(f"Report:     {output / 'report.html'}\nEncounters: {output / 'encounters.csv'}")
    return 0


def _clear_earlier_demo(output: Path, *parts: Path) -> None:
    if output.exists() and any(output.iterdir()) and not (output / "logs" / "simulator.log").exists():
        raise SocialMetricsError(f"{output}: holds something other than a demo; give a new folder with -o")
    for part in parts:
        shutil.rmtree(part, ignore_errors=True)

"""Example: social-metrics simulate hallway_fast -o pass_bag --seed 1 --truth truth.csv

Writes a bag of what the robot's drivers would send in a scenario, with the ground truth on /sim/ground_truth.
The same scenario and seed give the same bag. A 16-beam LiDAR makes about 6 MB a second.
Mountings given with --config replace the scenario's.
"""

import argparse
from pathlib import Path

from social_metrics.core.settings import Settings
from social_metrics.io.outputs import check_output_file, check_output_folder
from social_metrics.sim.loading import load_scenario, scenario_names
from social_metrics.sim.recording import write_bag, write_truth
from social_metrics.sim.simulation import Simulation


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scenario", metavar="SCENARIO", help=f"a YAML file, or one of: {', '.join(scenario_names())}")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="BAG", help="a new folder")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="for bodies and noise (default 0)")
    parser.add_argument("--duration", type=float, metavar="SECONDS", help="instead of the scenario's own")
    parser.add_argument("--truth", type=Path, metavar="CSV", help="also write the ground truth as a track table")


def run(arguments: argparse.Namespace, settings: Settings) -> int:
    scenario = load_scenario(arguments.scenario).mounted_as(settings.mountings)
    if arguments.duration is not None:
        scenario = scenario.changed({"duration": arguments.duration})
    check_output_folder(arguments.output)
    if arguments.truth:
        check_output_file(arguments.truth, Path(arguments.scenario), *arguments.config)
    simulation = Simulation(scenario, arguments.seed, remember=bool(arguments.truth))
    write_bag(simulation, arguments.output)
    if arguments.truth:
        write_truth(simulation.trajectories(), arguments.truth)
    print(f"{arguments.output}: {scenario.duration:g} s, people: {len(scenario.people)}")
    return 0

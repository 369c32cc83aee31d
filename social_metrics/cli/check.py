"""social-metrics check --config robot.yaml                 # listen to the running drivers
social-metrics check BAG --draw blind_zones.png

Finds the mistakes in a set-up that would cost trials, and names the remedy for each. For the whole check, let one
person stand or walk in front of the robot, and drive, turn and strafe a little. An error gives the exit status 1.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from social_metrics.commissioning.checks.machine import disk_finding, package_findings
from social_metrics.core.errors import SocialMetricsError
from social_metrics.core.health import Finding, Level, Problem
from social_metrics.core.installation import numpy_clash, require_ros
from social_metrics.core.settings import Settings
from social_metrics.io.outputs import check_output_figure
from social_metrics.ros.support.graph import ROBOT_NAMESPACE

if TYPE_CHECKING:
    from social_metrics.commissioning.checks.survey import Survey

_LIVE_DURATION = 5.0  # s
_LONGEST_LIVE = 60.0  # s: what was heard is held in memory
_BAG_DURATION = 120.0  # s
_WORDS = {Level.UNCHECKED: "-", Level.OK: "ok", Level.WARN: "WARNING", Level.ERROR: "ERROR"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bag", type=Path, nargs="?", help="without one, the live topics are checked")
    parser.add_argument("--duration", type=float, metavar="S", help="how long to listen (5), or to read of a bag (120)")
    parser.add_argument("--topics", nargs="+", default=[], metavar="TOPIC", help="pick where two would do for a sensor")
    parser.add_argument("--folder", type=Path, default=Path(), help="where recordings will go, for the free disk")
    parser.add_argument("--draw", type=Path, metavar="FILE", help="draw the blind zones, as .png, .svg or .pdf")
    parser.add_argument("--namespace", default=ROBOT_NAMESPACE, help="the graph's; /demo checks the simulator")


def run(arguments: argparse.Namespace, settings: Settings) -> int:
    if arguments.draw:
        check_output_figure(arguments.draw)
    findings = list(package_findings())
    if not arguments.bag:
        findings.append(disk_finding(arguments.folder))
    # The rest needs the very packages that a clash breaks, so it is imported only now.
    if not numpy_clash():
        findings += _sensor_findings(arguments, settings)
    for finding in findings:
        print(f"{_WORDS[finding.level]:<8}{finding.name:<17}{finding.text}")
    errors, warnings = (sum(finding.level == level for finding in findings) for level in (Level.ERROR, Level.WARN))
    print(f"\nErrors: {errors}. Warnings: {warnings}.")
    return int(errors > 0)


def _sensor_findings(arguments: argparse.Namespace, settings: Settings) -> Iterator[Finding]:
    from social_metrics.commissioning.checks.blind_zones import blind_zone_finding, draw_blind_zones, views_of
    from social_metrics.commissioning.checks.geometry import geometry_findings
    from social_metrics.commissioning.checks.inputs import input_findings
    from social_metrics.commissioning.checks.wiring import wiring_findings

    survey, problems = _survey_bag(arguments, settings) if arguments.bag else (_listen(arguments, settings), [])
    yield from (
        Finding("bag", Level.ERROR, f"{problem}; use another copy, or repeat the trial") for problem in problems
    )
    yield from input_findings(survey)
    yield from wiring_findings(survey)
    yield from geometry_findings(survey)
    views = views_of(survey)
    yield blind_zone_finding(views)
    if arguments.draw:
        draw_blind_zones(views, settings, arguments.draw)


def _survey_bag(arguments: argparse.Namespace, settings: Settings) -> tuple["Survey", list[Problem]]:
    from social_metrics.commissioning.checks.survey import survey_bag
    from social_metrics.io.bags import Bag

    with Bag(arguments.bag) as bag:
        return survey_bag(bag, settings, arguments.topics, _duration(arguments, _BAG_DURATION, 86_400)), bag.problems


def _listen(arguments: argparse.Namespace, settings: Settings) -> "Survey":
    duration = _duration(arguments, _LIVE_DURATION, _LONGEST_LIVE)
    require_ros("a check without a bag")
    from social_metrics.ros.support.listening import survey_live

    print(f"Listening for {duration:g} s ...", flush=True)
    return survey_live(settings, arguments.namespace, arguments.topics, duration)


def _duration(arguments: argparse.Namespace, default: float, longest: float) -> float:
    duration = default if arguments.duration is None else arguments.duration
    if not 1 <= duration <= longest:
        raise SocialMetricsError(f"--duration is {duration:g}, but must be from 1 to {longest:g} s")
    return duration

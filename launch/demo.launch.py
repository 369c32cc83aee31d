"""The graph against the simulator. Everything stays under /demo, on this machine, in a DDS domain of its own."""

from typing import Any

from launch import LaunchDescription
from launch.actions import LogInfo

from social_metrics.ros.support.graph import demo_graph
from social_metrics.ros.support.launching import (
    Arguments,
    config_files,
    description,
    full_path,
    graph_actions,
    is_on,
    switch,
    text,
)


def generate_launch_description() -> LaunchDescription:
    declared = [
        text("scenario", "demo", "A shipped scenario's name, or a YAML file"),
        text("seed", "0", "The simulator's seed"),
        switch("planner", True, "Let the example planner drive, instead of the scenario's own driver"),
        switch("loop", False, "Start again at the scenario's end"),
        text("bag", "", "Record to this new folder"),
    ]
    return description(declared, demo)


def demo(arguments: Arguments) -> list[Any]:
    graph = demo_graph(
        arguments["scenario"],
        config_files(arguments),
        full_path(arguments["bag"]),
        is_on(arguments["planner"]),
        seed=int(arguments["seed"]),
        loop=is_on(arguments["loop"]),
    )
    hint = f"To listen in: ROS_DOMAIN_ID={graph.environment['ROS_DOMAIN_ID']} ROS_LOCALHOST_ONLY=1 ros2 topic list"
    return [LogInfo(msg=hint), *graph_actions(graph, arguments)]

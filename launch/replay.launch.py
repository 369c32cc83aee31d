"""The graph on the sensor topics of a bag, in simulated time. Everything stays under /replay."""

from typing import Any

from launch import LaunchDescription

from social_metrics.ros.support.graph import replay_graph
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
        text("bag", None, "The bag to play"),
        switch("loop", False, "Start again at its end"),
        text("rate", "1.0", "Bag seconds per second"),
        text("topics", "", "Where two topics would do for one sensor: the ones to play, separated by commas"),
    ]
    return description(declared, replay)


def replay(arguments: Arguments) -> list[Any]:
    graph = replay_graph(
        full_path(arguments["bag"]),
        config_files(arguments),
        loop=is_on(arguments["loop"]),
        rate=float(arguments["rate"]),
        topics=arguments["topics"],
    )
    return graph_actions(graph, arguments)

"""Which nodes run, and under which names. Needs no ROS, so that the demo can start them without launch."""

import json
import os
from collections.abc import Mapping
from typing import Any

GLOBAL_TOPICS = ("/tf", "/tf_static", "/clock", "/diagnostics", "/rosout", "/parameter_events")


def isolate_dds(environment: Mapping[str, str]) -> dict[str, str]:
    """The variables that keep DDS on this machine, in a domain that is not the robot's."""
    own = environment.get("SOCIAL_METRICS_DOMAIN_ID")
    if own is None:
        candidates = [str(domain) for domain in range(60, 100) if str(domain) != environment.get("ROS_DOMAIN_ID")]
        own = candidates[os.getpid() % len(candidates)]
    return {
        "ROS_DOMAIN_ID": own,
        "SOCIAL_METRICS_DOMAIN_ID": own,
        "ROS_LOCALHOST_ONLY": "1",
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
    }


def ros_arguments(namespace: str, remaps: Mapping[str, str], parameters: Mapping[str, Any]) -> list[str]:
    """The command-line arguments that launch_ros would give a node."""
    arguments = ["--ros-args", "-r", f"__ns:={namespace}"]
    for name, target in remaps.items():
        arguments += ["-r", f"{name}:={target}"]
    for name, value in parameters.items():
        arguments += ["-p", f"{name}:={json.dumps(value)}"]
    return arguments

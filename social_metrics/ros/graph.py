"""Which nodes run, and under which names. Needs no ROS, so that the demo can start them without launch."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from social_metrics.core.files import shipped

ROBOT_NAMESPACE = "/social"
GLOBAL_TOPICS = ("/tf", "/tf_static", "/clock", "/diagnostics", "/rosout", "/parameter_events")
CAMERA_NODES = {"wrapper": ["zed_bridge"], "pyzed": ["zed_camera"], "none": []}

# The names that the drivers use unless told otherwise.
DRIVER_TOPICS = {
    "points": "/velodyne_points",
    "scan": "/scan",
    "odom": "/odom",
    "skeletons": "/zed/zed_node/body_trk/skeletons",
    "objects": "/zed/zed_node/obj_det/objects",
    "base_status": "/scout_status",
}

_PROFILE = "FASTRTPS_DEFAULT_PROFILES_FILE"
_ALWAYS = ["lidar_detector", "tracker", "metrics", "engagement", "guard", "overlay", "mountings"]
_SENDS_COMMANDS = ("guard", "guard_backstop")


@dataclass(frozen=True)
class Process:
    """One node to start."""

    executable: str
    parameters: dict[str, Any]
    remaps: dict[str, str]


@dataclass(frozen=True)
class Graph:
    """The nodes of one launch. The one named `leader` stands in for the sensors; when it ends, so do the others."""

    namespace: str
    processes: list[Process]
    environment: dict[str, str] = field(default_factory=dict)
    leader: str | None = None

    @property
    def is_real(self) -> bool:
        return self.namespace == ROBOT_NAMESPACE

    def environment_of(self, process: Process) -> dict[str, str]:
        """The variables to add for one process."""
        # A profile inherited from the robot's shell could take an isolated graph onto the network.
        needs_profile = process.executable == self.leader or (self.environment and _PROFILE in os.environ)
        return self.environment | (large_cloud_profile(os.environ | self.environment) if needs_profile else {})


def robot_graph(
    config: Sequence[str] = (),
    topics: Mapping[str, str] = DRIVER_TOPICS,
    camera: str = "wrapper",
    extras: Sequence[str] = (),
    bag: str = "",
    pyzed_python: str = "",
) -> Graph:
    """The graph on the robot: the only one whose commands reach a base."""
    names = [*_ALWAYS, "guard_backstop", *CAMERA_NODES[camera], *extras]
    own = {"recorder": {"bag": bag}} if bag else {}
    if camera == "pyzed":
        own["zed_camera"] = {"python": pyzed_python}
    processes = _processes(names, own, config, topics)
    for process in processes:
        if process.executable in _SENDS_COMMANDS:
            process.remaps["cmd_vel_out"] = "/cmd_vel"
    return Graph(ROBOT_NAMESPACE, processes)


def replay_graph(bag: str, config: Sequence[str] = (), **player: Any) -> Graph:
    """The same nodes, fed by the sensor topics of a bag."""
    own = {"player": {"bag": bag, **player}}
    processes = _processes(
        [*_ALWAYS, "zed_bridge", "advisor"], own, config, private_names("/replay"), use_sim_time=True
    )
    return Graph("/replay", processes, leader="player")


def demo_graph(
    scenario: str = "demo",
    config: Sequence[str] = (),
    bag: str = "",
    planner: bool = True,
    show_values: bool = True,
    **simulator: Any,
) -> Graph:
    """The same nodes against the simulator, in a DDS domain of their own."""
    # Imported here, so that the robot's launch and the pre-flight check do not load the simulator.
    from social_metrics.sim.loading import load_scenario

    speed = load_scenario(scenario).robot.speed
    own: dict[str, dict[str, Any]] = {"simulator": {"scenario": scenario, "drive": not planner, **simulator}}
    names = [*_ALWAYS, "guard_backstop", "zed_bridge", "advisor"]
    if planner:
        own["example_planner"] = {"speed": speed}
    if show_values:
        own["monitor"] = {"use_sim_time": False}
    if bag:
        own["recorder"] = {"bag": bag}
    remaps = {**private_names("/demo"), "cmd_vel": "cmd_vel_out", "goal_pose": "goal"}
    files = [str(shipped("config", "simulated_base.yaml")), *config]
    processes = _processes(names, own, files, remaps, use_sim_time=True)
    return Graph("/demo", processes, isolate_dds(os.environ), leader="simulator")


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


def large_cloud_profile(environment: Mapping[str, str]) -> dict[str, str]:
    """The variable that a sender of clouds needs. The profile reaches no further than the environment allows."""
    is_local = (
        environment.get("ROS_LOCALHOST_ONLY") == "1" or environment.get("ROS_AUTOMATIC_DISCOVERY_RANGE") == "LOCALHOST"
    )
    profile = str(shipped("config", "fastdds_local.xml" if is_local else "fastdds_network.xml"))
    return {_PROFILE: profile if is_local else environment.get(_PROFILE, profile)}


def ros_arguments(namespace: str, remaps: Mapping[str, str], parameters: Mapping[str, Any]) -> list[str]:
    """The command-line arguments that launch_ros would give a node."""
    arguments = ["--ros-args", "-r", f"__ns:={namespace}"]
    for name, target in remaps.items():
        arguments += ["-r", f"{name}:={target}"]
    for name, value in parameters.items():
        arguments += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
    return arguments


def private_names(namespace: str) -> dict[str, str]:
    """The remapping that moves the topics which all of ROS shares into a namespace."""
    return {topic: namespace + topic for topic in GLOBAL_TOPICS}


def _processes(
    names: Sequence[str],
    own_parameters: Mapping[str, Mapping[str, Any]],
    config: Sequence[str],
    remaps: Mapping[str, str],
    **shared: Any,
) -> list[Process]:
    everyone = list(dict.fromkeys([*names, *own_parameters]))
    watched = [name for name in everyone if name != "mountings"]
    parameters = {
        **own_parameters,
        # These two read no stamps, and a simulated clock would wake them fifty times a second.
        "mountings": {"watch": ",".join(watched), "use_sim_time": False},
        "guard_backstop": {"use_sim_time": False},
        "overlay": {"watch": "mountings"},
    }
    return [
        Process(name, {"config": ",".join(config), **shared, **parameters.get(name, {})}, dict(remaps))
        for name in everyone
    ]

"""How far DDS reaches, as the environment variables to add for a process."""

import os
from collections.abc import Mapping
from pathlib import Path

from social_metrics.core.files import shipped

_PROFILE = "FASTRTPS_DEFAULT_PROFILES_FILE"
_LOCAL, _NETWORK = (str(shipped("config", f"fastdds_{reach}.xml")) for reach in ("local", "network"))


def this_computer_only() -> dict[str, str]:
    """Whatever the shell has set. ROS_LOCALHOST_ONLY alone would leave the transports of a user's profile open."""
    return {
        "ROS_LOCALHOST_ONLY": "1",
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        _PROFILE: _LOCAL,
        "SKIP_DEFAULT_XML_FILE": "1",  # a profile in the working folder would win over ours
        "ROS_DISCOVERY_SERVER": "",
        "ROS_STATIC_PEERS": "",
        "CYCLONEDDS_URI": "",
    }


def whole_network(environment: Mapping[str, str]) -> dict[str, str]:
    """A profile of the user's own stays, unless it is the one that keeps to this computer."""
    profile = environment.get(_PROFILE, "")
    is_own = profile and Path(profile).name != Path(_LOCAL).name
    return {
        "ROS_LOCALHOST_ONLY": "0",
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET",
        _PROFILE: profile if is_own else _NETWORK,
    }


def isolate_dds(environment: Mapping[str, str]) -> dict[str, str]:
    """On this computer, in a domain that is not the robot's."""
    own = environment.get("SOCIAL_METRICS_DOMAIN_ID")
    if own is None:
        candidates = [str(domain) for domain in range(60, 100) if str(domain) != environment.get("ROS_DOMAIN_ID")]
        own = candidates[os.getpid() % len(candidates)]
    return this_computer_only() | {"ROS_DOMAIN_ID": own, "SOCIAL_METRICS_DOMAIN_ID": own}


def large_cloud_profile(environment: Mapping[str, str]) -> dict[str, str]:
    """The variable that a sender of clouds needs. The profile reaches no further than the environment allows."""
    is_local = (
        environment.get("ROS_LOCALHOST_ONLY") == "1" or environment.get("ROS_AUTOMATIC_DISCOVERY_RANGE") == "LOCALHOST"
    )
    return {_PROFILE: _LOCAL if is_local else environment.get(_PROFILE, _NETWORK)}

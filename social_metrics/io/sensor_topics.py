"""Which of a bag's or a live graph's topics is which sensor."""

from collections.abc import Mapping, Sequence

from social_metrics.core.errors import SocialMetricsError, suggestion
from social_metrics.io.bags import Topic
from social_metrics.io.bags.folder import absolute
from social_metrics.wire.cloud import CLOUD
from social_metrics.wire.guard import BASE_STATUS
from social_metrics.wire.odometry import ODOMETRY
from social_metrics.wire.scan import SCAN
from social_metrics.wire.zed import OBJECTS_TYPES

INPUT_OF_TYPE = {CLOUD: "points", SCAN: "scan", ODOMETRY: "odom", BASE_STATUS: "base_status"}


def _input_of(topic: Topic) -> str | None:
    """The name under which the nodes would read the topic, if they would."""
    if topic.type in OBJECTS_TYPES:
        return "objects" if topic.name.endswith("/objects") else "skeletons"
    return INPUT_OF_TYPE.get(topic.type)


def not_the_cameras(topics: Sequence[str]) -> list[str]:
    """The ZED wrapper also offers a cloud and an odometry, which are not the LiDAR's and the base's."""
    return [topic for topic in topics if "/zed_node/" not in topic]


def packet_remedy(topics: Mapping[str, Topic]) -> str:
    """What to do with a recording of a LiDAR's raw packets; empty for any other."""
    if any(topic.count and topic.type.endswith(("Packet", "PacketMsg", "VelodyneScan")) for topic in topics.values()):
        return "replay its raw packets through the LiDAR's driver, and record the cloud"
    return ""


def find_sensor_topics(topics: Mapping[str, Topic], chosen: Sequence[str], option: str) -> dict[str, str]:
    """The topic for each input name that has one. Where several would do, `chosen` must hold one of them."""
    picked = set(map(absolute, chosen))
    if unknown := sorted(picked - topics.keys()):
        raise SocialMetricsError(f"there is no topic '{unknown[0]}'; {suggestion(unknown[0], topics)}")
    candidates: dict[str, list[str]] = {}
    for topic in topics.values():
        if (name := _input_of(topic)) and topic.count:
            candidates.setdefault(name, []).append(topic.name)
    found = {}
    for name, options in candidates.items():
        others = not_the_cameras(options)
        left = [topic for topic in options if topic in picked] or (others if name in ("points", "odom") else options)
        if len(left) > 1:
            raise SocialMetricsError(f"{' and '.join(sorted(left))} would all do for `{name}`; pick one with {option}")
        if left:
            found[name] = left[0]
    return found

"""Perception over the raw sensor topics of a bag."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from social_metrics.core.errors import SocialMetricsError
from social_metrics.core.scene import Scene
from social_metrics.core.settings import Settings
from social_metrics.offline.bags import Bag
from social_metrics.offline.sensor_topics import not_the_cameras, packet_remedy
from social_metrics.pipeline.perception import Perception
from social_metrics.wire.cloud import CLOUD
from social_metrics.wire.common import Message
from social_metrics.wire.motion import ODOMETRY
from social_metrics.wire.zed import OBJECTS_TYPES

_EDGE_FRAMES = 5  # frames lost at a bag's ends, where its topics start and stop unevenly, are not worth a warning


@dataclass(frozen=True)
class SensorTopics:
    """The user's choices; None takes the bag's only topic of that type."""

    points: str | None = None
    odom: str | None = None
    camera: str | None = None


def track_bag(
    bag: Bag,
    settings: Settings,
    *,
    smooth: bool = False,
    stationary: bool = False,
    topics: SensorTopics | None = None,
    problems: list[str] | None = None,
    progress: Callable[[float], object] | None = None,
) -> Iterator[Scene]:
    """The tracker's scenes, streamed as on the robot, or all at the end with hindsight if `smooth`.

    What was skipped or looks wrong is appended to `problems`, a line each. Ids are not reused when the tracker resets.
    `progress` is called with the seconds of the bag that are done.
    """
    inputs = _find_inputs(bag, topics or SensorTopics(), stationary)
    perception = Perception(settings, stationary, hindsight=smooth)
    perception.add_links(bag.static_links())
    log = _Log(perception, inputs)
    has_tracked = False
    for topic, t, message in bag.messages(inputs, undecoded=(ODOMETRY, *OBJECTS_TYPES)):
        scenes = log.feed(topic, bag.topics[topic].type, message)
        if progress:
            progress(t - bag.start)
        has_tracked = has_tracked or bool(scenes)
        if not smooth:
            yield from scenes
    lines = log.lines(everything=not has_tracked)
    if not has_tracked:
        raise SocialMetricsError(f"{bag.path}: {next(iter(lines), 'no sensor message can be read')}{bag.damage()}")
    if problems is not None:
        problems += lines
    if smooth:
        yield from perception.smoothed()


def _find_inputs(bag: Bag, chosen: SensorTopics, stationary: bool) -> dict[str, str]:
    """What each topic that will be read is: lidar, camera or odometry."""
    points = bag.find(CLOUD, "--points-topic", chosen.points or _only_candidate(bag, CLOUD))
    cameras = bag.named(OBJECTS_TYPES)
    # One camera's skeletons and objects are read together, as the live bridge does.
    if chosen.camera or len({name.rsplit("/", 2)[0] for name in cameras}) > 1 or len(cameras) > 2:
        cameras = [bag.require(OBJECTS_TYPES, "--camera-topic", chosen.camera)]
    inputs = dict.fromkeys(cameras, "camera") | ({points: "lidar"} if points else {})
    if not inputs:
        remedy = packet_remedy(bag.topics) or "record the 3D LiDAR or the camera"
        raise SocialMetricsError(f"{bag.path}: holds neither PointCloud2 nor ZED bodies{bag.damage()}; {remedy}")
    if stationary:
        return inputs
    odometry = bag.find(ODOMETRY, "--odom-topic", chosen.odom or _only_candidate(bag, ODOMETRY))
    if odometry is None:
        raise SocialMetricsError(
            f"{bag.path}: holds no odometry{bag.damage()}; record it, or give --stationary if the sensors stood still"
        )
    return inputs | {odometry: "odometry"}


def _only_candidate(bag: Bag, type_name: str) -> str | None:
    others = not_the_cameras(bag.named(type_name))
    return others[0] if len(others) == 1 else None


class _Log:
    """Feeds perception, and keeps what the nodes would have said on /diagnostics."""

    def __init__(self, perception: Perception, inputs: dict[str, str]) -> None:
        self._perception = perception
        self._topics = {sensor: topic for topic, sensor in inputs.items()}
        self._skipped: Counter[str] = Counter()
        self._causes: dict[str, str] = {}
        self._findings: dict[str, str] = {}

    def feed(self, topic: str, type_name: str, message: Message) -> list[Scene]:
        try:
            scenes = self._perception.feed(type_name, message)
        except SocialMetricsError as error:
            self._skipped[topic] += 1
            self._causes.setdefault(topic, str(error))
            return []
        if type_name != ODOMETRY:
            self._findings.update((finding.name, finding.text) for finding in self._perception.findings())
        return scenes

    def lines(self, everything: bool) -> list[str]:
        lines = [
            f"{count} messages on {topic} were skipped: {self._causes[topic]}" for topic, count in self._skipped.items()
        ]
        tracker = self._perception.tracker
        for sensor, count in tracker.unused.items():
            self._findings.pop(f"{sensor} clock", None)
            if count > (0 if everything else _EDGE_FRAMES):
                lines.append(f"{count} messages on {self._topics[sensor]} were not used: {tracker.refusal(sensor)}")
        if tracker.resets:
            lines.append(f"time or odometry jumped, so tracking began anew {tracker.resets} times")
        return [*lines, *self._findings.values()]

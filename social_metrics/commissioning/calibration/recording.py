"""What calibration takes from a bag."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from tqdm import tqdm

from social_metrics.commissioning.calibration.floor import returns_of
from social_metrics.core.arrays import Floats
from social_metrics.core.errors import MalformedMessage
from social_metrics.core.sensors import Bodies
from social_metrics.core.settings import Settings
from social_metrics.core.trajectories import Trajectories
from social_metrics.io.bags import Bag
from social_metrics.io.tracking import Perception
from social_metrics.safety.guard.scan import Scan
from social_metrics.wire.cloud import decode_cloud
from social_metrics.wire.odometry import decode_odometry
from social_metrics.wire.scan import decode_scan
from social_metrics.wire.zed import decode_bodies

_SAMPLES = 8  # clouds, spread over the recording
_MAX_POINTS = 30_000  # kept of each
_STANDING = 0.02  # m/s and rad/s
_SETTLED = 0.5  # s of standing after which a sweep is free of motion


@dataclass
class Samples:
    """A few clouds, in the LiDAR's frame. `views` pairs those of a standing robot with the scan that came before."""

    frame: str = ""
    clouds: list[Floats] = field(default_factory=list)
    views: list[tuple[Floats, Scan]] = field(default_factory=list)


def sample_sweeps(bag: Bag, topics: Mapping[str, str | None]) -> Samples:
    samples, scan = Samples(), None
    interval = (bag.end - bag.start) / _SAMPLES
    moved_at = last_cloud = last_view = -math.inf
    for topic, t, message in bag.messages([topics["points"], topics["scan"], topics["odom"]]):
        try:
            if topic == topics["odom"]:
                odometry = decode_odometry(message)
                if max(math.hypot(odometry.vx, odometry.vy), abs(odometry.yaw_rate)) > _STANDING:
                    moved_at = t
            elif topic == topics["scan"]:
                scan = decode_scan(message) if t - moved_at > _SETTLED else None
            elif t - last_cloud > interval or (scan and t - last_view > interval):
                cloud = decode_cloud(message)
                points = returns_of(cloud)
                # An odd stride takes from every beam.
                points, samples.frame = points[:: 2 * (len(points) // (2 * _MAX_POINTS)) + 1], cloud.frame
                if t - last_cloud > interval:
                    samples.clouds.append(points)
                    last_cloud = t
                if scan and t - last_view > interval and t - moved_at > _SETTLED:
                    samples.views.append((points, scan))
                    last_view, scan = t, None
        except MalformedMessage as error:
            bag.report(f"skipped messages on {topic}: {error}", about=topic)
    return samples


def read_images(bag: Bag, topic: str) -> list[Bodies]:
    """Each image's bodies, once even if the camera repeats it."""
    images = {}
    for _, _, data in bag.raw([topic]):
        try:
            bodies = decode_bodies(data)
        except MalformedMessage as error:
            bag.report(f"skipped messages on {topic}: {error}", about=topic)
        else:
            images[bodies.stamp] = bodies
    return list(images.values())


def lidar_tracks(bag: Bag, settings: Settings, topics: Mapping[str, str | None]) -> Trajectories:
    """Smoothed tracks from the LiDAR alone, of the longest stretch without a jump in time or odometry."""
    perception = Perception(settings, stationary=topics["odom"] is None, hindsight=True)
    names = list(filter(None, [topics["points"], topics["odom"]]))
    total = sum(bag.topics[name].count for name in names)
    for topic, _, message in tqdm(bag.messages(names), "tracking", total, leave=False, disable=None):
        try:
            perception.on_message(bag.topics[topic].type, message)
        except MalformedMessage as error:
            bag.report(f"skipped messages on {topic}: {error}", about=topic)
    scenes = perception.smoothed()
    longest = [run for run, _ in Counter(scene.run_id for scene in scenes).most_common(1)]
    return Trajectories.from_scenes(scene for scene in scenes if scene.run_id in longest)

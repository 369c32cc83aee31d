"""Writes rosbag2 folders in MCAP, with the metadata of ROS 2 Humble, which later releases read too."""

import os
from dataclasses import dataclass
from pathlib import Path

import yaml
from mcap.writer import CompressionType, Writer

from social_metrics.core.errors import SocialMetricsError
from social_metrics.core.files import as_text, write_text
from social_metrics.core.installation import VERSION
from social_metrics.io.bags.folder import METADATA
from social_metrics.wire.layouts import layout_text

_FLUSH_NANOSECONDS = 500_000_000
_METADATA_VERSION = 5
_FOREVER = {"sec": 9223372036, "nsec": 854775807}


@dataclass
class _Written:
    channel: int
    description: dict[str, str]
    count: int = 0


class BagWriter:
    """Never overwrites. If the process is killed, all but the last half second can be recovered."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        if self.folder.exists() and (not self.folder.is_dir() or any(self.folder.iterdir())):
            raise SocialMetricsError(f"{self.folder}: exists already, and a bag is never overwritten; rename it")
        self.folder.mkdir(parents=True, exist_ok=True)
        self._name = f"{self.folder.resolve().name}_0.mcap"
        self._file = (self.folder / self._name).open("xb")
        # Clouds hardly shrink, and the robot's processor has better things to do.
        self._writer = Writer(self._file, compression=CompressionType.NONE)
        self._writer.start(profile="ros2", library=f"social_metrics {VERSION}")
        self._schemas: dict[str, int] = {}
        self._topics: dict[str, _Written] = {}
        self._span: tuple[int, int] | None = None
        self._flushed_at = 0

    def __enter__(self) -> "BagWriter":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def add_topic(
        self, name: str, type_name: str, latched: bool = False, reliable: bool = True, layout: str | None = None
    ) -> None:
        """Declare a topic; a repeat changes nothing. `layout` is the .msg text of a type that does not ship."""
        if name in self._topics:
            return
        if type_name not in self._schemas:
            text = layout_text(type_name) if layout is None else layout
            self._schemas[type_name] = self._writer.register_schema(type_name, "ros2msg", text.encode())
        qos = {"offered_qos_profiles": _qos_profiles(latched, reliable)}
        channel = self._writer.register_channel(name, "cdr", self._schemas[type_name], qos)
        self._topics[name] = _Written(channel, {"name": name, "type": type_name, "serialization_format": "cdr", **qos})

    def write(self, name: str, t: float, data: bytes) -> None:
        """Add a message, given as CDR, at the bag time `t` in seconds."""
        whole = int(t)
        self.write_nanoseconds(name, whole * 1_000_000_000 + round((t - whole) * 1e9), data)

    def write_nanoseconds(self, name: str, time: int, data: bytes) -> None:
        topic = self._topics[name]
        self._writer.add_message(topic.channel, log_time=time, data=data, publish_time=time)
        topic.count += 1
        start, end = self._span or (time, time)
        self._span = (min(start, time), max(end, time))
        if abs(time - self._flushed_at) >= _FLUSH_NANOSECONDS:
            self.flush()
            self._flushed_at = time

    def flush(self) -> None:
        """Hand all that was written to the operating system."""
        self._writer.flush()
        self._file.flush()

    def close(self) -> None:
        if self._file.closed:
            return
        with self._file:
            self._writer.finish()
            # The metadata marks the bag as whole, so the bag must reach the disk before it does.
            self._file.flush()
            os.fsync(self._file.fileno())
        write_text(self.folder / METADATA, yaml.safe_dump(self._metadata(), sort_keys=False))

    def _metadata(self) -> dict[str, object]:
        start, end = self._span or (0, 0)

        def extent() -> dict[str, object]:
            return {
                "starting_time": {"nanoseconds_since_epoch": start},
                "duration": {"nanoseconds": end - start},
                "message_count": sum(topic.count for topic in self._topics.values()),
            }

        topics = [{"topic_metadata": each.description, "message_count": each.count} for each in self._topics.values()]
        return {
            "rosbag2_bagfile_information": {
                "version": _METADATA_VERSION,
                "storage_identifier": "mcap",
                **extent(),
                "topics_with_message_count": topics,
                "compression_format": "",
                "compression_mode": "",
                "relative_file_paths": [as_text(self._name)],
                "files": [{"path": as_text(self._name), **extent()}],
            }
        }


def _qos_profiles(latched: bool, reliable: bool) -> str:
    """With the numbers of rmw's policies, and every key, since Humble's player requires each."""
    profile = {
        "history": 1,
        "depth": 10,
        "reliability": 1 if reliable else 2,
        "durability": 1 if latched else 2,
        "deadline": dict(_FOREVER),
        "lifespan": dict(_FOREVER),
        "liveliness": 1,
        "liveliness_lease_duration": dict(_FOREVER),
        "avoid_ros_namespace_conventions": False,
    }
    return yaml.safe_dump([profile], sort_keys=False)

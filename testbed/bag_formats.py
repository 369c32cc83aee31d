"""Bags in the formats that our own writer does not produce, and a small pass to put in them or in a table.

A message is a tuple of topic, type name, bag time in seconds, and fields or CDR bytes.
"""

import sqlite3

import numpy as np
import yaml
from mcap.writer import Writer as McapWriter
from rosbags.rosbag1 import Writer as Ros1Writer
from rosbags.typesys import Stores, get_typestore

from social_metrics.core.scene import People, RobotState, Scene
from social_metrics.io.bags import BagWriter
from social_metrics.io.tables import write_table
from social_metrics.wire.layouts import layout_text, serialize, typestore
from social_metrics.wire.scene import PEDESTRIANS, encode_scene

START = 1.7e9


def nanoseconds(t):
    return round((t - START) * 1e6) * 1000 + int(START) * 10**9


def cdr(type_name, content):
    return content if isinstance(content, bytes) else serialize(type_name, content)


def our_bag(folder, messages):
    with BagWriter(folder) as writer:
        for topic, type_name, t, content in messages:
            writer.add_topic(topic, type_name)
            writer.write_nanoseconds(topic, nanoseconds(t), cdr(type_name, content))
    return folder


def humble_database(path, messages, journal="MEMORY"):
    """A .db3 file without layouts, as Humble records it. Returns the open connection."""
    database = sqlite3.connect(path)
    database.executescript(
        f"""PRAGMA journal_mode={journal};
        CREATE TABLE topics(id INTEGER PRIMARY KEY, name TEXT, type TEXT, serialization_format TEXT,
                            offered_qos_profiles TEXT);
        CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id INTEGER, timestamp INTEGER, data BLOB);
        CREATE INDEX timestamp_idx ON messages (timestamp ASC);"""
    )
    topics = {topic: type_name for topic, type_name, _, _ in messages}
    database.executemany("INSERT INTO topics VALUES (NULL, ?, ?, 'cdr', '')", topics.items())
    rows = [([*topics].index(topic) + 1, nanoseconds(t), cdr(kind, content)) for topic, kind, t, content in messages]
    database.executemany("INSERT INTO messages VALUES (NULL, ?, ?, ?)", rows)
    database.commit()
    return database


def humble_bag(folder, messages, parts=1):
    """A version 5 SQLite bag."""
    folder.mkdir(parents=True)
    names, size = [f"{folder.name}_{part}.db3" for part in range(parts)], -(-len(messages) // parts)
    for part, name in enumerate(names):
        humble_database(folder / name, messages[part * size : (part + 1) * size]).close()
    topics = [topic for topic, *_ in messages]
    counts = [{"topic_metadata": {"name": name}, "message_count": topics.count(name)} for name in sorted(set(topics))]
    described = {"version": 5, "relative_file_paths": names, "topics_with_message_count": counts}
    (folder / "metadata.yaml").write_text(yaml.safe_dump({"rosbag2_bagfile_information": described}))
    return folder


def mcap_file(path, messages, layouts=None, **options):
    with path.open("wb") as file:
        writer, channels = McapWriter(file, **options), {}
        writer.start("ros2")
        for topic, type_name, t, content in messages:
            if topic not in channels:
                layout = (layouts or {}).get(type_name) or layout_text(type_name)
                schema = writer.register_schema(type_name, "ros2msg", layout.encode())
                channels[topic] = writer.register_channel(topic, "cdr", schema)
            writer.add_message(channels[topic], nanoseconds(t), cdr(type_name, content), nanoseconds(t))
        writer.finish()
    return path


def ros1_bag(path, messages, compression=None):
    writer, store, connections = Ros1Writer(path), get_typestore(Stores.ROS1_NOETIC), {}
    writer.chunk_threshold = 20_000
    if compression:
        writer.set_compression(Ros1Writer.CompressionFormat[compression])
    with writer:
        for topic, type_name, t, content in messages:
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, type_name, typestore=store)
            writer.write(
                connections[topic], nanoseconds(t), typestore().cdr_to_ros1(cdr(type_name, content), type_name)
            )
    return path


def pass_scenes(offset=1.2, duration=8.0, others=(), run_id="first"):
    """The robot at 1.4 m/s along x and "walker" at 1.1 m/s against it, abreast half-way, `offset` apart.

    Each of `others` is an id, a position at the start and a velocity.
    """
    walkers = [("walker", (1.25 * duration, offset), (-1.1, 0.0)), *others]
    ids, start, velocity = zip(*walkers, strict=True)
    return [
        Scene(
            START + t,
            RobotState(np.array([1.4 * t, 0.0]), 0.0, np.array([1.4, 0.0]), 0.0),
            People.of(ids, np.array(start) + t * np.array(velocity), velocity),
            run_id,
        )
        for t in (np.arange(round(10 * duration) + 1) / 10).tolist()
    ]


def recorded(scenes, topic="/social/pedestrians"):
    return [(topic, PEDESTRIANS, scene.t, encode_scene(scene)) for scene in scenes]


def track_table(path, scenes, robot="robot"):
    rows = (
        (scene.t, name, *position)
        for scene in scenes
        for name, position in zip(
            (robot, *scene.people.ids), (scene.robot.position, *scene.people.position), strict=True
        )
    )
    write_table(path, ("t", "id", "x", "y"), rows)
    return path

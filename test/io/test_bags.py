"""Intact bags of every format, and the writer."""

import hashlib
import shutil
import sqlite3
import subprocess
import sys
import tracemalloc
import zipfile

import numpy as np
import pytest
import yaml
import zstandard
from mcap.reader import make_reader
from mcap.writer import CompressionType
from rosbags.highlevel import AnyReader

from social_metrics.core.errors import SocialMetricsError
from social_metrics.io.bags import Bag, BagWriter, Qos
from social_metrics.wire.cloud import CLOUD
from social_metrics.wire.layouts import serialize
from social_metrics.wire.odometry import ODOMETRY, TRANSFORMS
from testbed.bag_formats import START, humble_bag, humble_database, mcap_file, nanoseconds, our_bag, ros1_bag
from testbed.recordings import recording
from testbed.scans import encode_cloud

TEXT = "std_msgs/msg/String"
TEXTS = [(f"/topic{k % 2}", TEXT, START + k / 10, {"data": f"text {k} " * 40}) for k in range(200)]
IN_BOTH_STORAGES = {"talker": 20, "wbag": 6074, "multiple_files": 3177, "bag_with_topics_and_service_events": 10}
PUBLIC_BAGS = {
    **{
        f"rosbag2_formats/{kind}/{name}": count
        for name, count in IN_BOTH_STORAGES.items()
        for kind in ("mcap", "sqlite3")
    },
    "rosbag2_formats/sqlite3/file_compression": 775,
    "rosbag2_formats/sqlite3/message_compression": 1127,
    "rosbag2_formats/sqlite3/empty_bag": 0,
    "rosbag2_robot/macfirst_floor_take_2": 2425,
    "rosbag2_robot/person_follower_demo": 2120,
    "rosbag2_robot/vlp16_packets": 4,
}


def fingerprint(folder):
    return {path: (hashlib.md5(path.read_bytes()).digest(), path.stat().st_mtime_ns) for path in folder.iterdir()}


@pytest.mark.parametrize(("name", "count"), PUBLIC_BAGS.items())
def test_public_ros2_bags_give_every_message_and_stay_untouched(name, count, tmp_path):
    folder = shutil.copytree(recording(name), tmp_path / name)
    before = fingerprint(folder)
    with Bag(folder) as bag:
        messages = list(bag.raw(bag.topics))
    assert len(messages) == sum(topic.count for topic in bag.topics.values()) == count
    assert [time for _, time, _ in messages] == sorted(time for _, time, _ in messages)
    assert all(data[:2] == b"\0\1" for *_, data in messages)
    assert bag.problems == []
    assert fingerprint(folder) == before


@pytest.mark.parametrize(
    ("name", "scans"),
    [
        ("demo_stationary_simple_environment.bag", 1265),
        ("negative_2.bag", 1304),
        ("general_tracking_moving_1.bag.zip", 873),
        ("person_following_outdoor_1.bag.zip", 7170),
    ],
)
@pytest.mark.slow
def test_public_ros1_bags_agree_with_another_reader(name, scans, tmp_path):
    path = recording("leg_tracker", name)
    if path.suffix == ".zip":
        with pytest.raises(SocialMetricsError, match="unzip it"):
            Bag(path)
        with zipfile.ZipFile(path) as archive:
            path = tmp_path / archive.extract(path.stem, tmp_path)
    with Bag(path) as bag, AnyReader([path]) as other:
        assert sum(1 for _ in bag.raw(bag.topics)) == other.message_count
        topics = bag.named("sensor_msgs/msg/LaserScan")
        assert sum(bag.topics[topic].count for topic in topics) == scans
        _, _, ours = next(bag.messages(topics[:1]))
        connection, _, data = next(other.messages(other.topics[topics[0]].connections))
        np.testing.assert_array_equal(ours.ranges, other.deserialize(data, connection.msgtype).ranges)
        assert bag.problems == []


def packed_file(path):
    plain = mcap_file(path.with_name("plain.mcap"), TEXTS)
    path.write_bytes(zstandard.compress(plain.read_bytes()))
    return path


FORMATS = {
    "ours": lambda path: our_bag(path, TEXTS),
    "humble, split": lambda path: humble_bag(path, TEXTS, parts=12),
    "bare database": lambda path: humble_bag(path, TEXTS) / "bag_0.db3",
    "zstd chunks": lambda path: mcap_file(path, TEXTS, chunk_size=5000),
    "lz4 chunks": lambda path: mcap_file(path, TEXTS, compression=CompressionType.LZ4),
    "no chunks": lambda path: mcap_file(path, TEXTS, use_chunking=False),
    "no summary": lambda path: mcap_file(
        path, TEXTS, use_statistics=False, repeat_channels=False, repeat_schemas=False
    ),
    "chunks out of order": lambda path: mcap_file(path, TEXTS[1::2] + TEXTS[::2], chunk_size=5000),
    "packed file": packed_file,
    "ros 1": lambda path: ros1_bag(path, TEXTS),
    "ros 1, bz2": lambda path: ros1_bag(path, TEXTS, "BZ2"),
    "ros 1, lz4": lambda path: ros1_bag(path, TEXTS, "LZ4"),
}


@pytest.mark.parametrize("write", FORMATS.values(), ids=FORMATS)
def test_every_format_gives_the_same_messages_in_order_of_time(write, tmp_path):
    with Bag(write(tmp_path / "bag")) as bag:
        read = [(topic, t, message.data) for topic, t, message in bag.messages(bag.topics)]
        assert [(topic, text) for topic, _, text in read] == [(topic, fields["data"]) for topic, _, _, fields in TEXTS]
        np.testing.assert_allclose([t for _, t, _ in read], [t for _, _, t, _ in TEXTS], rtol=0, atol=1e-6)
        assert sum(1 for _ in bag.messages(["/topic1", None])) == 100
        assert bag.end - bag.start == pytest.approx(19.9)
        assert bag.problems == []


def test_a_recorded_layout_wins_over_ours(tmp_path):
    other_release = {TEXT: "int32 count"}
    data = serialize("std_msgs/msg/Int32", {"data": 7})
    with Bag(mcap_file(tmp_path / "a.mcap", [("/a", TEXT, START, data)], other_release)) as bag:
        assert next(bag.messages(["/a"]))[2].count == 7


def test_topics_that_are_not_asked_for_are_not_decoded(tmp_path):
    messages = [*TEXTS, ("/odd", "vendor/msg/Secret", START, b"junk"), ("/odom", ODOMETRY, START, b"\0\1\0\0junk")]
    with Bag(humble_bag(tmp_path / "bag", messages)) as bag:
        assert len(list(bag.messages(["/topic0"]))) == 100
        assert bag.problems == []
        with pytest.raises(SocialMetricsError, match="vendor/msg/Secret"):
            next(bag.messages(["/odd"]))
        assert list(bag.messages(["/odom"])) == []
        assert "1 of the 1 messages on /odom are damaged" in bag.problems[0]


def test_two_topics_of_a_type_are_listed_with_the_option_that_picks_one(tmp_path):
    with Bag(our_bag(tmp_path / "bag", TEXTS)) as bag:
        with pytest.raises(SocialMetricsError, match=r"/topic0, /topic1 .* --text-topic"):
            bag.find(TEXT, "--text-topic")
        with pytest.raises(SocialMetricsError, match="choose from /topic0, /topic1"):
            bag.find(TEXT, "--text-topic", "/other")
        assert bag.find(TEXT, "--text-topic", "topic1") == "/topic1"
        assert bag.find(ODOMETRY, "--odom-topic") is None


@pytest.mark.parametrize("write", [our_bag, humble_bag, lambda path, messages: humble_bag(path, messages, parts=50)])
def test_memory_does_not_grow_with_the_number_of_clouds(write, tmp_path):
    cloud = serialize(CLOUD, encode_cloud(START, "lidar", np.ones((25_000, 3))))
    path = write(tmp_path / "bag", [("/points", CLOUD, START + k / 10, cloud) for k in range(100)])
    tracemalloc.start()
    with Bag(path) as bag:
        count = sum(1 for _ in bag.raw(["/points"]))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 100
    assert peak < 15 * len(cloud)


def test_jazzys_database_gives_its_layouts_and_named_qos(tmp_path):
    path = tmp_path / "jazzy.db3"
    humble_database(path, [("/a", "vendor/msg/Count", START, serialize("std_msgs/msg/Int32", {"data": 7}))]).close()
    database = sqlite3.connect(path)
    database.executescript(
        """CREATE TABLE message_definitions(id, topic_type, encoding, encoded_message_definition, hash);
        INSERT INTO message_definitions VALUES (1, 'vendor/msg/Count', 'ros2msg', 'int32 count', '');
        UPDATE topics SET offered_qos_profiles = '- reliability: best_effort\n  durability: transient_local';"""
    )
    database.close()
    with Bag(path) as bag:
        assert next(bag.messages(["/a"]))[2].count == 7
        assert bag.topics["/a"].qos == (Qos(reliable=False, latched=True),)


def test_other_readers_take_what_we_write(tmp_path):
    with BagWriter(tmp_path / "bag") as writer:
        writer.add_topic("/tf_static", TRANSFORMS, latched=True)
        writer.add_topic("/odom", ODOMETRY, reliable=False)
        writer.write("/tf_static", START, serialize(TRANSFORMS, {}))
        writer.write("/odom", START + 0.25, serialize(ODOMETRY, {"child_frame_id": "base_link"}))
    with (tmp_path / "bag" / "bag_0.mcap").open("rb") as file:
        times = [message.log_time for *_, message in make_reader(file, validate_crcs=True).iter_messages()]
    assert times == [nanoseconds(START), nanoseconds(START + 0.25)]
    with AnyReader([tmp_path / "bag"]) as other:
        connection, _, data = list(other.messages())[-1]
        assert other.deserialize(data, connection.msgtype).child_frame_id == "base_link"
    metadata = yaml.safe_load((tmp_path / "bag" / "metadata.yaml").read_text())["rosbag2_bagfile_information"]
    assert (metadata["version"], metadata["message_count"], metadata["files"][0]["path"]) == (5, 2, "bag_0.mcap")
    with Bag(tmp_path / "bag") as bag:
        assert [topic.qos for topic in bag.topics.values()] == [(Qos(False, False),), (Qos(True, True),)]
    with pytest.raises(SocialMetricsError, match="never overwritten"):
        BagWriter(tmp_path / "bag")


def test_a_killed_writer_leaves_all_but_its_last_half_second(tmp_path):
    program = f"""
import os, sys
from social_metrics.io.bags import BagWriter
writer = BagWriter(sys.argv[1])
writer.add_topic("/a", "{TEXT}", layout="string data")
for k in range(100):
    writer.write("/a", {START} + k / 10, {serialize(TEXT, {})!r})
assert not {{"pandas", "matplotlib", "scipy"}} & set(sys.modules)
os.kill(os.getpid(), 9)
"""
    assert subprocess.run([sys.executable, "-c", program, tmp_path / "bag"], check=False).returncode == -9
    with Bag(tmp_path / "bag") as bag:
        assert len(list(bag.messages(["/a"]))) >= 95
        assert "truncated" in bag.problems[0]

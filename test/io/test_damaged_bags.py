"""Damage: what can be read is read, and the loss is always named."""

import contextlib
import shutil

import numpy as np
import pytest
import zstandard
from mcap.writer import CompressionType

from social_metrics.core.errors import SocialMetricsError
from social_metrics.io.bags import Bag
from social_metrics.wire.layouts import serialize
from testbed.bag_formats import START, humble_bag, humble_database, mcap_file, our_bag, ros1_bag
from testbed.recordings import recording

TEXT = "std_msgs/msg/String"
# Some fit into a database's page and some do not.
PAYLOADS = [
    serialize(TEXT, {"data": np.random.default_rng(k).bytes(4000 if k % 5 == 0 else 100).hex()}) for k in range(150)
]
MESSAGES = [("/text", TEXT, START + k / 10, payload) for k, payload in enumerate(PAYLOADS)]


def database(path):
    humble_database(path, MESSAGES).close()
    return path


def packed_database(path):
    path.write_bytes(zstandard.compress(database(path).read_bytes()))
    return path


FILES = {
    "sqlite": database,
    "packed sqlite": packed_database,
    "mcap": lambda path: mcap_file(path, MESSAGES, compression=CompressionType.NONE),
    "zstd mcap": lambda path: mcap_file(path, MESSAGES, chunk_size=20_000),
    "loose mcap": lambda path: mcap_file(path, MESSAGES, use_chunking=False),
    "ros 1": lambda path: ros1_bag(path, MESSAGES),
    "lz4 ros 1": lambda path: ros1_bag(path, MESSAGES, "LZ4"),
}
each_format = pytest.mark.parametrize("write", FILES.values(), ids=FILES)


def read(path):
    with Bag(path) as bag:
        return [data for *_, data in bag.raw(bag.topics)], bag.problems


@each_format
def test_of_a_file_cut_in_half_the_first_part_is_recovered(write, tmp_path):
    path = write(tmp_path / "bag")
    path.write_bytes(path.read_bytes()[: int(0.55 * path.stat().st_size)])
    payloads, problems = read(path)
    assert len(payloads) >= 0.3 * len(PAYLOADS)
    assert payloads == PAYLOADS[: len(payloads)]
    assert "truncated" in problems[0]


@each_format
def test_no_cut_goes_unnoticed(write, tmp_path):
    path = write(tmp_path / "bag")
    whole = path.read_bytes()
    for size in (0, 5, 20, 150, 4096, 5000, 8192, len(whole) // 3, len(whole) - 4096, len(whole) - 9):
        path.write_bytes(whole[:size])
        try:
            payloads, problems = read(path)
        except SocialMetricsError as error:
            payloads, problems = [], [str(error)]
        assert "truncated" in problems[0], size
        assert set(payloads) <= set(PAYLOADS)


@each_format
@pytest.mark.slow
def test_random_damage_raises_nothing_else_and_loses_nothing_silently(write, tmp_path):
    path, random = write(tmp_path / "bag"), np.random.default_rng(0)
    whole = path.read_bytes()
    for attempt in range(40):
        length = int(random.choice([1, 16, 4096]))
        start = int(
            random.choice(
                [random.integers(600), random.integers(len(whole) - length), len(whole) - length - random.integers(600)]
            )
        )
        path.write_bytes(
            whole[:start] + (random.bytes(length) if attempt % 2 else bytes(length)) + whole[start + length :]
        )
        with contextlib.suppress(SocialMetricsError), Bag(path) as bag:
            count = sum(1 for _ in bag.messages(bag.topics))
            assert count == len(MESSAGES) or bag.problems, (start, length)


@pytest.mark.parametrize("name", ["sqlite", "zstd mcap", "lz4 ros 1"])
def test_reading_goes_on_after_a_hole(name, tmp_path):
    path = FILES[name](tmp_path / "bag")
    with path.open("r+b") as file:
        file.seek(path.stat().st_size // 8192 * 4096)
        file.write(bytes(3 * 4096))
    payloads, problems = read(path)
    assert 0.7 * len(PAYLOADS) < len(payloads) < len(PAYLOADS)
    assert (payloads[0], payloads[-1]) == (PAYLOADS[0], PAYLOADS[-1])
    assert "damaged" in problems[0]


@pytest.mark.parametrize("name", ["zstd mcap", "lz4 ros 1"])
def test_reading_goes_on_after_a_hole_in_a_file_that_is_cut_short_too(name, tmp_path):
    path = FILES[name](tmp_path / "bag")
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 4] + bytes(12_000) + whole[len(whole) // 4 + 12_000 : len(whole) * 3 // 4])
    payloads, problems = read(path)
    assert {PAYLOADS[0], PAYLOADS[90]} <= set(payloads) < set(PAYLOADS)
    assert "damaged" in problems[0] and any("truncated" in problem for problem in problems)


def test_a_ros1_topic_whose_first_chunk_is_lost_is_known_from_the_index(tmp_path):
    path = FILES["ros 1"](tmp_path / "bag")
    with path.open("r+b") as file:
        file.seek(400)
        file.write(bytes(4096))
    payloads, problems = read(path)
    assert len(payloads) > 130 and payloads == PAYLOADS[-len(payloads) :]
    assert "damaged" in problems[0]


def test_an_encrypted_ros1_bag_is_refused_with_the_remedy(tmp_path):
    fields = (b"op=\x03", b"index_pos=" + bytes(8), b"conn_count=\0\0\0\0", b"chunk_count=\0\0\0\0", b"encryptor=aes")
    header = b"".join(len(field).to_bytes(4, "little") + field for field in fields)
    (tmp_path / "a.bag").write_bytes(b"#ROSBAG V2.0\n" + len(header).to_bytes(4, "little") + header + bytes(4))
    with pytest.raises(SocialMetricsError, match="rosbag decrypt"):
        Bag(tmp_path / "a.bag")


def test_half_of_a_real_database_is_recovered(tmp_path):
    whole = recording("rosbag2_robot", "macfirst_floor_take_2", "macfirst_floor_take_2_0.db3")
    (tmp_path / "half.db3").write_bytes(whole.read_bytes()[: whole.stat().st_size // 2])
    payloads, problems = read(tmp_path / "half.db3")
    assert len(payloads) > 1100
    assert set(payloads) <= set(read(whole)[0])
    assert "truncated" in problems[0]


@pytest.mark.parametrize("metadata", [None, "", "rosbag2_bagfile_information:\n  version: 5\n  relative_fi"])
def test_intact_files_without_usable_metadata_are_read_in_full(metadata, tmp_path):
    folder = humble_bag(tmp_path / "bag", MESSAGES, parts=11).rename(tmp_path / "renamed")
    (folder / "metadata.yaml").unlink()
    if metadata is not None:
        (folder / "metadata.yaml").write_text(metadata)
    assert read(folder) == (PAYLOADS, [])


@pytest.mark.parametrize("has_metadata", [True, False])
def test_a_missing_part_is_a_loss(has_metadata, tmp_path):
    folder = humble_bag(tmp_path / "bag", MESSAGES, parts=3)
    (folder / "bag_1.db3").unlink()
    if not has_metadata:
        (folder / "metadata.yaml").unlink()
    payloads, problems = read(folder)
    assert payloads == PAYLOADS[:50] + PAYLOADS[100:]
    assert "missing" in problems[0]


def test_fewer_messages_than_the_metadata_lists_are_a_loss(tmp_path):
    folder = our_bag(tmp_path / "bag", MESSAGES)
    mcap_file(folder / "bag_0.mcap", MESSAGES[:140])
    for path in (folder, folder / "bag_0.mcap"):
        assert read(path)[1] == ["10 of the 150 messages that metadata.yaml lists are missing"]


def test_a_part_that_the_metadata_omits_is_read_too(tmp_path):
    folder = our_bag(tmp_path / "bag", MESSAGES[:100])
    mcap_file(folder / "bag_1.mcap", MESSAGES[100:])
    assert read(folder) == (PAYLOADS, [])


def test_messages_still_in_the_write_ahead_log_are_recovered(tmp_path):
    (tmp_path / "recording").mkdir()
    with contextlib.closing(humble_database(tmp_path / "recording" / "bag_0.db3", MESSAGES, "WAL")):
        folder = shutil.copytree(tmp_path / "recording", tmp_path / "bag")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    payloads, problems = read(folder)
    assert payloads == PAYLOADS
    assert "not closed" in problems[0]
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize(("content", "cause"), [(b"", "empty"), (b"some text that is no bag", "no bag")])
def test_what_is_no_bag_is_refused_with_the_cause(content, cause, tmp_path):
    (tmp_path / "a.mcap").write_bytes(content)
    with pytest.raises(SocialMetricsError, match=rf"a\.mcap: .*{cause}"):
        Bag(tmp_path / "a.mcap")

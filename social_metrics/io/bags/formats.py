"""One file of a bag, read by its format's library. What the library cannot read is salvaged."""

import abc
import shutil
import sqlite3
import struct
import tempfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, closing
from pathlib import Path

import zstandard
from mcap.reader import SeekingReader
from rosbags import rosbag1
from rosbags.interfaces import ConnectionExtRosbag1

from social_metrics.io.bags.salvage import McapSalvage, Ros1Salvage, Salvage, mcap_channel
from social_metrics.io.bags.sqlite_pages import SalvagedDatabase, page_fault
from social_metrics.io.bags.storage import ZSTD_MAGIC, Channel, Damage, Qos, Record, Storage, parse_qos

_SQLITE_MAGIC = b"SQLite format 3\0"
_MCAP_ENDING = struct.Struct("<Q8xI8s")  # where the summary starts, its checksum, and the magic
_MCAP_UNCHECKED_BYTES = 12  # the last two of those


def open_storage(path: Path, report: Callable[[str], None], cleanup: ExitStack) -> Storage:
    """Open a file by its content. It stays open, and any working copy in a temporary folder, until `cleanup` closes."""
    return cleanup.enter_context(closing(_storage(path, report, cleanup)))


def _storage(path: Path, report: Callable[[str], None], cleanup: ExitStack) -> Storage:
    def scratch() -> Path:
        return Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="social-metrics-"))) / "copy"

    if _magic(path).startswith(ZSTD_MAGIC):
        with path.open("rb") as packed, (path := scratch()).open("wb") as unpacked:
            try:
                shutil.copyfileobj(zstandard.ZstdDecompressor().stream_reader(packed), unpacked)
            except zstandard.ZstdError:
                report("is damaged: its zstd data cannot be unpacked to the end")
    magic = _magic(path)
    for reader in (McapFile, Ros1File):
        if magic.startswith(reader.SALVAGE.MAGIC):
            return reader.or_salvage(path, report)
    if magic == _SQLITE_MAGIC:
        return _open_database(path, report, scratch)
    if len(magic) < len(_SQLITE_MAGIC):
        raise Damage("is empty or truncated: nothing was recorded in it")
    raise Damage("is no bag, or is damaged at its start: it begins like neither MCAP, SQLite nor a ROS 1 bag")


def _magic(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(len(_SQLITE_MAGIC))


class _IndexedFile(Storage):
    """Read by a library, up to any damage. On that the libraries raise errors of every kind, so all are caught."""

    SALVAGE: type[Salvage]

    @classmethod
    def or_salvage(cls, path: Path, report: Callable[[str], None]) -> Storage:
        try:
            return cls(path, report)
        except Damage as damage:
            salvage = cls.SALVAGE(path, report)
            if damage.args:
                report(str(damage))
            return salvage

    @abc.abstractmethod
    def _records(self, channels: Collection[int]) -> Iterator[Record]:
        """As `records`, by the library alone."""

    def records(self, channels: Collection[int]) -> Iterator[Record]:
        latest = 0
        given_then: list[Record] = []
        try:
            for record in self._records(channels):
                if record[0] > latest:
                    latest, given_then = record[0], []
                given_then.append(record)
                yield record
        except Exception:
            with closing(self.SALVAGE(self.path, self.report)) as salvage:
                yield from (each for each in salvage.records(channels) if each[0] >= latest and each not in given_then)


class McapFile(_IndexedFile):
    """Raises Damage on opening unless the index lists every message; without a text if the file merely has none."""

    SALVAGE = McapSalvage

    def __init__(self, path: Path, report: Callable[[str], None]) -> None:
        super().__init__(path, report)
        self._file = path.open("rb")
        try:
            self._list_channels()
        except Exception as error:
            self.close()
            raise error if isinstance(error, Damage) else Damage("is damaged: its index cannot be read") from None

    def _list_channels(self) -> None:
        self._reader = SeekingReader(self._file, validate_crcs=True)
        self._check_summary()
        summary = self._reader.get_summary()
        if not (summary and summary.chunk_indexes and (statistics := summary.statistics)):
            raise Damage
        self._topics = {number: channel.topic for number, channel in summary.channels.items()}  # as they were recorded
        for number, channel in summary.channels.items():
            self.channels[number] = mcap_channel(channel, summary.schemas.get(channel.schema_id))
            self.channels[number].count = statistics.channel_message_counts.get(number, 0)
        if not 0 < statistics.message_count == sum(each.count for each in self.channels.values() if each.type):
            raise Damage
        self.start, self.end = statistics.message_start_time, statistics.message_end_time

    def _check_summary(self) -> None:
        """The library checks only the chunks."""
        self._file.seek(max(self.path.stat().st_size - _MCAP_ENDING.size, 0))
        if not (ending := self._file.read()).endswith(McapSalvage.MAGIC):
            raise Damage(McapSalvage.TRUNCATED)
        start, checksum, _ = _MCAP_ENDING.unpack(ending)
        self._file.seek(start)
        if start and checksum and zlib.crc32(self._file.read()[:-_MCAP_UNCHECKED_BYTES]) != checksum:
            raise ValueError("the summary fails its checksum")

    def _records(self, channels: Collection[int]) -> Iterator[Record]:
        for _, channel, message in self._reader.iter_messages({self._topics[each] for each in channels}):
            if channel.id in channels:
                yield message.log_time, channel.id, message.data

    def close(self) -> None:
        self._file.close()


class Ros1File(_IndexedFile):
    """Raises Damage on opening unless the index can be read."""

    SALVAGE = Ros1Salvage

    def __init__(self, path: Path, report: Callable[[str], None]) -> None:
        super().__init__(path, report)
        self._reader = rosbag1.Reader(path)
        try:
            self._reader.open()
        except Exception as error:
            raise Damage(Ros1Salvage.TRUNCATED) from error
        for each in self._reader.connections:
            qos = Qos(reliable=True, latched=isinstance(each.ext, ConnectionExtRosbag1) and each.ext.latching == 1)
            self.channels[each.id] = Channel(each.topic, each.msgtype, "ros1", each.msgdef.data, (qos,), each.msgcount)
        self.start, self.end = self._reader.start_time, self._reader.end_time - 1

    def _records(self, channels: Collection[int]) -> Iterator[Record]:
        wanted = [each for each in self._reader.connections if each.id in channels]
        return ((time, connection.id, data) for connection, time, data in self._reader.messages(wanted))

    def close(self) -> None:
        self._reader.close()


class SqliteFile(Storage):
    """rosbag2's databases, from Foxy on. Raises Damage on opening unless SQLite can list every message."""

    def __init__(self, path: Path, report: Callable[[str], None], is_copy: bool = False) -> None:
        super().__init__(path, report)
        # Even in read-only mode SQLite makes files beside a database, unless it is declared immutable.
        self._database = sqlite3.connect(path.resolve().as_uri() + ("" if is_copy else "?immutable=1"), uri=True)
        try:
            self._list_channels()
        except (sqlite3.DatabaseError, UnicodeDecodeError, TypeError) as error:
            self.close()
            raise Damage(f"is damaged ({error})") from error

    def _list_channels(self) -> None:
        query = self._database.execute
        tables = {name for (name,) in query("SELECT name FROM sqlite_master")}
        if not {"topics", "messages"} <= tables:
            raise Damage("is a database, but not one of rosbag2")
        layouts = {}
        if "message_definitions" in tables:
            columns = "topic_type, encoded_message_definition"
            layouts = dict(query(f"SELECT {columns} FROM message_definitions WHERE encoding = 'ros2msg'"))
        for number, topic, type_name, encoding, *rest in query("SELECT * FROM topics"):
            qos = parse_qos(str(rest[0])) if rest else ()
            self.channels[number] = Channel(topic, type_name, encoding, layouts.get(type_name, ""), qos)
        summary = "SELECT topic_id, count(*), min(timestamp), max(timestamp) FROM messages GROUP BY topic_id"
        for number, count, start, end in query(summary):
            if number in self.channels:
                self.channels[number].count = count
                self.start, self.end = min(self.start, start), max(self.end, end)

    def records(self, channels: Collection[int]) -> Iterator[Record]:
        # Each message is fetched apart, so that the sort never holds clouds and a bad page costs only its own rows.
        wanted = ",".join(map(str, channels))
        listing = f"SELECT timestamp, id, topic_id FROM messages NOT INDEXED WHERE topic_id IN ({wanted}) ORDER BY 1, 2"
        for time, row, channel in self._database.execute(listing):
            try:
                found = self._database.execute("SELECT data FROM messages WHERE id = ?", (row,)).fetchone()
            except sqlite3.DatabaseError as error:
                self.report(f"is damaged ({error})")
                continue
            if found and isinstance(found[0], bytes):
                yield time, channel, found[0]

    def close(self) -> None:
        self._database.close()


def _open_database(path: Path, report: Callable[[str], None], scratch: Callable[[], Path]) -> Storage:
    log = Path(f"{path}-wal")
    try:
        if log.is_file() and log.stat().st_size:
            # The newest messages are still in the write-ahead log, which SQLite can only read by writing.
            report("was not closed by its recorder; it was recovered with its -wal file")
            copy = shutil.copyfile(path, scratch())
            shutil.copyfile(log, f"{copy}-wal")
            return SqliteFile(copy, report, is_copy=True)
        if fault := page_fault(path):
            raise Damage(fault)
        return SqliteFile(path, report)
    except Damage as damage:
        report(str(damage))
        return SalvagedDatabase(path, report)

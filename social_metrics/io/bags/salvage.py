"""Salvages MCAP files and ROS 1 bags, whose libraries need the index and give up at the first damage.

Both formats are a sequence of records, some of which are chunks of further records. See https://mcap.dev/spec and
https://wiki.ros.org/Bags/Format/2.0.
"""

import abc
import heapq
import io
import itertools
import mmap
import re
import struct
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from mcap import records as mcap
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode

from social_metrics.io.bags.storage import (
    MAX_BLOCK_BYTES,
    Channel,
    Damage,
    Qos,
    Record,
    Storage,
    decompress,
    parse_qos,
)

Data = bytes | mmap.mmap
_UNREADABLE = (struct.error, McapError, KeyError, UnicodeDecodeError, OverflowError)


class _Block(NamedTuple):
    """A record at the top level that holds messages."""

    start: int  # the earliest bag time in it
    offset: int
    channels: tuple[int, ...]  # of each message


class Salvage(Storage):
    """Walks from record to record. After damage it goes on at the next thing that begins like a chunk."""

    MAGIC: bytes
    TRUNCATED: str
    CHUNK_START: re.Pattern[bytes]

    def __init__(self, path: Path, report: Callable[[str], None]) -> None:
        super().__init__(path, report)
        with path.open("rb") as file:
            self._data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._blocks: list[_Block] = []
        offset = len(self.MAGIC)
        while offset < len(self._data):
            found, following = self._read(offset)
            if found:
                times, channels, _ = zip(*found, strict=True)
                self._blocks.append(_Block(min(times), offset, channels))
                self.start, self.end = min(self.start, *times), max(self.end, *times)
            offset = following
        # Only now, since the index at the end may describe a channel whose first description was lost.
        counts = Counter(channel for block in self._blocks for channel in block.channels)
        for number, channel in self.channels.items():
            channel.count = counts[number]

    def records(self, channels: Collection[int]) -> Iterator[Record]:
        # Chunks may overlap in time, so a message waits until no later chunk can precede it.
        waiting: list[tuple[int, int, Record]] = []
        arrival = itertools.count()
        for block in sorted(block for block in self._blocks if any(each in channels for each in block.channels)):
            while waiting and waiting[0][0] <= block.start:
                yield heapq.heappop(waiting)[2]
            for record in self._read(block.offset)[0]:
                if record[1] in channels:
                    heapq.heappush(waiting, (record[0], next(arrival), record))
        yield from (record for *_, record in sorted(waiting))

    def close(self) -> None:
        self._data.close()

    @abc.abstractmethod
    def _take(self, data: Data, offset: int, found: list[Record]) -> int:
        """Add the messages in the record at `offset` to `found`, note a channel, and return where the record ends."""

    def _take_chunk(self, content: bytes, found: list[Record]) -> None:
        offset = 0
        while offset < len(content):
            offset = self._take(content, offset, found)

    def _body(self, data: Data, start: int, end: int, is_chunk: bool) -> bytes:
        """Of the records that are cut short only a chunk is of use."""
        if end > len(data) and not is_chunk:
            raise Damage(self.TRUNCATED)
        return data[start : min(end, start + MAX_BLOCK_BYTES)]

    def _read(self, offset: int) -> tuple[list[Record], int]:
        """The messages that a top-level record holds before any damage, and where to go on."""
        found: list[Record] = []
        try:
            if (end := self._take(self._data, offset, found)) <= len(self._data):
                return found, end
            self.report(self.TRUNCATED)
        except Damage as damage:
            self.report(str(damage))
        except _UNREADABLE:
            self.report("is damaged: a record cannot be read")
        following = self.CHUNK_START.search(self._data, offset + 1)
        return found, following.start() if following else len(self._data)


class McapSalvage(Salvage):
    MAGIC = b"\x89MCAP0\r\n"
    TRUNCATED = "is truncated: it ends without its closing record, as when a recorder is killed or a copy is cut short"
    # The opcode, the length, two times, the unpacked size, the checksum and the compression.
    CHUNK_START = re.compile(rb"\x06.{4}\0{4}.{20}\0{4}.{4}(\0{4}|\x03\0{3}lz4|\x04\0{3}zstd).{4}\0{4}", re.DOTALL)

    def __init__(self, path: Path, report: Callable[[str], None]) -> None:
        self._schemas: dict[int, mcap.Schema] = {}
        super().__init__(path, report)

    def _take(self, data: Data, offset: int, found: list[Record]) -> int:
        start = offset + 9
        kind, length = struct.unpack("<BQ", self._body(data, offset, start, False))
        if not kind:  # a power cut can leave zeros where the data was to go
            raise Damage("is damaged: it holds zeros in place of a record")
        stream = ReadDataStream(io.BytesIO(self._body(data, start, start + length, kind == Opcode.CHUNK)))
        if kind == Opcode.MESSAGE:
            message = mcap.Message.read(stream, length)
            found.append((message.log_time, message.channel_id, message.data))
        elif kind == Opcode.SCHEMA:
            schema = mcap.Schema.read(stream)
            self._schemas[schema.id] = schema
        elif kind == Opcode.CHANNEL:
            channel = mcap.Channel.read(stream)
            self.channels.setdefault(channel.id, mcap_channel(channel, self._schemas.get(channel.schema_id)))
        elif kind == Opcode.CHUNK and data is self._data:
            chunk = mcap.Chunk.read(stream)
            content = decompress(chunk.compression, chunk.data)
            is_sound = len(content) == chunk.uncompressed_size and chunk.uncompressed_crc in (0, zlib.crc32(content))
            if start + length <= len(data) and not (is_sound and stream.count == length):
                raise Damage("is damaged: a chunk fails its checksum")
            self._take_chunk(content, found)
        return start + length + len(self.MAGIC) * (kind == Opcode.FOOTER)


def mcap_channel(channel: mcap.Channel, schema: mcap.Schema | None) -> Channel:
    layout = schema.data.decode(errors="replace") if schema and schema.encoding in ("ros2msg", "ros1msg") else ""
    qos = parse_qos(channel.metadata.get("offered_qos_profiles", ""))
    return Channel(channel.topic, schema.name if schema else "", channel.message_encoding, layout, qos)


class Ros1Salvage(Salvage):
    MAGIC = b"#ROSBAG V2.0\n"
    TRUNCATED = "is truncated or damaged: its index cannot be read, as when a recorder is killed or a copy is cut short"
    # The length of the header, and its first field.
    CHUNK_START = re.compile(rb"[\x28\x29]\0{3}(\x04\0{3}op=\x05|[\x0f\x10]\0{3}compression=)")
    _MESSAGE, _CHUNK, _CONNECTION = b"\x02", b"\x05", b"\x07"

    def _take(self, data: Data, offset: int, found: list[Record]) -> int:
        start, end = self._sized(data, offset)
        header = self._fields(self._body(data, start, end, False))
        start, end = self._sized(data, end)
        kind = header[b"op"]
        body = self._body(data, start, end, kind == self._CHUNK)
        if header.get(b"encryptor"):
            raise Damage("is encrypted; run 'rosbag decrypt' on it")
        if kind == self._MESSAGE:
            seconds, nanoseconds = struct.unpack("<II", header[b"time"])
            found.append((seconds * 1_000_000_000 + nanoseconds, int.from_bytes(header[b"conn"], "little"), body))
        elif kind == self._CONNECTION:
            details = self._fields(body)
            layout, latched = details[b"message_definition"].decode(errors="replace"), details.get(b"latching") == b"1"
            channel = Channel(
                header[b"topic"].decode(), details[b"type"].decode(), "ros1", layout, (Qos(True, latched),)
            )
            self.channels.setdefault(int.from_bytes(header[b"conn"], "little"), channel)
        elif kind == self._CHUNK and data is self._data:
            # The chunk that was being written has no length yet, and its messages follow it loose.
            self._take_chunk(decompress(header[b"compression"].decode(), body), found)
        return end

    def _sized(self, data: Data, offset: int) -> tuple[int, int]:
        """The start and the end of what follows a length."""
        (length,) = struct.unpack("<I", self._body(data, offset, offset + 4, False))
        return offset + 4, offset + 4 + length

    def _fields(self, header: bytes) -> dict[bytes, bytes]:
        fields, end = {}, 0
        while end < len(header):
            start, end = self._sized(header, end)
            name, _, value = header[start:end].partition(b"=")
            fields[name] = value
        return fields

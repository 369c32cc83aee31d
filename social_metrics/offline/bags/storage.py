"""What the three file formats have in common."""

import abc
import heapq
import itertools
import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

Payload = bytes | memoryview
Record = tuple[int, int, Payload]  # bag time in nanoseconds, channel, data

# Far above any real chunk or message. It keeps a damaged length field from exhausting the memory.
MAX_BLOCK_BYTES = 1 << 30


class Damage(Exception):
    """A part of a file cannot be read. The text says how, in words that follow the file's name."""


@dataclass(frozen=True)
class Qos:
    """What one publisher offered when it was recorded."""

    reliable: bool | None  # None where the recording does not say
    latched: bool


def parse_qos(profiles: str) -> tuple[Qos, ...]:
    """From rosbag2's YAML, which holds numbers up to Iron and names from Jazzy on."""
    reliable = {"1": True, "reliable": True, "2": False, "best_effort": False}
    policies = [re.findall(rf"\b{policy}: *(\w+)", profiles) for policy in ("reliability", "durability")]
    return tuple(
        Qos(reliable.get(reliability), durability in ("1", "transient_local"))
        for reliability, durability in zip(*policies, strict=False)
    )


@dataclass
class Channel:
    """One topic in one file."""

    topic: str
    type: str
    encoding: str  # "cdr" or "ros1"
    layout: str = ""  # the .msg text with its dependencies, where the file holds it
    qos: tuple[Qos, ...] = ()
    count: int = 0


class Storage(abc.ABC):
    """One file of a bag. Opening it finds the channels and the span of time."""

    def __init__(self, path: Path, report: Callable[[str], None]) -> None:
        self.path = path
        self.report = report
        self.channels: dict[int, Channel] = {}
        self.start: float = math.inf  # nanoseconds
        self.end: float = -math.inf

    @abc.abstractmethod
    def records(self, channels: Collection[int]) -> Iterator[Record]:
        """The messages on these channels in the order of bag time."""

    @abc.abstractmethod
    def close(self) -> None:
        """Let go of the file."""

    def _count(self, time: int, channel: int) -> None:
        if channel in self.channels:
            self.channels[channel].count += 1
            self.start, self.end = min(self.start, time), max(self.end, time)


@dataclass
class Chunk:
    """A stretch of a file that is read at once."""

    offset: int
    length: int
    start: int  # the earliest bag time in it
    channels: set[int] = field(default_factory=set)  # empty if unknown


class ChunkedStorage(Storage):
    """A format whose messages come in chunks, which may overlap in time."""

    def __init__(self, path: Path, report: Callable[[str], None]) -> None:
        super().__init__(path, report)
        self._size = path.stat().st_size
        self._file = path.open("rb")
        self._chunks: list[Chunk] = []
        try:
            self._open()
        except BaseException:
            self.close()
            raise

    @abc.abstractmethod
    def _open(self) -> None:
        """Fill in the channels, the span of time and the chunks."""

    @abc.abstractmethod
    def _unpack(self, block: memoryview) -> Iterable[Record]:
        """The messages in a chunk. Raises Damage."""

    def records(self, channels: Collection[int]) -> Iterator[Record]:
        waiting: list[tuple[int, int, Record]] = []
        arrival = itertools.count()
        for chunk in sorted(self._chunks, key=lambda chunk: chunk.start):
            if chunk.channels and chunk.channels.isdisjoint(channels):
                continue
            while waiting and waiting[0][0] <= chunk.start:
                yield heapq.heappop(waiting)[2]
            for record in self._salvage(chunk):
                if record[1] in channels:
                    heapq.heappush(waiting, (record[0], next(arrival), record))
        while waiting:
            yield heapq.heappop(waiting)[2]

    def close(self) -> None:
        self._file.close()

    def _read(self, offset: int, length: int) -> memoryview:
        """The bytes there, or fewer at the end of the file."""
        if not 0 <= offset <= self._size:
            return memoryview(b"")
        self._file.seek(offset)
        return memoryview(self._file.read(min(length, self._size - offset, MAX_BLOCK_BYTES)))

    def _salvage(self, chunk: Chunk) -> Iterator[Record]:
        try:
            yield from self._unpack(self._read(chunk.offset, chunk.length))
        except Damage as damage:
            self.report(str(damage))

    def _survey(self, offset: int, length: int) -> None:
        """Take in a chunk that no index describes."""
        chunk = Chunk(offset, length, 0)
        times = []
        for time, channel, _ in self._salvage(chunk):
            self._count(time, channel)
            chunk.channels.add(channel)
            times.append(time)
        if times:
            chunk.start = min(times)
            self._chunks.append(chunk)

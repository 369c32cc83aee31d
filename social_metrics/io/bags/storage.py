"""What the three file formats have in common."""

import abc
import bz2
import itertools
import math
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

import lz4.frame
import zstandard

Record = tuple[int, int, bytes]  # bag time in nanoseconds, channel, data

# Far above any real chunk or message. It keeps a damaged length field from exhausting the memory.
MAX_BLOCK_BYTES = 1 << 30
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_STEP_BYTES = 1 << 22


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


def decompress(method: str, data: bytes) -> bytes:
    """One chunk or message. Of data that were cut short it gives the beginning."""
    try:
        if method == "zstd":
            reader = zstandard.ZstdDecompressor().stream_reader(data)
            steps = iter(lambda: reader.read(_STEP_BYTES), b"")
            return b"".join(itertools.islice(steps, MAX_BLOCK_BYTES // _STEP_BYTES))
        if method == "lz4":
            return lz4.frame.LZ4FrameDecompressor().decompress(data, MAX_BLOCK_BYTES)
        if method == "bz2":
            return bz2.BZ2Decompressor().decompress(data, MAX_BLOCK_BYTES)
    except (zstandard.ZstdError, RuntimeError, OSError) as error:
        raise Damage(f"is damaged: some {method} data cannot be unpacked") from error
    if method not in ("", "none"):
        raise Damage(f"is damaged, or packed in an unknown way ({method[:20]!r})")
    return data

"""MCAP files (https://mcap.dev/spec): by their index, or record by record where they have none.

The `mcap` package gives up at the first damage, and makes an object of every message, wanted or not.
"""

import struct
import zlib
from collections.abc import Iterator

from social_metrics.offline.bags.compression import decompress
from social_metrics.offline.bags.storage import Channel, Chunk, ChunkedStorage, Damage, Record, parse_qos

MAGIC = b"\x89MCAP0\r\n"

_FOOTER, _SCHEMA, _CHANNEL, _MESSAGE, _CHUNK, _CHUNK_INDEX, _STATISTICS = 2, 3, 4, 5, 6, 8, 11
_RECORD_HEAD = struct.Struct("<BQ")  # kind, length
_MESSAGE_HEAD = struct.Struct("<H4xQ8x")  # channel, log time
_CHUNK_HEAD = struct.Struct("<16xQI")  # unpacked size, checksum
_CHUNK_INDEX_HEAD = struct.Struct("<Q8xQQ")  # start time, offset, length
_STATISTICS_HEAD = struct.Struct("<Q18xQQ")  # messages, start time, end time
_ENDING = struct.Struct("<B8xQ8xI8s")  # kind, where the summary starts, its checksum, magic
_PER_CHANNEL = struct.Struct("<HQ")
_CHECKSUM_AND_MAGIC_BYTES = 12
_LOOSE_RUN_BYTES = 1 << 20
_UNREADABLE = (struct.error, UnicodeDecodeError)


class McapFile(ChunkedStorage):
    def _open(self) -> None:
        self._schemas: dict[int, tuple[str, str]] = {}
        try:
            indexed = self._read_summary()
        except (Damage, *_UNREADABLE):
            self.report("is damaged: its index cannot be read")
            indexed = False
        if not indexed:
            self.channels, self._chunks = {}, []
            self._scan()

    def _read_summary(self) -> bool:
        """Whether the file's own index says all that is needed."""
        ending = self._read(self._size - _ENDING.size, _ENDING.size)
        if ending[-len(MAGIC) :] != MAGIC:
            return False
        kind, offset, checksum, _ = _ENDING.unpack(ending)
        if kind != _FOOTER or not offset:
            return False
        summary = self._read(offset, self._size)
        if checksum and zlib.crc32(summary[:-_CHECKSUM_AND_MAGIC_BYTES]) != checksum:
            raise Damage
        statistics = None
        for kind, body in _split(summary[: -len(MAGIC)]):
            if kind == _CHUNK_INDEX:
                start, offset, length = _CHUNK_INDEX_HEAD.unpack_from(body)
                self._chunks.append(Chunk(offset, length, start, set(_per_channel(body, _CHUNK_INDEX_HEAD.size))))
            elif kind == _STATISTICS:
                statistics = body
            else:
                self._define(kind, body)
        return statistics is not None and bool(self._chunks) and self._take_counts(statistics)

    def _take_counts(self, statistics: memoryview) -> bool:
        total, start, end = _STATISTICS_HEAD.unpack_from(statistics)
        counts = _per_channel(statistics, _STATISTICS_HEAD.size)
        for number, channel in self.channels.items():
            channel.count = counts.get(number, 0)
        if not total or sum(channel.count for channel in self.channels.values() if channel.type) != total:
            return False
        self.start, self.end = start, end
        return True

    def _scan(self) -> None:
        run_start = offset = len(MAGIC)
        kind = None
        while kind != _FOOTER and len(head := self._read(offset, _RECORD_HEAD.size)) == _RECORD_HEAD.size:
            kind, length = _RECORD_HEAD.unpack(head)
            if not kind:  # a power cut can leave zeros where the data was to go
                break
            offset += _RECORD_HEAD.size + length
            if kind == _CHUNK or offset - run_start > _LOOSE_RUN_BYTES:
                self._survey(run_start, offset - run_start)
                run_start = offset
        self._survey(run_start, offset - run_start)
        if kind != _FOOTER:
            self.report(_TRUNCATED)

    def _unpack(self, block: memoryview, in_chunk: bool = False) -> Iterator[Record]:
        try:
            for kind, body in _split(block):
                if kind == _MESSAGE:
                    channel, time = _MESSAGE_HEAD.unpack_from(body)
                    yield time, channel, body[_MESSAGE_HEAD.size :]
                elif kind == _CHUNK and not in_chunk:
                    yield from self._unpack(_chunk_content(body), in_chunk=True)
                else:
                    self._define(kind, body)
        except _UNREADABLE as error:
            raise Damage("is damaged: a record cannot be read") from error

    def _define(self, kind: int, body: memoryview) -> None:
        if kind == _SCHEMA:
            (number,) = struct.unpack_from("<H", body)
            name, encoding, layout = _texts(body, 2, 3)
            self._schemas[number] = (name, layout if encoding in ("ros2msg", "ros1msg") else "")
        elif kind == _CHANNEL:
            number, schema = struct.unpack_from("<HH", body)
            topic, encoding, metadata = _texts(body, 4, 3)
            type_name, layout = self._schemas.get(schema, ("", ""))
            self.channels.setdefault(number, Channel(topic, type_name, encoding, layout, parse_qos(metadata)))


_TRUNCATED = "is truncated: it ends without its closing record, as when a recorder is killed or a copy is cut short"


def _split(block: memoryview) -> Iterator[tuple[int, memoryview]]:
    """The kind and body of each record. Of those that are cut short only a chunk is given, for what it still holds."""
    offset = 0
    while offset < len(block):
        if offset + _RECORD_HEAD.size > len(block):
            raise Damage(_TRUNCATED)
        kind, length = _RECORD_HEAD.unpack_from(block, offset)
        if not kind:
            raise Damage("is damaged: it holds zeros in place of a record")
        start = offset + _RECORD_HEAD.size
        offset = start + length
        if offset <= len(block) or kind == _CHUNK:
            yield kind, block[start:offset]
    if offset > len(block):
        raise Damage(_TRUNCATED)


def _chunk_content(body: memoryview) -> memoryview:
    size, checksum = _CHUNK_HEAD.unpack_from(body)
    method, offset = _sized(body, _CHUNK_HEAD.size)
    (length,) = struct.unpack_from("<Q", body, offset)
    packed = body[offset + 8 :][:length]
    content = decompress(str(method, "utf-8"), packed)
    if len(packed) == length and (len(content) != size or (checksum and zlib.crc32(content) != checksum)):
        raise Damage("is damaged: a chunk fails its checksum")
    return memoryview(content)


def _sized(body: memoryview, offset: int) -> tuple[memoryview, int]:
    """A field that starts with its length, and where the next one starts."""
    end = offset + 4 + struct.unpack_from("<I", body, offset)[0]
    return body[offset + 4 : end], end


def _texts(body: memoryview, offset: int, count: int) -> Iterator[str]:
    for _ in range(count):
        text, offset = _sized(body, offset)
        yield str(text, "utf-8", "replace")


def _per_channel(body: memoryview, offset: int) -> dict[int, int]:
    return dict(_PER_CHANNEL.iter_unpack(_sized(body, offset)[0]))

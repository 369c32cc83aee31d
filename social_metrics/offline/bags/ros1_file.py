"""ROS 1 bags (format 2.0): by their index, or chunk by chunk where a crash left none."""

import struct
from collections.abc import Iterator

from social_metrics.offline.bags.compression import decompress
from social_metrics.offline.bags.storage import Channel, Chunk, ChunkedStorage, Damage, Qos, Record

MAGIC = b"#ROSBAG V2.0\n"

_MESSAGE, _CHUNK, _CHUNK_INFO, _CONNECTION = b"\x02", b"\x05", b"\x06", b"\x07"
_TRUNCATED = "is truncated: it ends without its index, as when a recorder is killed or a copy is cut short"
_UNREADABLE = (struct.error, KeyError, UnicodeDecodeError)

Header = dict[bytes, bytes]


class Ros1File(ChunkedStorage):
    def _open(self) -> None:
        try:
            header, first_chunk = self._peek(len(MAGIC))
        except _UNREADABLE as error:
            raise Damage("is truncated or damaged: its header cannot be read") from error
        if header.get(b"encryptor"):
            raise Damage("is encrypted; run 'rosbag decrypt' on it")
        try:
            self._read_index(header)
        except (Damage, *_UNREADABLE):
            self.report(_TRUNCATED)
            self.channels, self._chunks = {}, []
            self._scan(first_chunk)

    def _read_index(self, bag_header: Header) -> None:
        offset = _number(bag_header[b"index_pos"])
        if not 0 < offset <= self._size:
            raise Damage
        for header, body in _split(self._read(offset, self._size)):
            if header[b"op"] == _CONNECTION:
                self._connect(header, body)
            elif header[b"op"] == _CHUNK_INFO:
                counts = dict(struct.iter_unpack("<II", body))
                for connection, count in counts.items():
                    self.channels[connection].count += count
                offset, start = _number(header[b"chunk_pos"]), _time(header[b"start_time"])
                self._chunks.append(Chunk(offset, self._peek(offset)[1] - offset, start, set(counts)))
                if counts:
                    self.start, self.end = min(self.start, start), max(self.end, _time(header[b"end_time"]))
        if len(self._chunks) != _number(bag_header[b"chunk_count"]):
            raise Damage

    def _scan(self, offset: int) -> None:
        while offset < self._size:
            try:
                header, end = self._peek(offset)
                # The chunk that was being written has no length yet, and its messages follow it loose.
                if header[b"op"] in (_CHUNK, _MESSAGE, _CONNECTION):
                    self._survey(offset, end - offset)
            except _UNREADABLE:
                return
            offset = end

    def _peek(self, offset: int) -> tuple[Header, int]:
        """The header of the record at `offset`, and where the record ends."""
        (header_length,) = struct.unpack("<I", self._read(offset, 4))
        (body_length,) = struct.unpack("<I", self._read(offset + 4 + header_length, 4))
        return _header(self._read(offset + 4, header_length)), offset + 8 + header_length + body_length

    def _unpack(self, block: memoryview, in_chunk: bool = False) -> Iterator[Record]:
        try:
            for header, body in _split(block):
                kind = header[b"op"]
                if kind == _MESSAGE:
                    yield _time(header[b"time"]), _number(header[b"conn"]), body
                elif kind == _CONNECTION:
                    self._connect(header, body)
                elif kind == _CHUNK and not in_chunk:
                    content = decompress(header[b"compression"].decode(), body)
                    yield from self._unpack(memoryview(content), in_chunk=True)
        except _UNREADABLE as error:
            raise Damage("is damaged: a record cannot be read") from error

    def _connect(self, header: Header, body: memoryview) -> None:
        details = _header(body)
        channel = Channel(
            header[b"topic"].decode(),
            details[b"type"].decode(),
            "ros1",
            details[b"message_definition"].decode(errors="replace"),
            (Qos(reliable=True, latched=details.get(b"latching") == b"1"),),
        )
        self.channels.setdefault(_number(header[b"conn"]), channel)


def _split(block: memoryview) -> Iterator[tuple[Header, memoryview]]:
    """The header and body of each record. Of those that are cut short only a chunk is given."""
    offset = 0
    while offset < len(block):
        header_end = offset + 4 + _number(block[offset : offset + 4])
        if header_end + 4 > len(block):
            raise Damage(_TRUNCATED)
        header = _header(block[offset + 4 : header_end])
        offset = header_end + 4 + _number(block[header_end : header_end + 4])
        if offset <= len(block) or header[b"op"] == _CHUNK:
            yield header, block[header_end + 4 : offset]
    if offset > len(block):
        raise Damage(_TRUNCATED)


def _header(block: memoryview) -> Header:
    fields, offset = {}, 0
    while offset < len(block):
        end = offset + 4 + struct.unpack_from("<I", block, offset)[0]
        name, _, value = bytes(block[offset + 4 : end]).partition(b"=")
        fields[name], offset = value, end
    return fields


def _number(field: bytes | memoryview) -> int:
    return int.from_bytes(field, "little")


def _time(field: bytes) -> int:
    seconds, nanoseconds = struct.unpack("<II", field)
    return seconds * 1_000_000_000 + nanoseconds

"""Salvages a damaged SQLite file page by page (https://sqlite.org/fileformat.html).

SQLite reaches rows through a tree, whose upper pages often lie in the lost part. The leaves are whole without it.
"""

import struct
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from social_metrics.io.bags.storage import MAX_BLOCK_BYTES, Channel, Damage, Record, Storage, parse_qos

_FILE_HEAD = struct.Struct(">16xH2xB7xI")  # page size, unused bytes of each page, page count
_PAGE_SIZES = {1 << power: 1 << power for power in range(9, 16)} | {1: 1 << 16}
_TABLE_LEAF = 0x0D
_LEAF_HEAD_BYTES = 8
# The bytes and the value of a column, by its serial type. From 12 on, even types are blobs and odd ones text.
_INTEGER_BYTES = {0: 0, 1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8, 8: 0, 9: 0}
_ONE, _FIRST_BLOB = 9, 12

Value = int | str | bytes


class _Cell(NamedTuple):
    """Where a row is: what fits lies in its leaf, and the rest in a chain of pages."""

    offset: int
    in_leaf: int
    size: int


def page_fault(path: Path) -> str | None:
    """Whether the file's size differs from what its header says. SQLite reads a short last page as zeros."""
    with path.open("rb") as file:
        head = file.read(_FILE_HEAD.size).ljust(_FILE_HEAD.size, b"\0")
    page_size, _, pages = _FILE_HEAD.unpack(head)
    size, expected = path.stat().st_size, _PAGE_SIZES.get(page_size, 0) * pages
    if size < expected or size < min(_PAGE_SIZES.values()):
        return f"is truncated: it has {size} bytes" + (f" of {expected}" if expected else "")
    return "is damaged: its header does not match its size" if size > expected else None


class SalvagedDatabase(Storage):
    def __init__(self, path: Path, report: Callable[[str], None]) -> None:
        super().__init__(path, report)
        with path.open("rb") as file:
            page_size, unused, _ = _FILE_HEAD.unpack(file.read(_FILE_HEAD.size).ljust(_FILE_HEAD.size, b"\0"))
        if page_size not in _PAGE_SIZES:
            raise Damage("is damaged at its start")
        self._page_size = _PAGE_SIZES[page_size]
        self._usable = self._page_size - unused
        self._file = path.open("rb")
        self._messages: dict[int, tuple[int, int, _Cell]] = {}
        self._layouts: dict[str, str] = {}
        for row, cell in self._cells():
            try:
                self._take(row, cell)
            except (Damage, IndexError, KeyError):
                continue
        for channel in self.channels.values():
            channel.layout = self._layouts.get(channel.type, "")
        for time, number, _ in self._messages.values():
            if number in self.channels:
                self.channels[number].count += 1
                self.start, self.end = min(self.start, time), max(self.end, time)

    def records(self, channels: Collection[int]) -> Iterator[Record]:
        for _, (time, channel, cell) in sorted(self._messages.items(), key=lambda item: (item[1][0], item[0])):
            if channel in channels:
                try:
                    data = _columns(self._content(cell))[-1]
                except Damage:
                    continue
                if isinstance(data, bytes):
                    yield time, channel, data

    def close(self) -> None:
        self._file.close()

    def _take(self, row: int, cell: _Cell) -> None:
        """rosbag2's tables are told apart by what their rows hold. The first column of each is the row's number."""
        match _columns(self._read(cell.offset, cell.in_leaf)):
            case [_, int(channel), int(time), bytes()]:
                self._messages[row] = (time, channel, cell)
                return
        match _columns(self._content(cell)):
            case [_, str(topic), str(type_name), "cdr", *rest]:
                self.channels[row] = Channel(topic, type_name, "cdr", qos=parse_qos(str(rest[0]) if rest else ""))
            case [_, str(type_name), "ros2msg", str(layout), *_]:
                self._layouts[type_name] = layout

    def _cells(self) -> Iterator[tuple[int, _Cell]]:
        # The first page holds only the schema.
        for start in range(self._page_size, self.path.stat().st_size, self._page_size):
            page = self._read(start, self._page_size)
            if page[0] != _TABLE_LEAF:
                continue
            try:
                (count,) = struct.unpack_from(">H", page, 3)
                for offset in struct.unpack_from(f">{count}H", page, _LEAF_HEAD_BYTES):
                    size, offset = _varint(page, offset)
                    row, offset = _varint(page, offset)
                    yield row, _Cell(start + offset, self._in_leaf(size), size)
            except (struct.error, IndexError):
                continue

    def _in_leaf(self, size: int) -> int:
        """How much of a row its leaf holds, by the format's rule."""
        most, least = self._usable - 35, (self._usable - 12) * 32 // 255 - 23
        filling = least + (size - least) % (self._usable - 4)
        return size if size <= most else filling if filling <= most else least

    def _content(self, cell: _Cell) -> bytes:
        block = self._read(cell.offset, cell.in_leaf + 4)
        content, link = bytearray(block[: cell.in_leaf]), block[cell.in_leaf :]
        seen = {0}
        while len(content) < cell.size <= MAX_BLOCK_BYTES and (page := int.from_bytes(link, "big")) not in seen:
            seen.add(page)
            block = self._read((page - 1) * self._page_size, self._usable)
            link = block[:4]
            content += block[4:]
        if len(content) < cell.size:
            raise Damage
        return bytes(content[: cell.size])

    def _read(self, offset: int, length: int) -> bytes:
        self._file.seek(offset)
        return self._file.read(length)


def _varint(data: bytes, offset: int) -> tuple[int, int]:
    """The number, and where the next field starts. The ninth byte that the format allows is never needed here."""
    value = 0
    for index in range(offset, offset + 8):
        value = value << 7 | data[index] & 0x7F
        if data[index] < 0x80:
            return value, index + 1
    raise IndexError


def _columns(row: bytes) -> list[Value]:
    """The values of a row, or of its beginning."""
    start, offset = _varint(row, 0)
    values: list[Value] = []
    header_end = start
    while offset < header_end:
        kind, offset = _varint(row, offset)
        length = _INTEGER_BYTES[kind] if kind < _FIRST_BLOB else (kind - _FIRST_BLOB) // 2
        data, start = row[start : start + length], start + length
        if kind < _FIRST_BLOB:
            values.append(int.from_bytes(data, "big", signed=True) + (kind == _ONE))
        else:
            values.append(data.decode(errors="replace") if kind % 2 else data)
    return values

"""Reading serialised messages directly, for the frequent ones of which a message object costs more than their use."""

import struct
from typing import Any

from social_metrics.core.errors import MalformedMessage

Serialised = bytes | bytearray | memoryview

_PREAMBLE = 4  # bytes that name the encoding; alignment counts from their end


class CdrReader:
    """Reads one field after another. `what` names the message in errors."""

    def __init__(self, data: Serialised, what: str) -> None:
        self._data, self._what, self._at = memoryview(data)[_PREAMBLE:], what, 0
        if data[:2] not in (b"\0\0", b"\0\1"):
            raise MalformedMessage(f"{what} is not CDR")
        self.is_little_endian = bool(data[1])

    @property
    def left(self) -> int:
        return len(self._data) - self._at

    def take(self, size: int, alignment: int) -> memoryview:
        self._at += -self._at % alignment + size
        if self._at > len(self._data):
            raise MalformedMessage(f"{self._what} is cut short")
        return self._data[self._at - size : self._at]

    def numbers(self, codes: str, alignment: int) -> tuple[Any, ...]:
        """As `struct` spells them."""
        layout = ("<" if self.is_little_endian else ">") + codes
        return struct.unpack(layout, self.take(struct.calcsize(layout), alignment))

    def text(self) -> str:
        (size,) = self.numbers("I", 4)
        try:
            return str(self.take(size, 1)[:-1], "utf-8")
        except UnicodeDecodeError as error:
            raise MalformedMessage(f"a name in {self._what} is not text") from error

    def header(self) -> tuple[float, str]:
        """The stamp in seconds, and the frame."""
        whole, nanoseconds = self.numbers("iI", 4)
        return whole + nanoseconds / 1e9, self.text()

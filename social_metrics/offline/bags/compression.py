"""Unpacking, which gives what it can of data that was cut short."""

import bz2
import shutil
from pathlib import Path

from social_metrics.offline.bags.storage import MAX_BLOCK_BYTES, Damage, Payload

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_STEP_BYTES = 1 << 22


def decompress(method: str, data: Payload) -> Payload:
    """One chunk or message. The libraries are imported late, since most bags need none of them."""
    if method in ("", "none"):
        return data
    try:
        if method == "zstd":
            return _unzstd(data)
        if method == "lz4":
            import lz4.frame

            return lz4.frame.LZ4FrameDecompressor().decompress(data, MAX_BLOCK_BYTES)
        if method == "bz2":
            return bz2.BZ2Decompressor().decompress(data, MAX_BLOCK_BYTES)
    except (RuntimeError, OSError) as error:
        raise Damage(f"is damaged: some {method} data cannot be unpacked") from error
    raise Damage(f"is damaged, or packed in an unknown way ({method[:20]!r})")


def _unzstd(data: Payload) -> bytes:
    import zstandard

    reader = zstandard.ZstdDecompressor().stream_reader(data)
    parts: list[bytes] = []
    try:
        while len(parts) * _STEP_BYTES < MAX_BLOCK_BYTES and (part := reader.read(_STEP_BYTES)):
            parts.append(part)
    except zstandard.ZstdError as error:
        raise Damage("is damaged: some zstd data cannot be unpacked") from error
    return b"".join(parts)


def decompress_file(source: Path, target: Path) -> None:
    """Unpack a .zstd file. What precedes any damage is left in `target`."""
    import zstandard

    with source.open("rb") as packed, target.open("wb") as unpacked:
        try:
            shutil.copyfileobj(zstandard.ZstdDecompressor().stream_reader(packed), unpacked)
        except zstandard.ZstdError as error:
            raise Damage("is damaged: its zstd data cannot be unpacked to the end") from error

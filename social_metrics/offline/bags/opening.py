"""Opens one file of a bag, whatever its name."""

import shutil
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

from social_metrics.offline.bags import mcap_file, ros1_file, sqlite_file, sqlite_pages
from social_metrics.offline.bags.compression import ZSTD_MAGIC, decompress_file
from social_metrics.offline.bags.storage import Damage, Storage

_LONGEST_MAGIC = 16


def open_storage(path: Path, report: Callable[[str], None], cleanup: ExitStack) -> Storage:
    """Open a file by its content. It stays open, and any working copy in a temporary folder, until `cleanup` closes."""
    return cleanup.enter_context(closing(_storage(path, report, cleanup)))


def _storage(path: Path, report: Callable[[str], None], cleanup: ExitStack) -> Storage:
    def scratch() -> Path:
        return Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="social-metrics-"))) / "copy"

    if _magic(path).startswith(ZSTD_MAGIC):
        packed, path = path, scratch()
        try:
            decompress_file(packed, path)
        except Damage as damage:
            report(str(damage))
    magic = _magic(path)
    if magic.startswith(mcap_file.MAGIC):
        return mcap_file.McapFile(path, report)
    if magic.startswith(ros1_file.MAGIC):
        return ros1_file.Ros1File(path, report)
    if magic.startswith(sqlite_file.MAGIC):
        return _open_database(path, report, scratch)
    if len(magic) < _LONGEST_MAGIC:
        raise Damage("is empty or truncated: nothing was recorded in it")
    raise Damage("is no bag, or is damaged at its start: it begins like neither MCAP, SQLite nor a ROS 1 bag")


def _open_database(path: Path, report: Callable[[str], None], scratch: Callable[[], Path]) -> Storage:
    log = Path(f"{path}-wal")
    try:
        if log.is_file() and log.stat().st_size:
            # The newest messages are still in the write-ahead log, which SQLite can only read by writing.
            report("was not closed by its recorder; it was recovered with its -wal file")
            copy = shutil.copyfile(path, scratch())
            shutil.copyfile(log, f"{copy}-wal")
            return sqlite_file.SqliteFile(copy, report, is_copy=True)
        if fault := sqlite_pages.page_fault(path):
            raise Damage(fault)
        return sqlite_file.SqliteFile(path, report)
    except Damage as damage:
        report(str(damage))
        return sqlite_pages.SalvagedDatabase(path, report)


def _magic(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_LONGEST_MAGIC)

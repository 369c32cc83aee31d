"""Which files make up a bag, what its metadata promises, and how each file is opened."""

import re
import shutil
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from social_metrics.core.errors import SocialMetricsError
from social_metrics.core.files import read_yaml
from social_metrics.offline.bags import mcap_file, ros1_file, sqlite_file, sqlite_pages
from social_metrics.offline.bags.compression import ZSTD_MAGIC, decompress_file
from social_metrics.offline.bags.storage import Damage, Storage

METADATA = "metadata.yaml"
_BAG_FILE = re.compile(r"(?P<stem>[^.].*?)\.(db3|mcap|bag)(\.zstd|\.active)?", re.IGNORECASE)
_NUMBERED = re.compile(r"(?P<bag>.*)_(?P<number>0|[1-9]\d*)")
_LONGEST_MAGIC = 16


@dataclass
class Manifest:
    """The files of a bag, and what can be said without opening them."""

    files: list[Path]
    counts: dict[str, int] = field(default_factory=dict)  # of each topic, as the metadata has it
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def bag_stem(path: Path) -> str | None:
    """The name of a bag file without its extensions; None for any other file."""
    match = _BAG_FILE.fullmatch(path.name)
    return match["stem"] if match else None


def bag_files(folder: Path) -> list[Path]:
    return sorted((path for path in folder.iterdir() if bag_stem(path) and path.is_file()), key=_part)


def is_bag_folder(folder: Path) -> bool:
    """Whether a folder is one bag, rather than a collection of them."""
    files = bag_files(folder)
    if (folder / METADATA).is_file():
        return bool(files) or b"rosbag2_bagfile_information" in (folder / METADATA).read_bytes()
    # The recorder numbers its files from 0, after the folder, which may have been renamed since.
    parts = [_part(path) for path in files if path.suffix != ".bag"]
    names = {name for name, _ in parts}
    return len(names) == 1 and len(parts) == len(files) and (names == {folder.resolve().name} or parts[0][1] == 0)


def _part(path: Path) -> tuple[str, int]:
    """The bag that a file belongs to and its number, which is -1 if it has none."""
    stem = bag_stem(path) or path.name
    match = _NUMBERED.fullmatch(stem)
    return (match["bag"], int(match["number"])) if match else (stem, -1)


def read_manifest(path: Path) -> Manifest:
    if not path.exists():
        raise SocialMetricsError(f"{path}: no such file or folder; check the path")
    if path.suffix.lower() == ".zip":
        raise SocialMetricsError(f"{path}: is a zip archive; unzip it first")
    if path.name == METADATA:
        raise SocialMetricsError(f"{path}: only describes a bag; give the folder that holds it")
    if not path.is_dir():
        manifest = Manifest([path])
        listed = _read_metadata(path.parent) if (path.parent / METADATA).is_file() else None
        return listed if listed and listed.files == manifest.files else manifest
    files = bag_files(path)
    if not files:
        raise SocialMetricsError(f"{path}: holds no .db3, .mcap or .bag file; give the folder of one bag")
    listed = _read_metadata(path)
    if listed and any(file.is_file() for file in listed.files):
        listed.problems += [f"{file.name} is missing" for file in listed.files if not file.is_file()]
        listed.files = [file for file in listed.files if file.is_file()]
        stems = {bag_stem(file) for file in listed.files}
        listed.notes += [
            f"{file.name} is not in {METADATA}, and was not read" for file in files if bag_stem(file) not in stems
        ]
        return listed
    if len({_part(file)[0] for file in files}) > 1:
        raise SocialMetricsError(f"{path}: holds several bags ({files[0].name}, {files[-1].name}); give one of them")
    # A recorder that dies while it packs a file leaves both forms; the plain one is whole.
    files = [file for file in files if not (file.suffix == ".zstd" and file.with_suffix("") in files)]
    manifest = Manifest(files, listed.counts if listed else {})
    if not listed:
        manifest.notes.append(f"no usable {METADATA}, so the message counts could not be checked")
    numbers = [_part(file)[1] for file in files]
    if absent := numbers[-1] + 1 - sum(number >= 0 for number in set(numbers)):
        manifest.problems.append(f"the files are numbered up to {numbers[-1]}, and {absent} of them are missing")
    return manifest


def _read_metadata(folder: Path) -> Manifest | None:
    try:
        described = read_yaml(folder / METADATA)["rosbag2_bagfile_information"]
        # Early releases put the folder's name in front of each file's.
        files = [folder / Path(name).name for name in described["relative_file_paths"]]
        counts: dict[str, int] = {}
        for entry in described["topics_with_message_count"]:
            topic = absolute(entry["topic_metadata"]["name"])
            counts[topic] = counts.get(topic, 0) + int(entry["message_count"])
    except (SocialMetricsError, KeyError, TypeError, ValueError, AttributeError):
        return None
    return Manifest(list(dict.fromkeys(files)), counts)


def absolute(topic: str) -> str:
    return "/" + topic.lstrip("/")


def open_storage(path: Path, report: Callable[[str], None], cleanup: ExitStack) -> Storage:
    """Open a file by its content. Any working copy lies in a temporary folder until `cleanup` closes."""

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

"""Which files make up a bag, and what its metadata promises."""

import itertools
import re
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from social_metrics.core.errors import SocialMetricsError
from social_metrics.core.files import read_yaml
from social_metrics.core.health import Problem, ProblemKind
from social_metrics.io.bags.formats import open_storage
from social_metrics.io.bags.storage import Damage

METADATA = "metadata.yaml"
_BAG_FILE = re.compile(r"(?P<stem>[^.].*?)\.(db3|mcap|bag)(\.zstd|\.active)?", re.IGNORECASE)
_NUMBERED = re.compile(r"(?P<bag>.*)_(?P<number>0|[1-9]\d*)")
_SPLIT_GAP = 1e9  # ns between the parts of one bag, at most


@dataclass
class Manifest:
    """The files of a bag, and what can be said without opening them."""

    files: list[Path]
    counts: dict[str, int] = field(default_factory=dict)  # of each topic, as the metadata has it
    earlier: list[Path] = field(default_factory=list)  # the parts before it, if one part of a split bag was given
    problems: list[Problem] = field(default_factory=list)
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
    names = {_part(path)[0] for path in files}
    if len(names) != 1 or any(path.suffix == ".bag" for path in files):
        return False
    # The recorder numbers its files from 0, after the folder, which may have been renamed since.
    is_renamed = _part(files[0])[1] == 0 and not any(
        path.is_dir() or path.suffix == ".csv" for path in folder.iterdir()
    )
    return (names == {folder.resolve().name} or is_renamed) and _follow_on(files)


def _follow_on(files: list[Path]) -> bool:
    """Whether a file begins as the one before it ends, which separate recordings do not."""
    pair = next((pair for pair in itertools.pairwise(files) if _part(pair[1])[1] == _part(pair[0])[1] + 1), None)
    if pair is None:
        return True
    with ExitStack() as cleanup:
        try:
            first, second = (open_storage(file, lambda _: None, cleanup) for file in pair)
        except Damage:
            return True
        return abs(second.start - first.end) < _SPLIT_GAP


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
        if listed and path in listed.files:
            manifest.earlier = [file for file in listed.files[: listed.files.index(path)] if file.is_file()]
        return listed if listed and listed.files == manifest.files else manifest
    files = bag_files(path)
    if not files:
        raise SocialMetricsError(f"{path}: holds no .db3, .mcap or .bag file; give the folder of one bag")
    listed = _read_metadata(path)
    if listed and any(file.is_file() for file in listed.files):
        return _reconciled(listed, files)
    if len({_part(file)[0] for file in files}) > 1:
        raise SocialMetricsError(f"{path}: holds several bags ({files[0].name}, {files[-1].name}); give one of them")
    # A recorder that dies while it packs a file leaves both forms; the plain one is whole.
    files = [file for file in files if not (file.suffix == ".zstd" and file.with_suffix("") in files)]
    manifest = Manifest(files, listed.counts if listed else {})
    if not listed:
        manifest.notes.append(f"no usable {METADATA}, so the message counts could not be checked")
    numbers = [_part(file)[1] for file in files]
    if absent := numbers[-1] + 1 - sum(number >= 0 for number in set(numbers)):
        text = f"the files are numbered up to {numbers[-1]}, and {absent} of them are missing"
        manifest.problems.append(Problem(ProblemKind.DAMAGED, text))
    return manifest


def _reconciled(listed: Manifest, files: list[Path]) -> Manifest:
    """The metadata's list of files, set against those that are there."""
    missing = (file for file in listed.files if not file.is_file())
    listed.problems += [Problem(ProblemKind.DAMAGED, f"{file.name} is missing") for file in missing]
    listed.files = [file for file in listed.files if file.is_file()]
    stems = {bag_stem(file) for file in listed.files}
    for file in (file for file in files if bag_stem(file) not in stems):
        if _part(file)[0] == _part(listed.files[0])[0]:
            listed.files.append(file)
        else:
            listed.notes.append(f"{file.name} is not in {METADATA}, and was not read")
    return listed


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

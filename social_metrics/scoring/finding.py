"""Finds the trials among the files and folders that a user gave, and names each."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from social_metrics.core.errors import SocialMetricsError
from social_metrics.core.files import as_text
from social_metrics.io.bags.folder import bag_stem, is_bag_folder
from social_metrics.io.inputs.recording import TABLE_SUFFIXES, input_name
from social_metrics.io.tables.reading import has_columns
from social_metrics.scoring.results_folder import is_result

MAX_TRIALS = 10_000
MAX_FOLDERS = 50_000


@dataclass
class Search:
    """The trials by name, in natural order, and what the user should know about them."""

    trials: dict[str, Path] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)


def find_trials(inputs: Iterable[Path]) -> Search:
    """A file or a bag that is named is always a trial. Other folders are searched, without their hidden entries."""
    search, visited = Search(), set[Path]()
    found: dict[Path, Path] = {}
    for given in inputs:
        if not given.exists():
            raise SocialMetricsError(f"{given}: no such file or folder; check the path")
        paths = _search(given, visited, search.remarks, is_given=True) if given.is_dir() else [given]
        if not paths and not any(given.resolve() in known.parents for known in found):
            raise SocialMetricsError(f"{given}: holds no bag and no track table; check the path")
        for path in paths:
            found.setdefault(path.resolve(), path)
    if not 0 < len(found) <= MAX_TRIALS:
        raise SocialMetricsError(f"{len(found)} trials were given; score from 1 to {MAX_TRIALS} at a time")
    names = _distinct_names(list(found.values()), search.remarks)
    search.trials = dict(sorted(zip(names, found.values(), strict=True), key=lambda item: _natural(item[0])))
    return search


def _search(folder: Path, visited: set[Path], remarks: list[str], is_given: bool = False) -> list[Path]:
    if len(visited) > MAX_FOLDERS:
        raise SocialMetricsError(f"{folder}: over {MAX_FOLDERS} folders were searched; give the one with the trials")
    try:
        if is_bag_folder(folder):
            return [folder]
        entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith((".", "~$")))
    except OSError:
        return [folder]  # as a trial, it fails with its cause and the others go on
    if folder.resolve() in visited:
        return []
    visited.add(folder.resolve())
    trials, doubtful = [], []
    for entry in entries:
        if is_result(entry):
            continue
        if entry.is_dir():
            trials += _search(entry, visited, remarks)
        elif bag_stem(entry) or _is_track_table(entry):
            trials.append(entry)
        elif entry.suffix.lower() == ".csv" and not any(has_columns(entry, [name]) for name in _OTHER_TABLES):
            doubtful.append(entry)
        elif entry.suffix.lower() == ".zip":
            remarks.append(f"{as_text(entry.name)} was left out; if it holds trials, unzip it")
    # Among trials, a table that cannot be read is most likely a broken one. Elsewhere it is something else.
    return trials + doubtful if trials or is_given else []


# Columns that mark a table of ratings or conditions, and the tables of our other commands.
_OTHER_TABLES = ("trial", "rating", "participant", "state")


def _is_track_table(path: Path) -> bool:
    """Or was meant to be one: it has positions."""
    return path.suffix.lower() in TABLE_SUFFIXES and path.is_file() and has_columns(path, ("x", "y"))


def _distinct_names(paths: list[Path], remarks: list[str]) -> list[str]:
    """Inputs of one name get as many of their folders, or else their extensions, as tell them apart."""
    names = [input_name(path) for path in paths]
    counts = Counter(name.casefold() for name in names)
    for shared in sorted(name for name, count in counts.items() if count > 1):
        rows = [row for row, name in enumerate(names) if name.casefold() == shared]
        whole = [Path(os.path.normpath(paths[row].absolute())) for row in rows]
        common = os.path.commonpath([path.parent for path in whole])
        longer = [
            (path.parent / names[row]).relative_to(common).as_posix() for row, path in zip(rows, whole, strict=True)
        ]
        if len(set(longer)) < len(rows):
            longer = [path.relative_to(common).as_posix() for path in whole]
        remarks.append(
            f"{len(rows)} inputs are called {names[rows[0]]}, so the trials are {as_text(', '.join(longer))}"
        )
        for row, name in zip(rows, longer, strict=True):
            names[row] = as_text(name)
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise SocialMetricsError(f"two inputs would both be the trial {twice[0]}; rename one")
    return names


def _natural(name: str) -> tuple[list[str | int], str]:
    """So that run2 comes before run10."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"([0-9]+)", name.casefold()))], name

"""Refuses an output before the work begins if it cannot be written or would cost an input; and the room on a disk."""

import os
import shutil
from pathlib import Path

from social_metrics.core.errors import SocialMetricsError

_FIGURE_SUFFIXES = (".png", ".svg", ".pdf")
_BAG_SUFFIXES = (".db3", ".db3-wal", ".mcap", ".bag", ".active", ".zstd")

LOW_DISK = 2e9  # bytes: a minute of a 64-beam LiDAR
FULL_DISK = 1e8  # bytes kept free for closing a bag and storing a rating


def check_output_folder(folder: Path) -> None:
    """The folder need not exist yet."""
    existing = next(path for path in (folder, *folder.parents) if path.exists())
    if not existing.is_dir():
        raise SocialMetricsError(f"{existing}: is a file, where the output needs a folder; choose another output")
    if not os.access(existing, os.W_OK):
        raise SocialMetricsError(f"{existing}: may not be written to; check the permissions, or choose another output")


def check_output_file(output: Path, *inputs: Path) -> None:
    """An existing file may be replaced, unless it is one of the inputs or a part of any bag."""
    if output.exists():
        if not output.is_file():
            kind = "a folder" if output.is_dir() else "a device or a pipe"
            raise SocialMetricsError(f"{output}: is {kind}; give the name of a file to write")
        for source in inputs:
            if source.exists() and (output.samefile(source) or output.parent.samefile(source)):
                raise SocialMetricsError(f"{output}: would overwrite the input {source}; choose another output")
        if output.name == "metadata.yaml" or output.suffix.lower() in _BAG_SUFFIXES:
            raise SocialMetricsError(f"{output}: would overwrite a recording; choose another output")
    check_output_folder(output.parent)


def check_output_figure(output: Path, *inputs: Path) -> None:
    if output.suffix.lower() not in _FIGURE_SUFFIXES:
        raise SocialMetricsError(f"{output}: is no figure's name; end it in .png, .svg or .pdf")
    check_output_file(output, *inputs)


def free_bytes(path: Path) -> int:
    """The room on the disk that holds `path`, or will hold it."""
    path = path.absolute()
    return shutil.disk_usage(next(folder for folder in (path, *path.parents) if folder.exists())).free

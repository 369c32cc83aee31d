"""How much room there is for recordings."""

import shutil
from pathlib import Path

LOW_DISK = 2e9  # bytes: a minute of a 64-beam LiDAR
FULL_DISK = 1e8  # bytes kept free for closing a bag and storing a rating


def free_bytes(path: Path) -> int:
    """The room on the disk that holds `path`, or will hold it."""
    path = path.absolute()
    return shutil.disk_usage(next(folder for folder in (path, *path.parents) if folder.exists())).free

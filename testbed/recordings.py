"""Where the public recordings are. They are not part of the repository; see docs/development.md."""

import os
from pathlib import Path

import pytest

FOLDER = Path(os.environ.get("SOCIAL_METRICS_DATA") or os.devnull)  # unset, it holds nothing


def recording(*parts):
    """The path of a recording. Skips the calling test if it is absent."""
    path = FOLDER.joinpath(*parts)
    if not path.exists():
        pytest.skip(f"the recording {'/'.join(parts)} is absent; SOCIAL_METRICS_DATA names the folder that holds it")
    return path

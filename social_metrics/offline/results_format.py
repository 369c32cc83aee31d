"""The files of a results folder, which `score` writes and `study` and `compare` read."""

import json
from pathlib import Path

from social_metrics.core.errors import SocialMetricsError

FORMAT_VERSION = 1
TRIALS, ENCOUNTERS, STEPS, REPORT = "trials.csv", "encounters.csv", "steps", "report.html"
SETTINGS, RUN = "settings.yaml", "run.json"


def refuse_newer(folder: Path) -> None:
    """A folder without a readable run.json passes, since users copy the tables alone."""
    try:
        version = int(json.loads((folder / RUN).read_bytes())["format_version"])
    except (OSError, ValueError, KeyError, TypeError):
        return
    if version > FORMAT_VERSION:
        raise SocialMetricsError(
            f"{folder}: was written by a newer release, in format {version}, and this one knows {FORMAT_VERSION}; "
            "update social_metrics"
        )

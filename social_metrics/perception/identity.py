"""When two tracks are one person."""

from collections.abc import Iterator

import numpy as np

from social_metrics.core.arrays import Bools
from social_metrics.perception import kalman
from social_metrics.perception.association import FRESH
from social_metrics.perception.tracks import Tracks, seen_at

_OVERLAP = 0.25  # s for which one person's old and new track may both have been seen
_SLACK = 0.7  # m
_STRAYING = 0.6  # m/s, from the way between where someone vanished and where they should be by now
_SAME_PERSON_GATE = 9.0  # squared standard deviations


def predecessor(tracks: Tracks, row: int, now: float, gone: Bools) -> int | None:
    """The lost person whom a newly trusted track continues."""
    seen = seen_at(tracks)
    is_lost = (tracks["id"] > 0) & ~gone & (seen < min(seen[row] - 0.05, tracks["born"][row] + _OVERLAP))
    lost = np.flatnonzero(is_lost)
    if not len(lost):
        return None
    # They may have walked on, or stopped anywhere on the way.
    start = tracks["last_place"][lost]
    way, offset = tracks["state"][lost, :2] - start, tracks["state"][row, :2] - start
    share = np.clip((offset * way).sum(axis=1) / ((way * way).sum(axis=1) + 1e-9), 0, 1)
    miss = np.hypot(*(offset - share[:, None] * way).T) / (_SLACK + _STRAYING * (now - seen[lost]))
    return int(lost[miss.argmin()]) if miss.min() < 1 else None


def duplicates(tracks: Tracks, now: float, gone: Bools) -> Iterator[tuple[int, int]]:
    """Pairs of rows that are one person, of whom each sensor has made a track: the LiDAR's first."""
    is_person = (tracks["id"] > 0) & ~gone
    by_lidar, by_camera = now - tracks["lidar_t"] < FRESH, now - tracks["camera_t"] < FRESH
    for row in np.flatnonzero(is_person & by_camera & ~by_lidar):
        others = np.flatnonzero(is_person & by_lidar & (tracks["camera_t"] < tracks["camera_t"][row] - FRESH))
        if len(others):
            spread = tracks["covariance"][others, :2, :2] + tracks["camera_covariance"][row]
            distance = kalman.squared_distance(tracks["state"][others, :2] - tracks["state"][row, :2], spread)
            if distance.min() < _SAME_PERSON_GATE:
                is_person[others[distance.argmin()]] = False
                yield others[distance.argmin()], row

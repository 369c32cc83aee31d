"""When two tracks are one person."""

from collections.abc import Iterator, Sequence

import numpy as np

from social_metrics.core.arrays import Bools, Floats, Ints
from social_metrics.motion import kalman
from social_metrics.perception.association import FRESH
from social_metrics.perception.personhood import POSSIBLE
from social_metrics.perception.tracks import Tracks, seen_at
from social_metrics.perception.view import Vantage, has_emptied

_OVERLAP = 0.25  # s for which one person's old and new track may both have been seen
_SLACK = 0.7  # m
_STRAYING = 0.6  # m/s, from the way between where someone vanished and where they should be by now
_NEAREST_NEIGHBOUR = 0.38  # m between the centres of two people
_SAME_PERSON_GATE = 9.0  # squared standard deviations


def predecessor(tracks: Tracks, row: int, now: float, gone: Bools) -> int | None:
    """The lost person whom a newly trusted track continues."""
    lost = np.flatnonzero((tracks["id"] > 0) & ~gone)
    miss = _misses(tracks, np.array([row]), lost)[0] / (_SLACK + _STRAYING * (now - seen_at(tracks)[lost]))
    return int(lost[miss.argmin()]) if miss.min(initial=np.inf) < 1 else None


def are_returning(tracks: Tracks, now: float, vantages: Sequence[Vantage]) -> Bools:
    """Tracks that need no proof of their own, since they began on a lost person's way, where nothing stood before."""
    lost = np.flatnonzero((tracks["id"] > 0) & (seen_at(tracks) < now - _OVERLAP))
    found = np.zeros(len(tracks), bool)
    if len(lost) and vantages:
        rows = np.flatnonzero((tracks["id"] == 0) & (tracks["hits"] > 1) & (tracks["shape"] > POSSIBLE / 2))
        rows = rows[(tracks["lidar_t"][rows] >= vantages[-1].t) & (_misses(tracks, rows, lost) < _SLACK).any(axis=1)]
        if len(rows):
            places = tracks["state"][rows, :2]
            before = (vantage.occupancy(places) for vantage in (vantages[0], vantages[len(vantages) // 2]))
            present = vantages[-1].occupancy(places)
            found[rows] = np.any([has_emptied(present, each) for each in before], axis=0)
    return found


def _misses(tracks: Tracks, rows: Ints, lost: Ints) -> Floats:
    """How far each row is from each lost person's way, on which they may have stopped; inf if both were seen."""
    seen = seen_at(tracks)
    start = tracks["last_place"][lost]
    way, offset = tracks["state"][lost, :2] - start, tracks["state"][rows, None, :2] - start
    share = np.clip((offset * way).sum(axis=2) / ((way * way).sum(axis=1) + 1e-9), 0, 1)
    follows = seen[lost] < np.minimum(seen[rows] - _OVERLAP / 2, tracks["born"][rows] + _OVERLAP)[:, None]
    return np.where(follows, np.linalg.norm(offset - share[..., None] * way, axis=2), np.inf)


def is_part_of_someone(tracks: Tracks, row: int, now: float) -> bool:
    """Whether a track lies inside a person whom the LiDAR follows: a bag, an arm or a wheel."""
    others = tracks["state"][(tracks["id"] > 0) & (now - tracks["lidar_t"] < _OVERLAP), :2]
    return bool((np.hypot(*(others - tracks["state"][row, :2]).T) < _NEAREST_NEIGHBOUR).any())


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
                yield int(others[distance.argmin()]), int(row)

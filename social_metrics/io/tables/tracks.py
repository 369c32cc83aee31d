"""Track tables: `t,id,x,y`, and optionally `vx,vy,yaw` and a tracker's `position_std,velocity_std`."""

import math
import unicodedata
from pathlib import Path

import numpy as np

from social_metrics.core.arrays import Floats, Ints
from social_metrics.core.errors import SocialMetricsError
from social_metrics.core.scene import ROBOT_ID
from social_metrics.core.trajectories import Track, Trajectories
from social_metrics.io.tables.reading import Table, read_table

COLUMNS = ("t", "id", "x", "y")
ALIASES = {"time": "t", "timestamp": "t", "stamp": "t", "track_id": "id", "heading": "yaw"}
MAX_COORDINATE = 1e8  # m; wider than the Earth

_TIME_EXPONENTS = {"s": 0, "sec": 0, "seconds": 0, "ms": -3, "us": -6, "µs": -6, "ns": -9}
# Epoch times of this century in each unit exceed these.
_EPOCH_EXPONENTS = ((1e17, -9), (1e14, -6), (1e11, -3))
_LONGEST_STEP = 20.0  # s between a track's samples, typically; more is taken for another unit
_SHORTEST_STEP_IN_NANOSECONDS = 2e6
_LENGTHS = {"m": 1.0, "cm": 0.01, "mm": 0.001}
_SPEEDS = {f"{unit}/s": factor for unit, factor in _LENGTHS.items()} | {"km/h": 1 / 3.6}
_ANGLES = {"rad": 1.0} | dict.fromkeys(("deg", "degrees", "°"), math.pi / 180)
_UNITS = {
    "x": _LENGTHS,
    "y": _LENGTHS,
    "vx": _SPEEDS,
    "vy": _SPEEDS,
    "yaw": _ANGLES,
    "position_std": _LENGTHS,
    "velocity_std": _SPEEDS,
}


def read_tracks(path: str | Path, robot: str | None = ROBOT_ID) -> Trajectories:
    """The tracks in a table, whose rows may be in any order. `robot` is the robot's id, in any letter case."""
    table = read_table(path, COLUMNS, ALIASES)
    values = np.column_stack([column_in_si(table, name) for name in _UNITS])
    t = table.numbers("t")
    rows_by_id: dict[str, list[int]] = {}
    names = table.text("id")
    ids = {name: _agent_id(name, robot) for name in set(names)}
    if len(table) and np.isnan(values[-1, 0]) != np.isnan(values[-1, 1]):
        raise table.error(-1, "half a position ends the table, as if it was cut short; complete or delete the row")
    # A row without a position says that the agent was not seen.
    for row in np.flatnonzero(~np.isnan(values[:, :2]).any(axis=1)).tolist():
        if not names[row] or not math.isfinite(t[row]):
            raise table.error(row, "a position without a time or an id; complete or delete the row")
        rows_by_id.setdefault(ids[names[row]], []).append(row)
    if not rows_by_id:
        raise SocialMetricsError(f"{table.path}: has a header but no positions; is it the right file?")
    groups = {name: np.array(rows_by_id[name]) for name in sorted(rows_by_id)}
    if exponent := _time_exponent(table, [t[rows] for rows in groups.values()]):
        t = table.numbers("t", exponent)
    tracks = {name: _track(table, name, rows, t, values) for name, rows in groups.items()}
    return Trajectories(None if robot is None else tracks.pop(ROBOT_ID, None), tracks)


def _agent_id(name: str, robot: str | None) -> str:
    """Whatever the table calls it, the robot gets the id that it has everywhere else, and nobody else has that."""
    if robot is None:
        return name
    if unicodedata.normalize("NFKC", name).casefold().strip(". \0") == robot.casefold().strip(". "):
        return ROBOT_ID
    return f"{name} (person)" if name == ROBOT_ID else name


def column_in_si(table: Table, name: str) -> Floats:
    if name not in table:
        return np.full(len(table), np.nan)
    values = table.numbers(name)
    if unit := table.units[name]:
        if unit not in _UNITS[name]:
            raise SocialMetricsError(f"{table.path}: {name} is in '{unit}'; give it in {' or '.join(_UNITS[name])}")
        values = values * _UNITS[name][unit]
    if (wild := np.flatnonzero(np.abs(values) > MAX_COORDINATE)).size:
        raise table.error(wild[0], f"{name} is {values[wild[0]]:g}, past the limit of 1e8; correct or empty the cell")
    return values


def _time_exponent(table: Table, times: list[Floats]) -> int:
    """The power of ten that makes seconds of the time column."""
    if unit := table.units["t"]:
        if unit not in _TIME_EXPONENTS:
            raise SocialMetricsError(f"{table.path}: t is in '{unit}'; give it in s, ms, us or ns")
        return _TIME_EXPONENTS[unit]
    steps = np.concatenate([np.diff(np.unique(t)) for t in times])
    step = float(np.median(steps)) if steps.size else 0.0
    if step >= _SHORTEST_STEP_IN_NANOSECONDS:
        return -9
    size = float(np.median(np.abs(np.concatenate(times))))
    exponent = next((exponent for least, exponent in _EPOCH_EXPONENTS if size > least), 0)
    if step * 10.0**exponent > _LONGEST_STEP:
        raise SocialMetricsError(
            f"{table.path}: t advances in steps of {step:g}, so its unit is unclear; "
            "name the column 't [s]', 't [ms]', 't [us]' or 't [ns]'"
        )
    return exponent


def _track(table: Table, name: str, rows: Ints, t: Floats, values: Floats) -> Track:
    rows = rows[np.argsort(t[rows], kind="stable")]
    repeats = np.flatnonzero(np.diff(t[rows]) == 0) + 1
    for repeat in repeats:
        if not np.array_equal(values[rows[repeat], :2], values[rows[repeat - 1], :2]):
            raise table.error(
                rows[repeat],
                f"'{name}' is in two places at t = {table.cells['t'][rows[repeat]]} (see line "
                f"{table.lines[rows[repeat - 1]]}); keep one trial to a file, and save times with all their digits",
            )
    rows = np.delete(rows, repeats)
    velocity, yaw, variance = values[rows, 2:4], values[rows, 4], values[rows][:, [5, 5, 6, 6]] ** 2
    return Track(
        t[rows],
        values[rows, :2],
        None if np.isnan(velocity).any(axis=1).all() else velocity,
        None if np.isnan(yaw).all() else yaw,
        None if np.isnan(variance).any() else variance[:, :, None] * np.eye(4),
    )

"""One trial as the report's script plays it: on an even grid of time, and rounded to what a screen can show."""

import json
import math
from typing import Any

import numpy as np

from social_metrics.core.arrays import Floats
from social_metrics.core.trajectories import Track
from social_metrics.engagement.summary import EngagementSummary
from social_metrics.io.events import Stop
from social_metrics.metrics.pair import Table
from social_metrics.metrics.trial import Scored

_FINEST_STEP = 0.1  # s
_MOST_STEPS = 6000  # a longer or more crowded trial gets a coarser grid, which keeps the page quick
_MOST_SAMPLES = 60_000
_LONGEST_PTTC = 99.0  # s; far off the chart
_BRIDGED_GAP, _BRIDGED_STEPS = 0.5, 2.5  # s, and usual steps of a track


class _Grid:
    def __init__(self, scored: Scored) -> None:
        t = scored.robot["t"]
        self.start, self.duration = float(t[0]), float(t[-1] - t[0])
        seen = sum(float(table["t"][-1] - table["t"][0]) for table in scored.steps.values())
        step = max(_FINEST_STEP, self.duration / _MOST_STEPS, seen / _MOST_SAMPLES)
        self.step = self.duration / max(1, round(self.duration / step)) or step

    def time(self, t: float) -> float:
        return round(t - self.start, 2)

    def series(self, t: Floats, smooth: dict[str, Floats], peaks: dict[str, Floats] | None = None) -> dict[str, Any]:
        """`smooth` columns are interpolated. `peaks` keep the greatest value near each step, so that none is lost."""
        t = t - self.start
        nearest = np.rint(t / self.step).astype(int)
        times = np.arange(nearest[0], nearest[-1] + 1) * self.step
        steps = np.diff(t, append=np.inf)
        longest = max(_BRIDGED_GAP, _BRIDGED_STEPS * float(np.median(steps[:-1]))) if len(t) > 1 else 0.0
        is_present = steps[np.maximum(np.searchsorted(t, times, side="right") - 1, 0)] <= longest
        is_present[nearest - nearest[0]] = True
        columns = {name: np.interp(times, t, values) for name, values in (smooth | (peaks or {})).items()}
        for name, values in (peaks or {}).items():
            np.fmax.at(columns[name], nearest - nearest[0], values)
        shown = {name: _rounded(np.where(is_present, values, np.nan)) for name, values in columns.items()}
        return {"first": int(nearest[0]), **shown}


def replay_of(scored: Scored, robot: Track, engagement: EngagementSummary, stops: list[Stop] | None) -> str:
    """JSON, with times counted from the robot's first."""
    grid = _Grid(scored)
    replay = {
        "start": grid.start,
        "duration": round(grid.duration, 3),
        "step": grid.step,
        "robot": grid.series(scored.robot["t"], _robot_columns(scored.robot, robot)),
        "people": [{"id": name, **_person(grid, table)} for name, table in scored.steps.items()],
        "states": [[each.id, each.label, grid.time(each.start), grid.time(each.end)] for each in engagement.states],
        "groups": [[each.id, each.label, grid.time(each.start), grid.time(each.end)] for each in engagement.groups],
        "intrusion": grid.series(engagement.t, {}, {"depth": engagement.intrusion})
        if np.any(engagement.intrusion > 0)
        else None,
        "stops": None
        if stops is None
        else [[each.reason, each.is_fault, grid.time(each.t_start), grid.time(each.t_end)] for each in stops],
    }
    return json.dumps(replay, separators=(",", ":"), allow_nan=False)


def _robot_columns(table: Table, track: Track) -> dict[str, Floats]:
    columns = {"x": table["x"], "y": table["y"], "speed": np.hypot(table["vx"], table["vy"])}
    if track.yaw is not None:
        known = np.isfinite(track.yaw)
        columns["yaw"] = np.interp(table["t"], track.t[known], np.unwrap(track.yaw[known]))
    return columns


def _person(grid: _Grid, table: Table) -> dict[str, Any]:
    smooth = {name: table[name] for name in ("x", "y", "distance")}
    smooth |= {agent: np.nancumsum(table[f"contribution_{agent}"]) for agent in ("robot", "human")}
    series = grid.series(
        table["t"], smooth, {"potential": table["potential"], "pttc": -np.minimum(table["pttc"], _LONGEST_PTTC)}
    )
    series["pttc"] = [None if value in (None, -_LONGEST_PTTC) else -value for value in series["pttc"]]
    return series


def _rounded(values: Floats) -> list[float | None]:
    return [value or 0 if math.isfinite(value) else None for value in np.round(values, 3).tolist()]

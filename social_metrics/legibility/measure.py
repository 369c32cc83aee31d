"""Everything about one path in a world: how legible it is, and what it pays for that."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from social_metrics.core.arrays import Floats
from social_metrics.core.errors import SocialMetricsError
from social_metrics.core.settings import Settings
from social_metrics.core.settings.planning import LegibilitySettings
from social_metrics.core.vectors import norm
from social_metrics.legibility.observer import Observer, legibility_of
from social_metrics.legibility.roadmap import path_length
from social_metrics.legibility.world import World, as_points, show_point

MAX_STEPS = 100_000
_RATIO_DECIMALS = 12  # so that a shortest path has exactly 1
_COUNT_SLACK = 1e-9  # of a step: a length that is a whole number of steps but for rounding gets no further one


@dataclass(frozen=True, eq=False)
class PathLegibility:
    """What is undefined is NaN: legibility, belief and time to confidence of an infeasible path among it."""

    observer: str
    legibility: float
    feasible: bool
    reason: str  # why the path is infeasible; empty otherwise
    time_to_confidence: float  # s at the speed of the settings; NaN if the observer never becomes sure
    length: float
    shortest_length: float
    cost_ratio: float
    within_trust_region: bool
    min_clearance: float  # NaN without obstacles
    keep_out_entries: int
    path: Floats
    t: Floats  # s, of each row of `belief`
    belief: Floats  # (steps, goals)

    def summary(self) -> dict[str, Any]:
        """All but the belief over time."""
        return {name: value for name, value in vars(self).items() if name not in ("t", "belief")}


def measure_legibility(world: World, path: ArrayLike | None = None, settings: Settings | None = None) -> PathLegibility:
    """Measure a list of points from the start to the true goal; without one, the shortest path."""
    chosen = (settings or Settings()).legibility
    points = world.shortest_path if path is None else as_points(path, "the path")
    return measure(world, points, chosen, chosen.end_tolerance)


def measure(world: World, path: Floats, settings: LegibilitySettings, end_tolerance: float) -> PathLegibility:
    """The same for checked points, whose first and last may be `end_tolerance` from the start and the goal."""
    path = path if len(path) > 1 else np.vstack([path, path])
    length, shortest = float(path_length(path)), float(path_length(world.shortest_path))
    steps = step_count(length, settings)
    reason = _wrong_end(world, path, end_tolerance) or obstruction(world, path)
    t: Floats = np.empty(0)
    belief: Floats = np.empty((0, len(world.goals)))
    legibility = confident_at = math.nan
    cost_ratio = length / shortest
    if not reason:
        t = np.linspace(0, length / settings.speed, steps + 1)
        belief = Observer.of(world, settings).belief(resample(path, steps)).T
        legibility = float(legibility_of(belief[:, 0], t))
        confident_at = time_to_confidence(belief[:, 0], t, settings)
        # Ends within the tolerance make the way no cheaper.
        from_start, still_to_go = world.cost_to_go(path[[0, -1]])[:, 0]
        cost_ratio = (length + still_to_go) / from_start if from_start else math.nan
    return PathLegibility(
        settings.observer,
        legibility,
        not reason,
        reason,
        confident_at,
        length,
        shortest,
        round(float(cost_ratio), _RATIO_DECIMALS),
        bool(cost_ratio <= settings.trust_region),
        min((obstacle.clearance(path) for obstacle in world.obstacles), default=math.nan),
        sum(zone.is_entered_along(path) for zone in world.keep_out),
        path,
        t,
        belief,
    )


def step_count(length: float, settings: LegibilitySettings) -> int:
    steps = max(1, math.ceil(length / settings.step - _COUNT_SLACK))
    if steps > MAX_STEPS:
        raise SocialMetricsError(
            f"the path is {length:.6g} m long, which is over the limit of {MAX_STEPS} steps; "
            "give it in metres, or raise legibility.step"
        )
    return steps


def resample(paths: Floats, steps: int) -> Floats:
    """Points at equal steps of arc, both ends included, on each path of shape (..., points, 2)."""
    # Joined into one long path, all are interpolated at once.
    joined = paths.reshape(-1, 2)
    arc = np.r_[0, np.cumsum(norm(np.diff(joined, axis=0)))]
    each = arc.reshape(paths.shape[:-1])
    stations = np.linspace(each[..., 0], each[..., -1], steps + 1, axis=-1)
    return np.stack([np.interp(stations, arc, coordinate) for coordinate in joined.T], axis=-1)


def time_to_confidence(true_belief: Floats, t: Floats, settings: LegibilitySettings) -> float:
    """Kazmi's time to confidence: the first time from which the belief in the true goal stays at the threshold."""
    settled = np.flatnonzero(~(true_belief >= settings.confidence)).max(initial=-1) + 1
    return float(t[settled]) if settled < len(t) else math.nan


def obstruction(world: World, path: Floats) -> str:
    """What makes the path impossible to drive; empty if nothing does."""
    if (bounds := world.roadmap.bounds) and not world.roadmap.is_within_bounds(path).all():
        return f"leaves the bounds at {show_point(path[bounds.beyond_edges(path).max(axis=0).argmax()])}"
    for number, solid in enumerate(world.roadmap.solids, 1):
        if solid.is_entered_along(path):
            if number <= len(world.obstacles):
                return f"passes through obstacle {number}"
            return f"passes through the closed seam of an obstacle at {show_point(solid.corners.mean(axis=0))}"
    return ""


def _wrong_end(world: World, path: Floats, tolerance: float) -> str:
    for verb, point, name, wanted in (
        ("starts", path[0], "start", world.start),
        ("ends", path[-1], "goal", world.goals[0]),
    ):
        if (miss := norm(point - wanted)) > tolerance:
            return f"{verb} at {show_point(point)}, {miss:.3g} m from the {name} {show_point(wanted)}"
    return "" if np.ptp(path, axis=0).any() else "does not move"

"""Kazmi's frontier: the most legible path under each ceiling on the cost ratio, its length over the shortest."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from social_metrics.core.arrays import Floats
from social_metrics.core.errors import SocialMetricsError
from social_metrics.core.settings import Settings
from social_metrics.core.vectors import norm
from social_metrics.legibility.measure import PathLegibility, measure, resample, step_count
from social_metrics.legibility.observer import Observer
from social_metrics.legibility.roadmap import CostToGo, Roadmap, path_length, without_repeats
from social_metrics.legibility.waypoint_search import improve, rough_legibility
from social_metrics.legibility.world import World

CEILINGS = (1.0, 1.02, 1.05, 1.1, 1.25, 1.5, 2.0)
MAX_CEILING = 10.0
_POINTS = 7  # of a path under search, unless its route has more turns
_SCOUTING_GENERATIONS = 25
_FINAL_GENERATIONS = 150
_VIA_GRID = 9  # points along each axis of the ellipse that the budget can reach
_SEARCHES = 4
_DISTINCT = 0.03  # of the budget: routes nearer to each other than this lead to the same optimum
_ROUNDING = 1e-12


@dataclass(frozen=True)
class FrontierPoint:
    """The best path found under one ceiling: a lower bound on what is possible there."""

    ceiling: float
    respects_keep_out: bool
    best: PathLegibility | None  # None if no path within the ceiling avoids the zones


def legibility_frontier(
    world: World, ceilings: Iterable[float] = CEILINGS, settings: Settings | None = None
) -> Iterator[FrontierPoint]:
    """For each ceiling on the cost ratio, rising: a point outside the keep-out zones, if any, and a free one."""
    rising = sorted(set(ceilings))
    for ceiling in rising:
        require_cost_ratio(ceiling, "the ceiling")
    searches = [
        _Search(world, settings or Settings(), respects) for respects in ([True, False] if world.keep_out else [False])
    ]
    for ceiling in rising:
        # What was found under stricter terms is allowed here too, so neither curve can fall or cross the other.
        stricter = None
        for search in searches:
            stricter = search.raise_ceiling(ceiling, stricter)
            yield FrontierPoint(ceiling, search.respects_keep_out, stricter)


def require_cost_ratio(ratio: float, name: str) -> None:
    if not 1 <= ratio <= MAX_CEILING:
        raise SocialMetricsError(
            f"{name} {ratio:g} is no cost ratio from 1 to {MAX_CEILING:g}; write 1.25 for 25 % more than the shortest"
        )


class _Search:
    def __init__(self, world: World, settings: Settings, respects_keep_out: bool) -> None:
        self.respects_keep_out = respects_keep_out
        self._world, self._settings = world, settings.legibility
        self._observer = Observer.of(world, settings.legibility)
        self._avoid = world.obstacles + (world.keep_out if respects_keep_out else ())
        self._roadmap = Roadmap(self._avoid, world.roadmap.bounds) if respects_keep_out else world.roadmap
        self._to_ends = CostToGo(self._roadmap, np.array([world.start, world.goals[0]]))
        self._best: PathLegibility | None = None

    def raise_ceiling(self, ceiling: float, known: PathLegibility | None) -> PathLegibility | None:
        shortest = float(path_length(self._world.shortest_path))
        budget = ceiling * shortest
        step_count(budget, self._settings)

        def search(path: Floats, generations: int) -> Floats:
            return improve(path, budget, shortest, self._observer, self._avoid, self._roadmap.bounds, generations)

        paths = self._routes(budget) + [each.path for each in (self._best, known) if each]
        if paths and budget > shortest:
            scouted = [search(_with_waypoints(path), _SCOUTING_GENERATIONS) for path in self._distinct(paths, budget)]
            paths += [*scouted, search(self._distinct(scouted, budget)[0], _FINAL_GENERATIONS)]
        found = (measure(self._world, path, self._settings, 0.0) for path in paths)
        allowed = [
            each
            for each in found
            if each.feasible
            and each.length <= budget * (1 + _ROUNDING)
            and not (self.respects_keep_out and each.keep_out_entries)
        ]
        self._best = max(allowed, key=lambda each: each.legibility, default=None)
        return self._best

    def _routes(self, budget: float) -> list[Floats]:
        """Places to search from: shortest routes by way of a corner or a point on a grid."""
        start, goal = self._world.start, self._world.goals[0]
        vias = np.vstack([start, self._roadmap.corners, _ellipse_grid(start, goal, budget)])
        routes = []
        for via in vias[self._to_ends(vias).sum(axis=1) <= budget * (1 + _ROUNDING)]:
            there, onward = self._roadmap.route(start, via), self._roadmap.route(via, goal)
            if there is not None and onward is not None:
                routes.append(without_repeats(np.vstack([there, onward])))
        return self._distinct(routes, budget)

    def _distinct(self, paths: Sequence[Floats], budget: float) -> list[Floats]:
        """The few most legible paths that differ, the best first."""
        chosen: list[Floats] = []
        for path in sorted(paths, key=lambda each: -rough_legibility(each[None], self._observer)[0]):
            if len(chosen) < _SEARCHES and all(_gap(path, other) > _DISTINCT * budget for other in chosen):
                chosen.append(path)
        return chosen


def _ellipse_grid(start: Floats, goal: Floats, budget: float) -> Floats:
    """Points over the box around the ellipse that a path of this length cannot leave."""
    span = float(norm(goal - start))
    along = (goal - start) / span
    axes = np.array([along * budget, along[::-1] * (-1, 1) * np.sqrt(max(budget**2 - span**2, 0))]) / 2
    shares = np.linspace(-1, 1, _VIA_GRID + 2)[1:-1]
    return (start + goal) / 2 + np.stack(np.meshgrid(shares, shares), axis=-1).reshape(-1, 2) @ axes


def _gap(one: Floats, other: Floats) -> float:
    return float(norm(resample(one, 20) - resample(other, 20)).max())


def _with_waypoints(route: Floats) -> Floats:
    """The same route, its longest segments halved until it has enough waypoints to bend."""
    while len(route) < _POINTS:
        longest = int(norm(np.diff(route, axis=0)).argmax())
        route = np.insert(route, longest + 1, route[longest : longest + 2].mean(axis=0), axis=0)
    return route

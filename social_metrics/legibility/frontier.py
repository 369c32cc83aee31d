"""Kazmi's frontier: the most legible path under each ceiling on the cost ratio, its length over the shortest.

The best paths graze corners, where neither legibility nor the constraints have a gradient. So the search is an
evolution strategy with covariance adaptation (CMA-ES), which needs none, and scores a generation in one call.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from social_metrics.core.arrays import Floats
from social_metrics.core.errors import SocialMetricsError
from social_metrics.core.settings import Settings
from social_metrics.core.settings.planning import OBSERVERS
from social_metrics.core.vectors import norm
from social_metrics.legibility.measure import PathLegibility, measure, measure_legibility, resample, step_count
from social_metrics.legibility.observer import Observer, legibility_of
from social_metrics.legibility.proposals import ranking
from social_metrics.legibility.roadmap import CostToGo, Roadmap, path_length, without_repeats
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

_POPULATION = 32
_SAMPLES = 40
_FIRST_SPREAD = 0.05  # of the width of the ellipse that the spare length opens
_LAST_SPREAD = 0.002  # of the first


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
        self._shortest = float(path_length(world.shortest_path))
        self._best: PathLegibility | None = None

    def raise_ceiling(self, ceiling: float, known: PathLegibility | None) -> PathLegibility | None:
        budget = ceiling * self._shortest
        step_count(budget, self._settings)

        paths = self._routes(budget) + [each.path for each in (self._best, known) if each]
        if paths and budget > self._shortest:
            starts = map(_with_waypoints, self._distinct(paths, budget))
            scouted = [self._improved(path, budget, _SCOUTING_GENERATIONS) for path in starts]
            paths += [*scouted, self._improved(self._distinct(scouted, budget)[0], budget, _FINAL_GENERATIONS)]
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

    def _improved(self, path: Floats, budget: float, generations: int) -> Floats:
        """The best path found by moving the waypoints; the path itself if none is better and within the limits."""
        width = np.sqrt(budget**2 - self._shortest**2)
        best, best_legibility = path, float(_rough_legibility(path[None], self._observer)[0])

        def merit(waypoints: Floats) -> Floats:
            nonlocal best, best_legibility
            paths = np.repeat(path[None], len(waypoints), axis=0)
            paths[:, 1:-1] = waypoints.reshape(len(waypoints), -1, 2)
            legibility = _rough_legibility(paths, self._observer)
            breach = np.maximum(path_length(paths) - budget, 0)
            starts, ends = paths[:, :-1].reshape(-1, 2), paths[:, 1:].reshape(-1, 2)
            depths = [-polygon.separation(starts, ends) for polygon in self._avoid]
            if bounds := self._roadmap.bounds:
                depths += [*bounds.beyond_edges(waypoints.reshape(-1, 2))]
            for depth in depths:
                breach += np.maximum(depth, 0).reshape(len(paths), -1).sum(axis=1)
            allowed = np.where(breach == 0, legibility, 0)
            if allowed.max() > best_legibility:
                best, best_legibility = paths[allowed.argmax()], allowed.max()
            # Legibility grows with the width, so this price is above what any breach could gain.
            return legibility - breach / width

        _evolve(merit, path[1:-1].ravel(), _FIRST_SPREAD * width, generations)
        return best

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
        for path in sorted(paths, key=lambda each: -_rough_legibility(each[None], self._observer)[0]):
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


def _rough_legibility(paths: Floats, observer: Observer) -> Floats:
    """Of paths (n, points, 2), from few samples, and with a value for those that cut an obstacle too."""
    belief = observer.belief(resample(paths, _SAMPLES))[0]
    stations = np.arange(_SAMPLES + 1.0)
    for row in np.flatnonzero(np.isnan(belief).any(axis=1)):
        known = ~np.isnan(belief[row])
        belief[row] = np.interp(stations, stations[known], belief[row, known])
    return legibility_of(belief, stations)


def _evolve(merit: Callable[[Floats], Floats], mean: Floats, first_spread: float, generations: int) -> None:
    """Call `merit` on ever better generations. The rates are those of Hansen's tutorial on CMA-ES."""
    random, size = np.random.default_rng(0), len(mean)
    weights = np.log(_POPULATION / 2 + 0.5) - np.log(np.arange(1, _POPULATION // 2 + 1))
    weights /= weights.sum()
    parents = 1 / (weights**2).sum()
    shape_rate = min(0.5, 4 * (parents - 2 + 1 / parents) / ((size + 2) ** 2 + parents))
    spread_rate = (parents + 2) / (size + parents + 5)
    covariance, drift, spread = np.eye(size), np.zeros(size), first_spread
    for _ in range(generations):
        variances, axes = np.linalg.eigh(covariance)
        if spread * np.sqrt(variances[-1]) < _LAST_SPREAD * first_spread:
            return
        noise = random.standard_normal((_POPULATION, size))
        steps = noise @ (axes * np.sqrt(np.abs(variances))) @ axes.T
        fittest = np.argsort(-merit(mean + spread * steps))[: len(weights)]
        mean = mean + spread * weights @ steps[fittest]
        covariance += shape_rate * ((steps[fittest].T * weights) @ steps[fittest] - covariance)
        pull = np.sqrt(spread_rate * (2 - spread_rate) * parents) * weights @ noise[fittest]
        drift = (1 - spread_rate) * drift + pull
        spread *= np.exp(spread_rate / (1 + spread_rate) * (np.linalg.norm(drift) / np.sqrt(size - 0.5) - 1))


def frontier_report(world: World, points: Sequence[FrontierPoint], settings: Settings) -> dict[str, Any]:
    """A row for each point of a frontier, and how each observer ranks their paths."""
    rows: list[dict[str, Any]] = []
    entrants = []
    for point in points:
        nothing = {"legibility": None, "feasible": False, "reason": "no path this short avoids the keep-out zones"}
        rows.append({"ceiling": point.ceiling, "respects_keep_out": point.respects_keep_out})
        rows[-1] |= point.best.summary() if point.best else nothing
        if point.best:
            seen = (settings.changed({"legibility.observer": name}) for name in OBSERVERS)
            results = [measure_legibility(world, point.best.path, each) for each in seen]
            rows[-1]["legibility_by_observer"] = values = {each.observer: each.legibility for each in results}
            entrants.append((f"{point.ceiling:g}" + " outside keep-out" * point.respects_keep_out, values))
    return {
        "observer": settings.legibility.observer,
        "trust_region": settings.legibility.trust_region,
        "ranking": ranking(entrants),
        "frontier": rows,
    }

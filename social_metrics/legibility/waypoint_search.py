"""The most legible path near a given one, within a length.

The best paths graze corners, where neither legibility nor the constraints have a gradient. So the search is an
evolution strategy with covariance adaptation (CMA-ES), which needs none, and scores a generation in one call.
"""

from collections.abc import Callable, Sequence

import numpy as np

from social_metrics.core.arrays import Floats
from social_metrics.legibility.measure import resample
from social_metrics.legibility.observer import Observer, legibility_of
from social_metrics.legibility.polygons import Polygon
from social_metrics.legibility.roadmap import path_length

_POPULATION = 32
_SAMPLES = 40
_FIRST_SPREAD = 0.05  # of the width of the ellipse that the spare length opens
_LAST_SPREAD = 0.002  # of the first


def improve(
    path: Floats,
    budget: float,
    shortest: float,
    observer: Observer,
    avoid: Sequence[Polygon],
    bounds: Polygon | None,
    generations: int,
) -> Floats:
    """The best path found by moving the waypoints; the path itself if none is better and within the limits."""
    width = np.sqrt(budget**2 - shortest**2)
    best, best_legibility = path, float(rough_legibility(path[None], observer)[0])

    def merit(waypoints: Floats) -> Floats:
        nonlocal best, best_legibility
        paths = np.repeat(path[None], len(waypoints), axis=0)
        paths[:, 1:-1] = waypoints.reshape(len(waypoints), -1, 2)
        legibility = rough_legibility(paths, observer)
        breach = np.maximum(path_length(paths) - budget, 0)
        starts, ends = paths[:, :-1].reshape(-1, 2), paths[:, 1:].reshape(-1, 2)
        depths = [-polygon.separation(starts, ends) for polygon in avoid]
        if bounds:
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


def rough_legibility(paths: Floats, observer: Observer) -> Floats:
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
        drift = (1 - spread_rate) * drift + np.sqrt(spread_rate * (2 - spread_rate) * parents) * weights @ noise[
            fittest
        ]
        spread *= np.exp(spread_rate / (1 + spread_rate) * (np.linalg.norm(drift) / np.sqrt(size - 0.5) - 1))

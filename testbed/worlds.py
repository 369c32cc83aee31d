"""The four worlds whose legibility is published, in a 12 x 10 m room; and paths to rank in any world."""

import itertools

import numpy as np

from social_metrics.core.settings import Settings
from social_metrics.core.settings.planning import OBSERVERS
from social_metrics.legibility.measure import measure_legibility
from social_metrics.legibility.world import World


def box(left, right, bottom, top):
    return [[left, bottom], [right, bottom], [right, top], [left, top]]


_ROOM = {"start": [1, 5], "bounds": {"x": [0, 12], "y": [0, 10]}}
REFERENCE = {
    "open pair": {**_ROOM, "goals": [[11, 8], [11, 2]]},
    "fan": {**_ROOM, "goals": [[11, 5], [10.397, 8.42], [10.397, 1.58]]},
    "wall": {**_ROOM, "goals": [[11, 5], [11, 9]], "obstacles": [box(5, 6, 0.5, 7)]},
    "pillar": {**_ROOM, "goals": [[11, 8], [11, 2]], "obstacles": [box(5, 7, 4, 6)], "keep_out": [box(4, 8, 6, 8)]},
}
# Of the shortest path: its length, and its legibility to the geodesic and to the straight observer.
PUBLISHED = {
    "open pair": (10.4403, 0.696756, 0.6968),
    "fan": (10.0, 0.434236, 0.4342),
    "wall": (10.8573, 0.545678, 0.4370),
    "pillar": (10.4403, 0.722170, 0.6968),
}
# The ceiling on the cost ratio, the best legibility found under it, and the certified bound that no path passes.
PUBLISHED_FRONTIER = {
    "open pair": (1.05, 0.7870, 0.8068),
    "pillar": (1.05, 0.8022, 0.8205),
    "wall": (1.10, 0.5787, 0.5915),
    "fan": (1.25, 0.4343, 0.4909),
}


def reference_world(name):
    return World.of(**REFERENCE[name])


def arcs_by_observer(world):
    """The shortest path and the shortest ones through points beside the direct line, each as both observers rate it."""
    start, goal = world.start, world.goals[0]
    left = (goal - start)[::-1] * (-1, 1)
    paths = {"shortest": world.shortest_path}
    for along, aside in itertools.product((0.25, 0.5, 0.8), (-0.2, -0.1, 0.1, 0.2)):
        via = start + along * (goal - start) + aside * left
        if (there := world.roadmap.route(start, via)) is not None:
            paths[f"{along} along, {aside} left"] = np.vstack([there, world.roadmap.route(via, goal)])
    observers = {name: Settings().changed({"legibility.observer": name}) for name in OBSERVERS}
    return [
        (label, {name: measure_legibility(world, path, settings).legibility for name, settings in observers.items()})
        for label, path in paths.items()
    ]

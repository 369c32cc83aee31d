"""The four worlds whose legibility is published, in a 12 x 10 m room."""

from social_metrics.metrics.legibility.world import World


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

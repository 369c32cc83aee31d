"""A room with a start, goals, obstacles and keep-out zones."""

import reprlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from social_metrics.core.arrays import Floats
from social_metrics.core.errors import SocialMetricsError, suggestion
from social_metrics.core.files import read_yaml, shipped
from social_metrics.legibility.polygons import Polygon
from social_metrics.legibility.roadmap import CostToGo, Roadmap

MAX_CORNERS = 500
MAX_GOALS = 100
MAX_COORDINATE = 1e7  # m: room for UTM
MAX_POINTS = 1_000_000
PATH_KEYS = ("path", "waypoints", "points", "trajectory")
_KEYS = ("start", "goals", "obstacles", "keep_out", "bounds", "priors", "name", "description", "facts")


@dataclass(frozen=True, eq=False)
class World:
    """Made by `load_world` or `World.of`, which check it."""

    start: Floats
    goals: Floats  # (n, 2), the true one first
    priors: Floats  # of the goals; they sum to 1
    obstacles: tuple[Polygon, ...]
    keep_out: tuple[Polygon, ...]
    roadmap: Roadmap
    cost_to_go: CostToGo
    shortest_path: Floats

    @staticmethod
    def of(
        start: Any, goals: Any, obstacles: Any = None, keep_out: Any = None, bounds: Any = None, priors: Any = None
    ) -> "World":
        """A world from plain lists, as its file has them."""
        origin, targets = as_points([start], "start")[0], as_points(goals, "goals", MAX_GOALS)
        solids, zones = _polygons(obstacles, "obstacle"), _polygons(keep_out, "keep_out zone")
        roadmap = Roadmap(solids, _bounds(bounds, np.vstack([origin, targets])))
        _require_free("start", origin, solids, roadmap)
        if (origin == targets[0]).all():
            raise SocialMetricsError(f"goal 1 {show_point(origin)} is the start; put the true goal first in goals")
        cost_to_go = CostToGo(roadmap, targets)
        for number, (goal, cost) in enumerate(zip(targets, cost_to_go(origin[None])[0], strict=True), 1):
            if np.isinf(cost):
                _require_free(f"unreachable goal {number}", goal, solids, roadmap)
                raise SocialMetricsError(
                    f"goal {number} {show_point(goal)} is unreachable: obstacles cut it off from the start "
                    f"{show_point(origin)}; move it, or leave a gap"
                )
        shortest = roadmap.route(origin, targets[0])
        assert shortest is not None
        return World(origin, targets, _priors(priors, len(targets)), solids, zones, roadmap, cost_to_go, shortest)


def shipped_worlds() -> dict[str, Path]:
    return {path.stem: path for path in sorted(shipped("resource", "worlds").glob("*.yaml"))}


def load_world(path: str | Path) -> World:
    """The world in a YAML file, or the shipped world of that name."""
    file = Path(path).expanduser()
    if not file.is_file():
        file = shipped_worlds().get(str(path), file)
    if not file.exists() and not file.suffix:
        raise SocialMetricsError(f"'{path}' is neither a file nor a world; {suggestion(str(path), shipped_worlds())}")
    given = read_yaml(file)
    keys = [str(key).strip().lower().replace("-", "_") for key in given]
    content = dict(zip(keys, given.values(), strict=True))
    try:
        if repeated := [key for key in _KEYS if keys.count(key) > 1]:
            raise SocialMetricsError(f"'{repeated[0]}' is given twice; join the two")
        if unknown := [key for key in content if key not in _KEYS]:
            raise SocialMetricsError(f"'{unknown[0]}' is no part of a world; {suggestion(unknown[0], _KEYS)}")
        for key, example in (("start", "[1, 5]"), ("goals", "[[11, 8], [11, 2]]")):
            if content.get(key) is None:
                raise SocialMetricsError(f"has no {key}; add a line such as '{key}: {example}'")
        return World.of(*(content.get(key) for key in _KEYS[:6]))
    except SocialMetricsError as error:
        raise SocialMetricsError(f"{path}: {error}") from None


def show_point(point: Floats) -> str:
    return f"({point[0]:.10g}, {point[1]:.10g})"


def as_points(items: Any, what: str, limit: int = MAX_POINTS) -> Floats:
    """One or more points, each `[x, y]` or `{x: ..., y: ...}`, as an array."""
    if not isinstance(items, list | tuple | np.ndarray) or not len(items):
        raise SocialMetricsError(f"{what} is {reprlib.repr(items)}, but must be a list of points: [[x, y], ...]")
    if len(items) > limit:
        raise SocialMetricsError(f"{what} has {len(items)} points; the limit is {limit}")
    points = np.empty((len(items), 2))
    for row, item in enumerate(items):
        is_named = isinstance(item, Mapping)
        pair = _numbers([item.get(axis, item.get(axis.upper())) for axis in "xy"] if is_named else item, 2)
        if pair is None:
            raise SocialMetricsError(
                f"{what} holds {reprlib.repr(item)} where a point belongs; write [x, y]: two numbers in metres "
                f"within {MAX_COORDINATE:g}, with a decimal point"
            )
        points[row] = pair
    return points


def points_in(content: Any) -> Any:
    """The content itself, or what it has under one of the usual names for a path."""
    if not isinstance(content, Mapping):
        return content
    named = {str(key).lower(): value for key, value in content.items()}
    return next((named[key] for key in PATH_KEYS if key in named), content)


def _numbers(items: Any, count: int) -> Floats | None:
    """That many usable numbers, or else None."""
    if not isinstance(items, list | tuple | np.ndarray) or len(items) != count:
        return None
    try:
        values = np.array([np.nan if isinstance(item, bool) else float(item) for item in items])
    except (TypeError, ValueError, OverflowError):
        return None
    return values if (np.abs(values) <= MAX_COORDINATE).all() else None


def _polygon(corners: Any, what: str) -> Polygon:
    try:
        return Polygon(as_points(corners, what, MAX_CORNERS))
    except ValueError as error:
        raise SocialMetricsError(f"{what} {error}") from None


def _polygons(items: Any, what: str) -> tuple[Polygon, ...]:
    if items is None:
        return ()
    if not isinstance(items, list | tuple | np.ndarray) or any(_numbers(item, 2) is not None for item in items):
        raise SocialMetricsError(
            f"each {what} must be a list of corners within a list of polygons: [[[x, y], [x, y], [x, y]], ...]"
        )
    polygons: list[Polygon] = []
    for number, corners in enumerate(items, 1):
        polygons.append(_polygon(corners, f"{what} {number}"))
        if sum(len(each.corners) for each in polygons) > MAX_CORNERS:
            raise SocialMetricsError(f"the {what}s have more than the limit of {MAX_CORNERS} corners; simplify them")
    return tuple(polygons)


def _bounds(given: Any, inhabitants: Floats) -> Polygon | None:
    """A polygon, or a box. Of the two usual orders of a box's numbers, the one holds that contains the inhabitants."""
    if given is None:
        return None
    is_list = isinstance(given, list | tuple)
    if is_list and len(given) > 2 and all(isinstance(each, list | tuple | Mapping) for each in given):
        return _polygon(given, "bounds")
    readings = _box_readings(given)
    boxes = {tuple(box) for box in readings if box is not None and (box[:2] < box[2:]).all()}
    if len(boxes) > 1:
        boxes = {box for box in boxes if ((box[:2] <= inhabitants) & (inhabitants <= box[2:])).all()}
    if len(boxes) != 1:
        raise SocialMetricsError(
            f"bounds is {reprlib.repr(given)}, which is not clearly a box around the start and the goals; "
            "write {x: [least, greatest], y: [least, greatest]}"
        )
    left, bottom, right, top = boxes.pop()
    return _polygon([(left, bottom), (right, bottom), (right, top), (left, top)], "bounds")


def _box_readings(given: Any) -> list[Floats | None]:
    """What the value may mean, as left, bottom, right, top."""
    if isinstance(given, Mapping):
        named = {str(key).lower().replace("_", ""): value for key, value in given.items()}
        ranges = [_numbers(named.get(axis, [named.get(f"{axis}min"), named.get(f"{axis}max")]), 2) for axis in "xy"]
        return [None if ranges[0] is None or ranges[1] is None else np.array(ranges).T.ravel()]
    if (size := _numbers(given, 2)) is not None:
        return [np.r_[0, 0, size]]
    is_two_pairs = isinstance(given, list | tuple) and len(given) == 2
    numbers = as_points(given, "bounds").ravel() if is_two_pairs else _numbers(given, 4)
    return [] if numbers is None else [numbers, numbers[[0, 2, 1, 3]]]


def _priors(given: Any, count: int) -> Floats:
    weights = np.ones(count) if given is None else _numbers(given, count)
    if weights is None or (weights <= 0).any():
        raise SocialMetricsError(f"priors is {reprlib.repr(given)}, but must be {count} numbers above 0, one a goal")
    return weights / weights.sum()


def _require_free(what: str, point: Floats, obstacles: tuple[Polygon, ...], roadmap: Roadmap) -> None:
    if not roadmap.is_within_bounds(point[None])[0]:
        raise SocialMetricsError(f"{what} {show_point(point)} is outside the bounds; move it, or widen them")
    if np.isinf(roadmap.legs(point[None], point[None])).all():
        holders = (number for number, each in enumerate(obstacles, 1) if each.beyond_edges(point[None]).max() <= 0)
        raise SocialMetricsError(f"{what} {show_point(point)} is inside obstacle {next(holders, 1)}; move it out")

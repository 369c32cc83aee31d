"""Legibility of the path that the robot really drives, as it goes and afterwards."""

import math
from dataclasses import dataclass

import numpy as np

from social_metrics.core.arrays import Floats
from social_metrics.core.settings.planning import LegibilitySettings
from social_metrics.core.trajectories import Track
from social_metrics.core.vectors import norm
from social_metrics.legibility.measure import MAX_STEPS, obstruction, time_to_confidence
from social_metrics.legibility.observer import Observer, legibility_of
from social_metrics.legibility.world import World


@dataclass(frozen=True, eq=False)
class Progress:
    """A drive so far. What is undefined is NaN, as legibility is before the robot moves and after an obstacle."""

    belief: Floats  # in each goal, now
    legibility: float
    time_to_confidence: float  # s from setting off
    length: float
    cost_ratio: float  # if the rest of the way were the shortest
    min_clearance: float
    keep_out_entries: int
    arrived: bool


class Drive:
    """One drive, from the first position given until the true goal.

    A position counts once it is a step from the last that counted, so a pose that jitters at rest adds no length.
    """

    def __init__(self, world: World, settings: LegibilitySettings, t: float, position: Floats) -> None:
        self._world, self._settings = world, settings
        self._observer = Observer.of(world, settings)
        self._points, self._times = [position], [t]
        self._belief, self._true_belief = world.priors, [float(world.priors[0])]
        self._arc = [0.0]
        self._zones: set[int] = set()
        self._obstructed = False
        self._clearance = self._cost_ratio = math.nan
        self._nearest_miss = math.inf
        self.arrived = self._finished = False

    def add(self, t: float, position: Floats) -> None:
        """Take in the robot's next position. The drive ends where it comes nearest to the goal after arriving."""
        if self._finished:
            return
        if norm(position - self._points[-1]) < self._settings.step:
            if len(self._points) == 1:
                self._times[0] = t
            return
        miss = float(norm(position - self._world.goals[0]))
        self._finished = (self.arrived and miss > self._nearest_miss) or len(self._points) >= MAX_STEPS
        if not self._finished:
            self._points.append(position)
            self._times.append(t)
            self._nearest_miss = miss
            self.arrived = miss <= self._settings.arrival_radius

    def progress(self) -> Progress:
        self._measure_new_points()
        arc, belief = np.array(self._arc), np.array(self._true_belief)
        legibility = confident_at = math.nan
        if arc[-1] and not self._obstructed:
            # Along the arc, as for a planned path: waiting for someone to pass changes nothing.
            stations = np.linspace(0, arc[-1], min(MAX_STEPS, math.ceil(arc[-1] / self._settings.step)) + 1)
            legibility = float(legibility_of(np.interp(stations, arc, belief), stations))
            confident_at = time_to_confidence(belief, np.array(self._times) - self._times[0], self._settings)
        return Progress(
            self._belief,
            legibility,
            confident_at,
            self._arc[-1],
            self._cost_ratio,
            self._clearance,
            len(self._zones),
            self.arrived,
        )

    def _measure_new_points(self) -> None:
        world, stretch = self._world, np.array(self._points[len(self._arc) - 1 :])
        if len(stretch) < 2:
            return
        belief = self._observer.belief(np.vstack([self._points[0], stretch[1:]]))
        self._belief = belief[:, -1]
        self._true_belief += belief[0, 1:].tolist()
        self._arc += (self._arc[-1] + np.cumsum(norm(np.diff(stretch, axis=0)))).tolist()
        self._zones |= {number for number, zone in enumerate(world.keep_out) if zone.is_entered_along(stretch)}
        self._obstructed = self._obstructed or bool(obstruction(world, stretch))
        self._clearance = float(np.fmin.reduce([self._clearance, *(o.clearance(stretch) for o in world.obstacles)]))
        from_start, to_go = world.cost_to_go(np.array([self._points[0], stretch[-1]]))[:, 0]
        is_defined = not self._obstructed and 0 < from_start < math.inf
        self._cost_ratio = float((self._arc[-1] + to_go) / from_start) if is_defined else math.nan


def driven_legibility(robot: Track, world: World, settings: LegibilitySettings) -> dict[str, float]:
    """The columns that a world adds to a trial's row."""
    drive = Drive(world, settings, float(robot.t[0]), robot.position[0])
    for t, position in zip(robot.t.tolist(), robot.position, strict=True):
        drive.add(t, position)
    progress = drive.progress()
    return {
        "legibility": progress.legibility,
        "time_to_confidence": progress.time_to_confidence,
        "cost_ratio": progress.cost_ratio,
        "obstacle_clearance": progress.min_clearance,
        "keep_out_entries": progress.keep_out_entries,
        "reached_goal": int(progress.arrived),
    }

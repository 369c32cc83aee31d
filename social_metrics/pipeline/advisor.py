"""Advice for a planner, from the latest people. `now` is always an arrival time, on a steady clock."""

import dataclasses
import math
from collections.abc import Sequence

from social_metrics.core.arrays import Floats
from social_metrics.core.errors import SocialMetricsError
from social_metrics.core.health import Finding, Level
from social_metrics.core.scene import People, Scene
from social_metrics.core.settings import Settings
from social_metrics.core.vectors import norm
from social_metrics.engagement.spaces import Group
from social_metrics.legibility.driven import Drive, Progress
from social_metrics.legibility.world import load_world
from social_metrics.planning.nav2 import Costmap, draw_costmap, highest_limit, speed_limit
from social_metrics.planning.scores import Candidates, PathScores, people_age, score_paths


class AdvisorStage:
    """Keeps the latest people and groups, and answers from them for as long as they are fresh."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._world = load_world(settings.legibility.world) if settings.legibility.world else None
        self.scene: Scene | None = None
        self._groups: Sequence[Group] = ()
        self._scene_arrival = self._groups_arrival = -math.inf
        self._limit = highest_limit(settings)
        self._drive: Drive | None = None
        self._nearest_to_start = math.inf

    def on_scene(self, scene: Scene, now: float) -> Progress | None:
        """Take in people. Returns the legibility of the drive so far, if the settings give a world."""
        last = self.scene
        if scene.robot is None or (last and (scene.run_id, scene.t) == (last.run_id, last.t)):
            return None
        if last and (scene.run_id != last.run_id or scene.t < last.t):
            self._groups, self._drive = (), None
        self.scene, self._scene_arrival = scene, now
        limit = speed_limit(scene.robot, scene.people, self._settings)
        # With the sensors silent, a person who drops out of the scene may well be there still.
        self._limit = min(limit, self._limit) if self.is_stale(now) else limit
        return self._follow(scene.t, scene.robot.position)

    def on_groups(self, groups: Sequence[Group], now: float) -> None:
        self._groups, self._groups_arrival = groups, now

    def people_age(self, now: float) -> float:
        return people_age(self.scene, now - self._scene_arrival) if self.scene else math.nan

    def is_stale(self, now: float) -> bool:
        return not self.people_age(now) <= self._settings.advisor.stale_after

    def speed_limit(self, now: float) -> float:
        """Losing sight of the people never raises the limit."""
        return min(self._limit, self._settings.advisor.stale_speed_limit) if self.is_stale(now) else self._limit

    def costmap(self, now: float) -> Costmap | None:
        """None before the first people. Empty once they are stale, since Nav2 would keep their ghosts for ever."""
        if not (self.scene and self.scene.robot):
            return None
        people, groups = (People.of(), ()) if self.is_stale(now) else (self.scene.people, self._fresh_groups(now))
        return draw_costmap(self.scene.robot.position, people, groups, self._settings)

    def score(self, candidates: Candidates, now: float) -> PathScores:
        scene = self.scene
        if scene is None:
            raise SocialMetricsError("no people have come on `pedestrians` yet; start the tracker")
        if candidates.frame.lstrip("/") not in ("", scene.frame.lstrip("/")):
            raise SocialMetricsError(
                f"the paths are in '{candidates.frame}' and the people in '{scene.frame}'; transform the paths"
            )
        scores = score_paths(
            scene,
            candidates.paths,
            candidates.t,
            self._settings,
            now=candidates.start,
            groups=self._fresh_groups(now),
            goals=candidates.goals,
            world=self._world,
        )
        age = max(scores.people_age, self.people_age(now))
        return dataclasses.replace(scores, people_age=age, stale=scores.stale or self.is_stale(now))

    def findings(self, now: float) -> list[Finding]:
        if not self.is_stale(now):
            return [Finding("advice", Level.OK, "ok")]
        text = f"the people are stale, so the speed limit is {self.speed_limit(now):.2f} m/s and the cost map is empty"
        return [Finding("advice", Level.WARN, f"{text}; check the tracker and its sensors")]

    def _fresh_groups(self, now: float) -> Sequence[Group]:
        return self._groups if now - self._groups_arrival <= self._settings.advisor.stale_after else ()

    def _follow(self, t: float, position: Floats) -> Progress | None:
        if self._world is None:
            return None
        chosen = self._settings.legibility
        # Each visit to the world's start begins a new drive, from where the robot came nearest to it.
        miss = float(norm(position - self._world.start))
        is_at_start = miss <= chosen.arrival_radius
        if self._drive is None or (is_at_start and miss < self._nearest_to_start):
            self._drive = Drive(self._world, chosen, t, position)
        self._nearest_to_start = min(miss, self._nearest_to_start) if is_at_start else math.inf
        self._drive.add(t, position)
        return self._drive.progress()

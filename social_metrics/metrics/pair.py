"""The robot and one person on common times, and the metrics of each step."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from social_metrics.core.arrays import Bools, Floats
from social_metrics.core.settings import Settings
from social_metrics.core.vectors import norm
from social_metrics.metrics import conflict
from social_metrics.metrics.classic import zones_overlap
from social_metrics.motion.prediction import distance_after, pttc, time_to_closest, time_to_collision
from social_metrics.motion.spline import SAME_MOMENT, Estimate, distinct, subdivided

NOTABLE_GAP = 0.5  # s
BRIDGE_STEPS = 20  # a notable gap may hide the whole pass, so it is filled with this many steps


@dataclass(frozen=True, eq=False)
class Pair:
    """All arrays are by step. Those of comfort come from the sharp estimates."""

    robot: Estimate
    person: Estimate
    settings: Settings

    @staticmethod
    def while_both_seen(robot: Estimate, person: Estimate, settings: Settings) -> "Pair | None":
        """The two at every time that either was sampled; None if they have no time in common."""
        robot_t, person_t = robot.sharp.t, person.sharp.t
        first, last = max(robot_t[0], person_t[0]), min(robot_t[-1], person_t[-1]) + SAME_MOMENT
        t = np.union1d(*(each[slice(*np.searchsorted(each, [first, last]))] for each in (robot_t, person_t)))
        if not len(t):
            return None
        t = _bridged(t[distinct(t)])
        return Pair(robot.at(t), person.at(t), settings)

    def cut(self, steps: slice) -> "Pair":
        return Pair(self.robot.cut(steps), self.person.cut(steps), self.settings)

    @property
    def t(self) -> Floats:
        return self.robot.sharp.t

    @cached_property
    def r(self) -> Floats:
        return self.person.sharp.position - self.robot.sharp.position

    @cached_property
    def v(self) -> Floats:
        return conflict.believed(self.person.sharp.velocity - self.robot.sharp.velocity, conflict.STILL)

    @cached_property
    def distance(self) -> Floats:
        return norm(self.r)

    @cached_property
    def fine_distance(self) -> tuple[Floats, Floats]:
        """Times and distances of each step and, between each two, of the closest point on the way."""
        chords = np.diff(self.r, axis=0)
        share = np.minimum(time_to_closest(self.r[:-1], chords), 1.0)
        t, distance = np.repeat(self.t, 2)[:-1], np.repeat(self.distance, 2)[:-1]
        t[1::2] += share * np.diff(self.t)
        distance[1::2] = distance_after(self.r[:-1], chords, share)
        return t, distance

    @cached_property
    def overlap(self) -> Bools:
        return zones_overlap(self.r, self.robot.sharp.velocity, self.person.sharp.velocity, self.settings)

    @cached_property
    def min_ttc(self) -> float:
        discs = self.settings.conflict.robot_radius + self.settings.conflict.person_radius
        if self.fine_distance[1].min() < discs:
            return 0.0
        return float(time_to_collision(self.r, self.v, discs).min())

    def steps(self, approaching: Bools) -> dict[str, Floats]:
        """The per-step table. Where the two are not `approaching`, their velocities predict nothing."""
        robot, person, reach = self.robot.steady, self.person.steady, self.settings.conflict.reach
        r, v = person.position - robot.position, person.velocity - robot.velocity
        velocity_std = np.hypot(robot.velocity_std, person.velocity_std)
        min_speed = np.where(approaching, conflict.noise_floor(velocity_std), np.inf)
        pdce, ttce = conflict.predicted_encounter(r, v, min_speed)
        by_robot, by_human = conflict.contributions(
            (r[1:] + r[:-1]) / 2,
            robot.velocity[:-1],
            robot.velocity[1:],
            person.velocity[:-1],
            person.velocity[1:],
            reach,
            min_speed[1:],
        )
        position_std = np.hypot(robot.position_std, person.position_std)
        return {
            **self.person.sharp.columns(),
            "distance": self.distance,
            "pdce": pdce,
            "ttce": ttce,
            "potential": conflict.conflict_potential(r, v, reach, min_speed),
            "potential_std": conflict.potential_std(position_std, velocity_std, ttce, reach),
            "contribution_robot": np.append(np.nan, by_robot),
            "contribution_human": np.append(np.nan, by_human),
            "pttc": pttc(self.r, self.v),
        }


def _bridged(t: Floats) -> Floats:
    fillings = [
        subdivided(t[step : step + 2], BRIDGE_STEPS)[1:-1]
        for step in np.flatnonzero(np.diff(t) > NOTABLE_GAP + SAME_MOMENT)
    ]
    return np.sort(np.concatenate([t, *fillings]))

"""An onlooker who takes the robot to be efficient, and so believes in the goals that its motion has served."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from social_metrics.core.arrays import Floats
from social_metrics.core.settings.planning import LegibilitySettings
from social_metrics.core.vectors import norm
from social_metrics.legibility.roadmap import CostToGo
from social_metrics.legibility.world import World


@dataclass(frozen=True)
class Observer:
    """The Boltzmann-rational observer of Dragan, Lee and Srinivasa (2013): their probability of a goal, given a path.

        P(G | x)  is proportional to  P(G) exp(beta (C(S, G) - C(x, G)))

    S is the start, x the robot's position, and C the optimal cost-to-go. The cost of the path so far, which the paper
    has too, is the same for every goal and cancels. Departures: cost is length, as in Kazmi's benchmark, and beta is
    the setting `legibility.rationality`.
    """

    cost_to_go: Callable[[Floats], Floats]  # C, from points (n, 2) to (n, goals)
    priors: Floats
    rationality: float

    @staticmethod
    def of(world: World, settings: LegibilitySettings) -> "Observer":
        is_geodesic = settings.observer == "geodesic"
        cost_to_go = world.cost_to_go if is_geodesic else _straight_to(world.goals)
        return Observer(cost_to_go, world.priors, settings.rationality)

    @staticmethod
    def of_goals(goals: Floats, world: World | None, settings: LegibilitySettings) -> "Observer":
        """For goals that are equally likely, among the obstacles of the world if there is one."""
        is_geodesic = world is not None and settings.observer == "geodesic"
        cost_to_go = CostToGo(world.roadmap, goals) if world and is_geodesic else _straight_to(goals)
        return Observer(cost_to_go, np.full(len(goals), 1 / len(goals)), settings.rationality)

    def belief(self, paths: Floats) -> Floats:
        """From paths (..., points, 2), each watched from its first point, to (goals, ..., points).

        NaN where the observer knows no way to any goal.
        """
        costs = np.ascontiguousarray(self.cost_to_go(paths.reshape(-1, 2)).T).reshape(-1, *paths.shape[:-1])
        with np.errstate(invalid="ignore"):
            evidence = self.rationality * (costs[..., :1] - costs)
            odds = np.exp(evidence - evidence.max(axis=0)) * self.priors.reshape(-1, *[1] * (costs.ndim - 1))
            return odds / odds.sum(axis=0)


def legibility_of(true_belief: Floats, t: Floats) -> Floats:
    """The legibility score of Dragan, Lee and Srinivasa (2013), with their weight f(t) = T - t, over the last axis.

        L = sum P(G* | x_i) (T - t_i) / sum (T - t_i)

    G* is the true goal. Sums over the samples stand for the paper's integrals.
    """
    to_go = t[-1] - t
    return true_belief @ to_go / to_go.sum()


def _straight_to(goals: Floats) -> Callable[[Floats], Floats]:
    return lambda points: np.array([norm(points - goal) for goal in goals]).T

"""Fitting step functions: one threshold for a yes or no, or a sum of steps in several variables for a rating."""

import math
from typing import NamedTuple

import numpy as np

from social_metrics.core.arrays import Bools, Floats, Ints

_DIGITS = 3  # values that agree to a millimetre or a millisecond are never told apart
_MIN_BIN_TRIALS, _MIN_BIN_SHARE = 5, 0.05
_MAX_EDGES = 3  # for one variable, as in the study's own table
_MAX_STEPS = 10
# A step has a height and a place, and its place is the best of many. BIC would charge it 2 ln n.
_STEP_COST = 2.5


class Step(NamedTuple):
    """A rise of the rating by `height`, from `edge` on, in the variable of that column."""

    column: int
    edge: float
    height: float = math.nan


def _between(below: Floats, above: Floats) -> float:
    return round(float(below + above) / 2, _DIGITS + 1)


def best_threshold(values: Floats, positive: Bools) -> float:
    """The edge from which on to say yes, for the best balanced accuracy. NaN if values or answers do not vary."""
    levels, level = np.unique(values.round(_DIGITS), return_inverse=True)
    if len(levels) < 2 or positive.all() or not positive.any():
        return math.nan
    no, yes = (np.bincount(level[side], minlength=len(levels)).cumsum()[:-1] for side in (~positive, positive))
    merit = no * positive.sum() - yes * (~positive).sum()
    best = np.flatnonzero(merit == merit.max())
    middle = best[len(best) // 2]
    return _between(levels[middle], levels[middle + 1])


def strongest_step(values: Floats, ratings: Floats, orders: Ints) -> Floats:
    """The most squared error that one edge in `values` explains, for the ratings in each row of `orders`."""
    known = np.flatnonzero(~np.isnan(values))
    rising = known[np.argsort(values[known], kind="stable")]
    below = np.arange(1, len(rising))
    allowed = (np.diff(values[rising].round(_DIGITS)) > 0) & _leaves_room(below, len(rising))
    if not allowed.any():
        return np.zeros(len(orders))
    arranged = ratings[orders[:, rising]]
    sums = (arranged - arranged.mean(axis=1, keepdims=True)).cumsum(axis=1)[:, :-1]
    return (sums**2 / (below * (1 - below / len(rising))))[:, allowed].max(axis=1)


def _least_bin(trials: int) -> float:
    return max(_MIN_BIN_TRIALS, _MIN_BIN_SHARE * trials)


def _leaves_room(below: Ints, trials: int) -> Bools:
    return np.minimum(below, trials - below) >= _least_bin(trials)


def fit_steps(variables: Floats, ratings: Floats) -> list[Step]:
    """Least squares, a step at a time, for as long as a step pays its cost. The first is always taken.

    Args:
        variables: (trials, columns), all finite.
    """
    search = _Search(variables.round(_DIGITS), ratings)
    worth = len(ratings) ** (-_STEP_COST / len(ratings))
    steps: list[Step] = []
    while len(steps) < _MAX_STEPS:
        step, left = search.next_step(steps)
        if step is None or (steps and left > worth):
            break
        steps.append(step)
        # An earlier edge was placed without knowing of the new one.
        for _ in steps[1:]:
            moved = steps.pop(0)
            steps.append(search.next_step(steps)[0] or moved)
    heights = np.linalg.lstsq(search.design(steps), ratings, rcond=None)[0][1:]
    return sorted(step._replace(height=float(height)) for step, height in zip(steps, heights, strict=True))


class _Search:
    """Tries every edge of every variable at once, by running sums over the sorted trials."""

    def __init__(self, variables: Floats, ratings: Floats) -> None:
        self._variables, self._ratings = variables, ratings
        self._order = np.argsort(variables, axis=0, kind="stable")
        self._sorted = np.take_along_axis(variables, self._order, axis=0)
        self._below = np.arange(1, len(ratings))[:, None]

    def design(self, steps: list[Step]) -> Floats:
        columns = [self._variables[:, step.column] >= step.edge for step in steps]
        return np.column_stack([np.ones(len(self._ratings)), *columns])

    def next_step(self, steps: list[Step]) -> tuple[Step | None, float]:
        """The best further step, and the share of the squared error that it leaves."""
        basis = np.linalg.qr(self.design(steps))[0]
        residual = self._ratings - basis @ (basis.T @ self._ratings)
        novelty = self._below - (basis[self._order].cumsum(axis=0)[:-1] ** 2).sum(axis=2)
        allowed = self._allowed(steps) & (novelty > 1e-6)
        error = residual @ residual
        if not allowed.any() or error < 1e-9:
            return None, 1.0
        gain = np.where(allowed, residual[self._order].cumsum(axis=0)[:-1] ** 2 / np.maximum(novelty, 1e-6), -1)
        # Rounded, so that of two variables that split the trials alike, the first always wins.
        column, row = divmod(int(gain.T.round(9).argmax()), len(gain))
        return Step(column, _between(*self._sorted[row : row + 2, column])), 1 - gain[row, column] / error

    def _allowed(self, steps: list[Step]) -> Bools:
        trials = len(self._ratings)
        allowed = _leaves_room(self._below, trials) & (np.diff(self._sorted, axis=0) > 0)
        for step in steps:
            taken = np.searchsorted(self._sorted[:, step.column], step.edge)
            full = sum(other.column == step.column for other in steps) >= _MAX_EDGES
            allowed[:, step.column] &= (np.abs(self._below[:, 0] - taken) >= _least_bin(trials)) & (not full)
        return allowed

"""How strongly each variable goes with the ratings."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from social_metrics.core.arrays import Floats, Ints
from social_metrics.offline.study.resampling import (
    bootstrap_counts,
    holm,
    numbered,
    permutation_p,
    ratio,
    shuffles,
    with_interval,
)

PERMUTATIONS = 1000
_MIN_TRIALS = 4  # any two points correlate perfectly, and three nearly always do
_COLUMNS = (
    *("variable", "trials", "participants", "dcor", "dcor_by_chance", "p_by_trial", "p_by_participant"),
    *("p_holm", "spearman", "spearman_low", "spearman_high"),
)


def distance_correlation(x: Floats, y: Floats, orders: Ints | None = None) -> Floats:
    """Szekely's distance correlation of x with y, or with y in each row of `orders`. NaN if either is constant."""
    arranged = y[None] if orders is None else y[orders]
    scale = math.sqrt(_squared_covariance(x, x[None])[0] * _squared_covariance(y, y[None])[0])
    return np.sqrt(ratio(_squared_covariance(x, arranged), scale))


def _squared_covariance(x: Floats, rows: Floats) -> Floats:
    """In one dimension it is 4 times the integral of (F_xy - F_x F_y)^2, which needs no matrix of distances."""
    order = np.argsort(x, kind="stable")
    gaps, rows, count = np.diff(x[order]), rows[:, order], len(x)
    levels = np.unique(rows[0])
    total = np.zeros(len(rows))
    for level, step in zip(levels[:-1], np.diff(levels), strict=True):
        joint = np.cumsum(rows <= level, axis=1) / count
        total += step * ((joint[:, :-1] - joint[0, -1] * np.arange(1, count) / count) ** 2 @ gaps)
    return 4 * total


def midranks(values: Floats, weights: Floats) -> Floats:
    """For each value, the weight of the smaller ones and half that of the equal ones. A row for each row of weights."""
    order = np.argsort(values, kind="stable")
    before = np.hstack([np.zeros((len(weights), 1)), np.cumsum(weights[:, order], axis=1)])
    first, last = values[order].searchsorted(values, "left"), values[order].searchsorted(values, "right")
    return (before[:, first] + before[:, last]) / 2


def _spearman(x: Floats, y: Floats, weights: Floats) -> Floats:
    middle = weights.sum(axis=1, keepdims=True) / 2
    a, b = midranks(x, weights) - middle, midranks(y, weights) - middle
    return ratio((weights * a * b).sum(axis=1), np.sqrt((weights * a * a).sum(axis=1) * (weights * b * b).sum(axis=1)))


def correlations(trials: pd.DataFrame, variables: Sequence[str], seed: int) -> pd.DataFrame:
    """A row for each variable, over the trials in which it is finite."""
    rows = [{"variable": name, **_correlate(trials[np.isfinite(trials[name])], name, seed)} for name in variables]
    table = pd.DataFrame(rows, columns=_COLUMNS)
    return table.assign(p_holm=holm(table["p_by_participant"]))


def _correlate(trials: pd.DataFrame, name: str, seed: int) -> dict[str, float]:
    x, y, units = trials[name].to_numpy(float), trials["rating"].to_numpy(float), numbered(trials["unit"])
    count = trials["unit"].nunique()
    row = {"trials": len(x), "participants": count}
    # Rounding noise in a variable that was held constant is no variation.
    if len(x) < _MIN_TRIALS or np.allclose(x, x[0], rtol=1e-9, atol=1e-9):
        return row
    observed = distance_correlation(x, y)[0]
    freely = distance_correlation(x, y, shuffles(np.arange(len(x)), PERMUTATIONS, seed))
    in_blocks = distance_correlation(x, y, shuffles(units, PERMUTATIONS, seed))
    return {
        **row,
        "dcor": observed,
        "dcor_by_chance": in_blocks.mean(),
        "p_by_trial": permutation_p(observed, freely),
        "p_by_participant": permutation_p(observed, in_blocks),
        **with_interval("spearman", _spearman(x, y, bootstrap_counts(np.zeros(count), seed)[:, units]), count),
    }

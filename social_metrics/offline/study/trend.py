"""Whether people get used to the robot: ratings against the order of their trials."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import stats

from social_metrics.offline.study.resampling import ALPHA

EVERYONE = "(all)"
_MIN_POINTS = 3
_SLOPE_COLUMNS = (
    *("condition", "trials", "slope", "p_by_trial"),
    *("participants", "own_slope", "own_slope_low", "own_slope_high", "p_by_participant"),
)


def _groups(trials: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    ordered = trials.dropna(subset=["order"])
    if ordered["condition"].nunique() > 1:
        yield from ordered[ordered["condition"] != ""].groupby("condition")
    if len(ordered):
        yield EVERYONE, ordered


def ratings_by_order(trials: pd.DataFrame) -> pd.DataFrame:
    """The mean rating of the first trial, the second and so on, for each condition and for all."""
    rows = [
        (condition, order, len(ratings), ratings.mean(), ratings.std(), 100 * ratings.std() / ratings.mean())
        for condition, group in _groups(trials)
        for order, ratings in group.groupby("order")["rating"]
    ]
    return pd.DataFrame(rows, columns=["condition", "order", "trials", "mean", "sd", "sd_percent"])


def slopes(trials: pd.DataFrame) -> pd.DataFrame:
    """Rating points a trial: one line through all trials, and the mean of each participant's own line."""
    rows = [
        {"condition": condition, "trials": len(group), **_pooled(group), **_own(group)}
        for condition, group in _groups(trials)
    ]
    return pd.DataFrame(rows, columns=_SLOPE_COLUMNS)


def _slope(trials: pd.DataFrame) -> float:
    order = trials["order"] - trials["order"].mean()
    return (order * (trials["rating"] - trials["rating"].mean())).sum() / (order**2).sum()


def _pooled(trials: pd.DataFrame) -> dict[str, float]:
    if trials["order"].nunique() < 2:
        return {}
    testable = len(trials) >= _MIN_POINTS and trials["rating"].nunique() > 1
    p = stats.linregress(trials["order"].to_numpy(), trials["rating"].to_numpy()).pvalue if testable else math.nan
    return {"slope": _slope(trials), "p_by_trial": p}


def _own(trials: pd.DataFrame) -> dict[str, float]:
    own = np.array([_slope(theirs) for _, theirs in trials.groupby("unit") if theirs["order"].nunique() > 1])
    row = {"participants": len(own), "own_slope": own.mean() if len(own) else math.nan}
    if len(own) < _MIN_POINTS or np.allclose(own, own[0]):
        return row
    low, high = stats.t.interval(1 - ALPHA, len(own) - 1, own.mean(), stats.sem(own))
    return {**row, "own_slope_low": low, "own_slope_high": high, "p_by_participant": stats.ttest_1samp(own, 0).pvalue}

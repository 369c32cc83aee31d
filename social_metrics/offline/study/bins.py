"""The ratings in each bin of each comfort variable."""

import itertools
import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from social_metrics.core.arrays import Floats
from social_metrics.core.settings.metrics import COMFORT_VARIABLES, ComfortSettings
from social_metrics.metrics.comfort import bin_weight
from social_metrics.offline.study.refit import COMFORTABLE_FROM

_SCORE_EDGES = (2.0, 4.0, 6.0, 8.0, 10.0)


class Bin(NamedTuple):
    """The trials from `low` up to, but not including, `high`."""

    low: float
    high: float
    weight: float
    ratings: Floats


def binned(trials: pd.DataFrame, settings: ComfortSettings) -> dict[str, list[Bin]]:
    """The six variables in the bins of the settings, and the composite."""
    layouts = {name: settings.bins(name) for name in COMFORT_VARIABLES}
    layouts["comfort_score"] = _SCORE_EDGES, (math.nan,) * (len(_SCORE_EDGES) + 1)
    ratings = trials["rating"].to_numpy(float)
    bins = {}
    for name, (edges, weights) in layouts.items():
        index = bin_weight(trials[name], edges, range(len(weights)))
        bounds = itertools.pairwise((-math.inf, *edges, math.inf))
        bins[name] = [Bin(low, high, weights[i], ratings[index == i]) for i, (low, high) in enumerate(bounds)]
    return bins


def bin_table(bins: dict[str, list[Bin]]) -> pd.DataFrame:
    rows = []
    for name, own in bins.items():
        for low, high, weight, values in own:
            ratings = pd.Series(values, dtype=float)
            edges = np.where(np.isfinite([low, high]), [low, high], np.nan)
            spread = ratings.mean(), ratings.std(), *ratings.quantile([0.25, 0.5, 0.75])
            rows.append((name, *edges, weight, len(ratings), *spread, (ratings >= COMFORTABLE_FROM).mean()))
    columns = ["variable", "from", "below", "weight", "trials", "mean", "sd", "q1", "median", "q3", "comfortable_share"]
    return pd.DataFrame(rows, columns=columns)

"""New bins, weights and thresholds for the comfort predictors, and a test of them on people they have not met."""

import math
from typing import Any

import numpy as np
import pandas as pd

from social_metrics.core.arrays import Floats
from social_metrics.core.settings.metrics import COMFORT_VARIABLES, ComfortSettings
from social_metrics.metrics.comfort import predict_comfort
from social_metrics.offline.study.association import PERMUTATIONS
from social_metrics.offline.study.resampling import numbered, permutation_p, shuffles
from social_metrics.offline.study.steps import best_threshold, fit_steps, strongest_step

COMFORTABLE_FROM = 4.0
# Each predictor's verdict, and the setting that holds its threshold.
PREDICTORS = {
    "distance": ("comfortable_by_distance", "distance_threshold"),
    "pttc": ("comfortable_by_pttc", "pttc_threshold"),
    "composite": ("comfortable", "score_threshold"),
}
MIN_TRIALS, MIN_OF_EACH_KIND = 20, 5

_PUBLISHED = ComfortSettings()
_TOP_SCORE = 12.0
_LARGEST_EDGE = 1000.0  # the settings' limit; also stands in for the PTTC of someone who never approached
_MIN_COVERAGE = 0.8  # a variable that fewer trials have would cost the fit more than it brings
_MAX_FOLDS = 200
_SPEED_MARGIN, _TOP_SPEED = 0.1, 20.0


def variables_of(trials: pd.DataFrame) -> Floats:
    """(trials, the six variables)."""
    return trials[list(COMFORT_VARIABLES)].to_numpy(float).clip(0, _LARGEST_EDGE)


def verdicts(variables: Floats, settings: ComfortSettings) -> Floats:
    """(trials, predictors): 1, 0 or NaN, just as the live node would say."""
    predicted = predict_comfort(dict(zip(COMFORT_VARIABLES, variables.T, strict=True)), settings)
    return np.column_stack([getattr(predicted, verdict) for verdict, _ in PREDICTORS.values()])


def fit(variables: Floats, ratings: Floats) -> dict[str, Any]:
    """Values for the `comfort` settings. A predictor that these trials cannot determine has no threshold there."""
    comfortable = ratings >= COMFORTABLE_FROM
    values = _composite(variables, ratings)
    for name, variable in (("distance_threshold", "min_distance"), ("pttc_threshold", "min_pttc")):
        column = variables[:, COMFORT_VARIABLES.index(variable)]
        known = ~np.isnan(column)
        if not math.isnan(threshold := best_threshold(column[known], comfortable[known])):
            values[name] = threshold
    speeds = variables[:, COMFORT_VARIABLES.index("robot_speed")]
    if len(speeds := speeds[(speeds > _SPEED_MARGIN) & (speeds < _TOP_SPEED / 2)]):
        limits = (1 - _SPEED_MARGIN) * speeds.min(), (1 + _SPEED_MARGIN) * speeds.max()
        values["study_speeds"] = tuple(round(float(limit), 2) for limit in limits)
    return values


def _composite(variables: Floats, ratings: Floats) -> dict[str, Any]:
    usable = np.isnan(variables).mean(axis=0) <= 1 - _MIN_COVERAGE
    whole = ~np.isnan(variables[:, usable]).any(axis=1)
    variables, ratings = np.where(usable, variables, 0)[whole], ratings[whole]
    if len(ratings) < 2 or not (steps := fit_steps(variables, ratings)):
        return {}
    by_column = [[step for step in steps if step.column == column] for column in range(len(COMFORT_VARIABLES))]
    levels = [np.cumsum([0, *(step.height for step in own)]) for own in by_column]
    if not (span := sum(np.ptp(level) for level in levels)) > 1e-9:
        return {}
    values: dict[str, Any] = {}
    for name, own, level in zip(COMFORT_VARIABLES, by_column, levels, strict=True):
        # A ROS parameter cannot be an empty list, so an unused variable keeps its published edges, with no points.
        edges = values[f"{name}_edges"] = tuple(step.edge for step in own) or _PUBLISHED.bins(name)[0]
        # Rounded down, so that the sum stays within the published range.
        weights = np.floor((level - level.min()) * _TOP_SCORE / span * 100 + 1e-6) / 100
        values[f"{name}_weights"] = tuple(np.broadcast_to(weights, len(edges) + 1).tolist())
    scores = predict_comfort(dict(zip(COMFORT_VARIABLES, variables.T, strict=True)), ComfortSettings(**values))[0]
    threshold = best_threshold(scores, ratings >= COMFORTABLE_FROM)
    return {} if math.isnan(threshold) else {**values, "score_threshold": threshold}


def refitted_verdicts(variables: Floats, values: dict[str, Any]) -> Floats:
    """`verdicts` under the result of `fit`; NaN for a predictor that it left out."""
    fitted = [threshold in values for _, threshold in PREDICTORS.values()]
    return np.where(fitted, verdicts(variables, ComfortSettings(**values)), np.nan)


def held_out_verdicts(trials: pd.DataFrame) -> Floats:
    """Each participant's verdicts from a whole new fit, the choice of variables included, to everyone else."""
    variables, ratings = variables_of(trials), trials["rating"].to_numpy(float)
    folds = numbered(trials["unit"]) % _MAX_FOLDS
    predicted = np.full((len(trials), len(PREDICTORS)), np.nan)
    for fold in np.unique(folds) if folds.any() else ():
        out = folds == fold
        predicted[out] = refitted_verdicts(variables[out], fit(variables[~out], ratings[~out]))
    return predicted


def search_p(trials: pd.DataFrame, seed: int) -> dict[str, float]:
    """For each predictor: how often ratings permuted by participant offer as strong a step in its variables.

    Leaving participants out cannot tell this. A pattern that chance put in the whole sample is in every fold too.
    """
    ratings = trials["rating"].to_numpy(float)
    orders = np.vstack([np.arange(len(trials)), shuffles(numbered(trials["unit"]), PERMUTATIONS, seed)])
    columns = zip(COMFORT_VARIABLES, variables_of(trials).T, strict=True)
    by_variable = {name: strongest_step(values, ratings, orders) for name, values in columns}
    strengths = by_variable["min_distance"], by_variable["min_pttc"], np.max(list(by_variable.values()), axis=0)
    return {name: permutation_p(found[0], found[1:]) for name, found in zip(PREDICTORS, strengths, strict=True)}

"""The comfort predictors against the ratings."""

from typing import Any

import numpy as np
import pandas as pd

from social_metrics.core.arrays import Floats
from social_metrics.core.settings.metrics import ComfortSettings
from social_metrics.offline.study import refit
from social_metrics.offline.study.contingency import agreement
from social_metrics.offline.study.resampling import MIN_UNITS

SEARCH_ALPHA = 0.01  # for each of three refits, so that together they stay well under 0.05


def judge_predictors(
    trials: pd.DataFrame, comfort: ComfortSettings, fitted: dict[str, Any], seed: int, notes: list[str]
) -> pd.DataFrame:
    """A row for the baseline, and for each predictor as given, as refitted, and on held-out participants."""
    variables = refit.variables_of(trials)
    given = refit.verdicts(variables, comfort)
    # Predictors are compared on the same trials, but one that is mostly undefined must not take the others with it.
    shared = ~np.isnan(given[:, np.isnan(given).mean(axis=0) <= 0.5]).any(axis=1)
    if not shared.all():
        notes.append(f"the predictors are judged on the {shared.sum()} trials for which each has a verdict")
    truth, units = (trials["rating"] >= refit.COMFORTABLE_FROM).to_numpy(), trials["unit"].to_numpy()

    def judged(name: str, fit: str, verdicts: Floats) -> dict[str, Any]:
        known = shared & ~np.isnan(verdicts)
        return {"predictor": name, "fit": fit, **agreement(verdicts[known] == 1, truth[known], units[known], seed)}

    fits = {"given": given}
    if fitted:
        fits |= {"refit": refit.refitted_verdicts(variables, fitted), "held_out": refit.held_out_verdicts(trials)}
    rows = [judged("always_comfortable", "baseline", np.ones(len(trials)))]
    rows += [judged(name, fit, fits[fit][:, column]) for fit in fits for column, name in enumerate(refit.PREDICTORS)]
    table = pd.DataFrame(rows)
    is_held_out = table["fit"] == "held_out"
    p = table["predictor"].map(refit.search_p(trials, seed)).where(is_held_out)
    # A predictor that is never wrong, or always says the same, scores alike in every resample and has no interval.
    is_steady = table["balanced_accuracy"].isin([0, 0.5, 1]) & (table["participants"] >= MIN_UNITS)
    lowest = table["balanced_accuracy_low"].fillna(table["balanced_accuracy"].where(is_steady))
    beats_chance = (lowest > 0.5) & (~is_held_out | (p < SEARCH_ALPHA))
    # A fit that is judged on its own trials always looks good, so it gets no verdict.
    is_fair = (table["fit"] != "refit") & lowest.notna()
    return table.assign(p_search=p, beats_chance=beats_chance.astype(float).where(is_fair))

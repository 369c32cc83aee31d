"""How well a yes-or-no prediction of comfort agrees with what people said."""

import math

import numpy as np
from scipy import stats

from social_metrics.core.arrays import Bools, Floats, Ints
from social_metrics.offline.study.resampling import bootstrap_counts, numbered, ratio, with_interval

CELLS = ("tn", "fn", "fp", "tp")


def agreement(predicted: Bools, comfortable: Bools, participants: Ints, seed: int) -> dict[str, float]:
    """The contingency table, its tests, and each score with an interval from resampling participants."""
    units = numbered(participants)
    count = len(np.unique(units))
    tables = np.zeros((count, len(CELLS)))
    np.add.at(tables, (units, 2 * predicted.astype(int) + comfortable), 1)
    resampled = bootstrap_counts(np.zeros(count), seed) @ tables
    cells = resampled[0].astype(int)
    row = {"trials": len(units), "participants": count, **dict(zip(CELLS, cells, strict=True)), **_tests(cells)}
    for name, values in _scores(*resampled.T).items():
        row |= with_interval(name, values, count)
    if not cells.all():
        # An empty cell stays empty in every resample, which would pass for certainty.
        row |= {"odds_ratio_low": math.nan, "odds_ratio_high": math.nan}
    return row


def _scores(tn: Floats, fn: Floats, fp: Floats, tp: Floats) -> dict[str, Floats]:
    recall, specificity = ratio(tp, tp + fn), ratio(tn, tn + fp)
    return {
        "odds_ratio": ratio(tp * tn, fp * fn),
        "accuracy": ratio(tp + tn, tn + fn + fp + tp),
        "precision": ratio(tp, tp + fp),
        "recall": recall,
        "specificity": specificity,
        "f1": ratio(2 * tp, 2 * tp + fp + fn),
        "balanced_accuracy": (recall + specificity) / 2,
        "accuracy_over_baseline": ratio(tn - fn, tn + fn + fp + tp),
    }


def _tests(cells: Ints) -> dict[str, float]:
    """Chi-square with Yates's correction, and Fisher's exact test. Both take the trials to be independent."""
    table = cells.reshape(2, 2)
    chi_square = p = p_fisher = math.nan
    if table.sum(axis=0).all() and table.sum(axis=1).all():
        chi_square, p = stats.chi2_contingency(table, correction=True)[:2]
        p_fisher = stats.fisher_exact(table)[1]
    return {"chi_square": chi_square, "p_chi_square": p, "p_fisher": p_fisher}

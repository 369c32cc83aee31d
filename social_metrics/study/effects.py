"""Means and differences between conditions. Every participant counts equally, however many trials they did."""

import math

import numpy as np
import pandas as pd

from social_metrics.core.arrays import Floats, Ints
from social_metrics.study.association import midranks
from social_metrics.study.resampling import bootstrap_counts, numbered, permutation_p, ratio, with_interval

# Enough for a p value to stay below 0.05 after it is adjusted for every measure.
PERMUTATIONS = 9999
_BATCH = 1111  # permutations in memory at once


def describe(values: Floats, participants: Ints, seed: int) -> dict[str, float]:
    """One measure in one condition."""
    means = pd.Series(values).groupby(participants).mean().to_numpy()
    row: dict[str, float] = {"trials": len(values), "participants": len(means)}
    if not len(values):
        return row
    resampled = bootstrap_counts(np.zeros(len(means)), seed) @ means / len(means)
    first, median, third = np.percentile(values, [25, 50, 75])
    spread = {"sd": pd.Series(values).std(), "q1": first, "median": median, "q3": third}
    return {**row, **with_interval("mean", resampled, len(means)), **spread}


def contrast(values: Floats, participants: Ints, side: Ints, seed: int) -> dict[str, float]:
    """One measure in the condition with `side` 1, against that with `side` 0. Each needs a trial."""
    units = numbered(participants)
    sizes, sums = np.zeros((2, 2, units.max() + 1))
    np.add.at(sizes, (side, units), 1)
    np.add.at(sums, (side, units), values)
    present = sizes > 0
    # People who met both conditions, the first only, or the second only are resampled apart.
    counts = bootstrap_counts(present[0] + 2 * present[1], seed)
    weights = [counts[:, units] * (side == s) / sizes[side, units] / present[s].sum() for s in (0, 1)]
    fewest = int(present.sum(axis=1).min())

    centred = values - np.median(values)
    means = [weight @ centred for weight in weights]
    difference = means[1] - means[0]
    above = (weights[1] * midranks(values, weights[0])).sum(axis=1)
    row = {
        "paired_participants": int(present.all(axis=0).sum()),
        **with_interval("difference", difference, fewest),
        **with_interval("hedges_g", _standardised(difference, centred, weights, np.bincount(side)), fewest),
        **with_interval("cliffs_delta", np.round(2 * above - 1, 12), fewest),
    }
    testable = fewest > 1 and np.ptp(values) > 0
    return {**row, "p": _permutation_test(ratio(sums, sizes), seed) if testable else math.nan}


def _standardised(difference: Floats, values: Floats, weights: list[Floats], trials: Ints) -> Floats:
    """The difference in pooled standard deviations of single trials, with Hedges's correction for small samples."""
    freedom = trials.sum() - 2
    if trials.min() < 2:
        return np.full_like(difference, np.nan)
    squares = sum(
        count * (weight * (values - (weight @ values)[:, None]) ** 2).sum(axis=1)
        for count, weight in zip(trials, weights, strict=True)
    )
    deviation = np.sqrt(squares / freedom)
    varies = deviation > 1e-9 * np.ptp(values)
    return np.where(varies, (1 - 3 / (4 * freedom - 1)) * ratio(difference, deviation), np.nan)


def _permutation_test(means: Floats, seed: int) -> float:
    """Two-sided, on each participant's mean in each condition, (2, participants), NaN where there is none.

    Someone who met both conditions has the two exchanged at random. The others are dealt out anew.
    """
    generator = np.random.default_rng(seed)
    both = ~np.isnan(means).any(axis=0)
    pairs, singles = means[:, both], means[:, ~both]
    alone = singles[~np.isnan(singles)]
    split = np.count_nonzero(~np.isnan(singles[0]))
    permuted = []
    for _ in range(PERMUTATIONS // _BATCH):
        exchanged = generator.random((_BATCH, pairs.shape[1])) < 0.5
        dealt = generator.permuted(np.tile(alone, (_BATCH, 1)), axis=1)
        first = np.hstack([np.where(exchanged, pairs[1], pairs[0]), dealt[:, :split]])
        second = np.hstack([np.where(exchanged, pairs[0], pairs[1]), dealt[:, split:]])
        permuted.append(_welch(first, second))
    observed = _welch(*(row[None, ~np.isnan(row)] for row in means))[0]
    return permutation_p(observed, np.concatenate(permuted))


def _welch(first: Floats, second: Floats) -> Floats:
    """|t| for each row. Unlike the bare difference, it keeps the test honest when the spreads differ."""
    error = np.sqrt(sum(group.var(axis=1, ddof=1) / group.shape[1] for group in (first, second)))
    return np.abs(second.mean(axis=1) - first.mean(axis=1)) / np.maximum(error, 1e-9)

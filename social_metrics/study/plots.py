"""The figures of `study` and `compare`."""

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from social_metrics.core.figures import COLOURS, literal, panels
from social_metrics.scoring.results_format import ENCOUNTER_COLUMNS, TRIAL_COLUMNS
from social_metrics.study.association import EVERYONE, Bin
from social_metrics.study.ratings import HIGHEST, LOWEST
from social_metrics.study.resampling import ALPHA

LABELS = {
    name: (column.label or name) + (f" ({column.unit})" if column.unit else "")
    for name, column in (ENCOUNTER_COLUMNS | TRIAL_COLUMNS).items()
} | {"rating": "rating"}
_RATINGS = range(LOWEST, HIGHEST + 1)
_SCALES = {"rating": _RATINGS, "comfortable": range(2), "contact": range(2)}
_FITS = {"given": "as given", "refit": "refit, on its own trials", "held_out": "refit, on new participants"}
_GOLDEN = (math.sqrt(5) - 1) / 2  # its multiples spread points evenly, without a random number
_LONG_NAMES = 24  # characters that fit side by side under a panel


def _colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def _bin_label(entry: Bin) -> str:
    if math.isinf(entry.low):
        return "all" if math.isinf(entry.high) else f"< {entry.high:.3g}"
    return f"≥ {entry.low:.3g}" if math.isinf(entry.high) else f"{entry.low:.3g}\N{EN DASH}{entry.high:.3g}"


def box_plots(bins: dict[str, list[Bin]]) -> Figure:
    """Ratings by bin: quartiles, whiskers to 1.5 times their range, the mean as a diamond, and the count."""
    figure, axes = panels(len(bins), columns=4, size=(3.3, 2.8))
    for panel, (name, own) in zip(axes, bins.items(), strict=True):
        for place, entry in enumerate(own):
            panel.text(place, HIGHEST + 0.25, f"n={len(entry.ratings)}", ha="center", fontsize="x-small")
            if len(entry.ratings):
                panel.boxplot(
                    entry.ratings,
                    positions=[place],
                    widths=0.6,
                    showmeans=True,
                    patch_artist=True,
                    boxprops={"facecolor": "#cfe3f0"},
                    medianprops={"color": COLOURS[0], "linewidth": 2.5},
                    meanprops={"marker": "D", "markerfacecolor": COLOURS[1], "markeredgecolor": "black"},
                )
        panel.set_xticks(range(len(own)), [_bin_label(entry) for entry in own])
        panel.set(xlabel=LABELS[name], xlim=(-0.6, len(own) - 0.4))
        panel.set(ylabel="rating", ylim=(LOWEST - 0.3, HIGHEST + 0.6), yticks=_RATINGS)
    return figure


def trend_plot(by_order: pd.DataFrame) -> Figure:
    figure, [panel] = panels(1, columns=1, size=(4.8, 3.2))
    groups = by_order.groupby("condition", sort=False)
    lines = []
    for index, (name, rows) in enumerate(groups):
        shift = 0.3 * (index - (len(groups) - 1) / 2) / len(groups)
        order, mean, sd = (rows[column].to_numpy(float) for column in ("order", "mean", "sd"))
        colour = "black" if name == EVERYONE else _colour(index)
        panel.plot([order + shift] * 2, [mean - sd, mean + sd], color=colour, linewidth=0.8)
        lines += panel.plot(order + shift, mean, color=colour, marker="o")
    panel.set(xlabel="trial", ylabel="rating (mean and SD)", yticks=_RATINGS, ylim=(LOWEST - 0.5, HIGHEST + 0.5))
    panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    if lines:
        panel.legend(lines, map(literal, by_order["condition"].unique()), frameon=False, fontsize="small", ncol=3)
    else:
        panel.text(0.5, 0.5, "The ratings have no order column.", ha="center", transform=panel.transAxes)
    return figure


def _intervals(panel: Axes, places: pd.Series, rows: pd.DataFrame, name: str, colour: str, label: str = "") -> None:
    """Horizontal intervals, with a dot at each value."""
    y, x, low, high = (
        np.asarray(part, float) for part in (places, *(rows[name + end] for end in ("", "_low", "_high")))
    )
    panel.plot([low, high], [y, y], color=colour)
    panel.plot(x, y, "o", color=colour, label=label, markersize=5)


def predictor_plot(predictors: pd.DataFrame) -> Figure:
    """Accuracy and balanced accuracy, against always answering "comfortable"."""
    figure, axes = panels(2, columns=2, size=(4.2, 3.0))
    baseline = predictors.iloc[0]
    names = list(predictors["predictor"].unique()[1:])
    for panel, score in zip(axes, ("accuracy", "balanced_accuracy"), strict=True):
        panel.axvline(baseline[score], color="grey", linestyle="--", linewidth=1, label="always comfortable")
        for index, (fit, label) in enumerate(_FITS.items()):
            if len(rows := predictors[predictors["fit"] == fit]):
                places = rows["predictor"].map(names.index) + 0.2 * (index - 1)
                _intervals(panel, places, rows, score, COLOURS[index], label)
        panel.set_yticks(range(len(names)), [name.replace("pttc", "PTTC") for name in names])
        panel.set(
            xlabel=f"{score.replace('_', ' ')} (95 % interval)", xlim=(-0.02, 1.02), ylim=(len(names) - 0.5, -1.3)
        )
    axes[0].legend(fontsize="x-small", loc="upper left", ncol=2, framealpha=1)
    return figure


def condition_plots(trials: pd.DataFrame, means: pd.DataFrame) -> Figure:
    """For each measure: every trial, and the mean with its interval."""
    names = list(means["condition"].unique())
    measures = means.groupby("measure", sort=False)
    slanted = len(names) * max(map(len, names)) > _LONG_NAMES
    figure, axes = panels(len(measures), columns=4, size=(max(2.7, 0.4 * len(names)), 3.0 if slanted else 2.3))
    for panel, (measure, rows) in zip(axes, measures, strict=True):
        for place, row in enumerate(rows.itertuples()):
            values = trials.loc[trials["condition"] == row.condition, measure].to_numpy(float)
            spread = place - 0.3 + 0.35 * (np.arange(len(values)) * _GOLDEN % 1)
            panel.plot(spread, values, ".", color=_colour(place), alpha=0.5, markersize=4)
            panel.plot([place + 0.2] * 2, [row.mean_low, row.mean_high], color="black")
            panel.plot(place + 0.2, row.mean, "o", color="black", markersize=4)
        panel.set_xticks(range(len(names)), list(map(literal, names)))
        panel.set(ylabel=LABELS[measure], xlim=(-0.6, len(names) - 0.4))
        if measure in _SCALES:
            ticks = _SCALES[measure]
            panel.set(yticks=ticks, ylim=(ticks[0] - 0.1, ticks[-1] + 0.1))
        for label in panel.get_xticklabels() if slanted else ():
            label.set(rotation=30, horizontalalignment="right")
    return figure


def effect_plot(effects: pd.DataFrame) -> Figure:
    """For each pair of conditions: the standardised difference in every measure."""
    pairs = effects.groupby(["first", "second"], sort=False)
    figure, axes = panels(len(pairs), columns=3, size=(5.2, 1.4 + 0.22 * effects["measure"].nunique()))
    for panel, ((first, second), rows) in zip(axes, pairs, strict=True):
        places, differs = pd.Series(range(len(rows)), index=rows.index), rows["p_holm"] < ALPHA
        panel.axvline(0, color="grey", linewidth=0.8)
        for chosen, colour in ((differs, COLOURS[0]), (~differs, "grey")):
            _intervals(panel, places[chosen], rows[chosen], "hedges_g", colour)
        panel.set_yticks(range(len(rows)), [LABELS[measure] for measure in rows["measure"]])
        panel.set_title(literal(f"{second} minus {first}"), fontsize="medium")
        panel.set(xlabel=f"Hedges's g (95 % interval)\nblue: p < {ALPHA} after Holm", ylim=(len(rows) - 0.5, -0.5))
    return figure

"""The trade-off between safety and efficiency."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from social_metrics.core.figures import COLOURS, panels
from social_metrics.sim.bis.sweep import AUTHORS, NO_CONTROLLER, hybrid

_COLOUR = dict(zip(AUTHORS, COLOURS, strict=False))
_DASHES: dict[str, Any] = dict(zip(AUTHORS, ("-", "--", "-", "-.", "-"), strict=True))
_PARTNER_TITLES = {"passive": "passive human", "interactive": "interactive human", "robot": "second robot"}


def frontier(swept: pd.DataFrame) -> pd.DataFrame:
    """The tunings that no other beats in both safety and efficiency, safest first."""
    ordered = swept.sort_values(["safety", "efficiency"], ascending=False, kind="stable")
    return ordered[ordered["efficiency"] > ordered["efficiency"].cummax().shift(fill_value=-1)]


def trade_off(sweeps: pd.DataFrame) -> Figure:
    """A panel for each model and partner."""
    cases = sweeps.groupby(["model", "partner"], sort=False)
    figure, axes = panels(len(cases), columns=sweeps["partner"].nunique())
    for panel, ((model, partner), case) in zip(axes, cases, strict=True):
        panel.set(title=f"{model}, {_PARTNER_TITLES[partner]}", xlabel="safety", ylabel="efficiency (goals in 30 s)")
        for controller, swept in case.groupby("controller", sort=False):
            _draw(panel, controller, swept)
    keys = [
        Line2D([], [], color=_COLOUR[name], linestyle=_DASHES[name], label=name.replace("_", " "))
        for name in sweeps["controller"].unique()
        if name != NO_CONTROLLER
    ]
    keys += [
        Line2D([], [], color="black", linestyle="", marker=marker, markersize=size, label=label)
        for marker, size, label in (("*", 9, "hybrid score"), ("x", 6, "no controller"))
    ]
    axes[0].legend(handles=keys, loc="lower left", fontsize="x-small", frameon=False)
    return figure


def _draw(panel: Axes, controller: str, swept: pd.DataFrame) -> None:
    def plot(rows: pd.DataFrame, **style: Any) -> None:
        colour = _COLOUR.get(controller, "black")
        panel.plot(rows["safety"].to_numpy(), rows["efficiency"].to_numpy(), color=colour, **style)

    if controller == NO_CONTROLLER:
        plot(swept, marker="x")
        return
    plot(swept, linestyle="", marker=".", markersize=3, alpha=0.25)
    plot(frontier(swept), linestyle=_DASHES[controller], linewidth=1.3)
    plot(hybrid(swept), marker="*", markersize=11, markeredgecolor="black", markeredgewidth=0.5, zorder=3)

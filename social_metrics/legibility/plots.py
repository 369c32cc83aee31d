"""A world with its paths, beside the belief over time or the frontier."""

from collections.abc import Sequence
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes

from social_metrics.core.figures import COLOURS, panels, save_figure
from social_metrics.core.settings.planning import LegibilitySettings
from social_metrics.legibility.frontier import FrontierPoint
from social_metrics.legibility.measure import PathLegibility
from social_metrics.legibility.world import World

_PANEL = (5.2, 4.2)  # inches


def plot_path(world: World, result: PathLegibility, settings: LegibilitySettings, file: Path) -> None:
    figure, (room, curve) = panels(2, 2, _PANEL)
    _draw_world(room, world)
    room.plot(*result.path.T, color=COLOURS[0])
    verdict = f"Legibility {result.legibility:.4f} at cost ratio {result.cost_ratio:.3f}"
    room.set_title(verdict if result.feasible else f"Infeasible: {result.reason}", fontsize="medium", wrap=True)
    for goal, belief in enumerate(result.belief.T):
        label = f"goal {goal + 1}" + (" (true)" if goal == 0 else "")
        curve.plot(result.t, belief, color=COLOURS[goal % len(COLOURS)], label=label if goal < len(COLOURS) else None)
    curve.axhline(settings.confidence, color="grey", linestyle=":", label="confident")
    curve.set(xlabel="Time (s)", ylabel=f"Belief of the {result.observer} observer", ylim=(0, 1.02))
    curve.legend(fontsize="small", frameon=False)
    save_figure(figure, file)


def plot_frontier(world: World, points: Sequence[FrontierPoint], settings: LegibilitySettings, file: Path) -> None:
    figure, (room, curve) = panels(2, 2, _PANEL)
    _draw_world(room, world)
    ceilings = sorted({point.ceiling for point in points})
    shades = dict(zip(ceilings, matplotlib.colormaps["viridis"](np.linspace(0, 0.9, len(ceilings))), strict=True))
    for respects, style, label in ((False, "-", "may enter keep-out zones"), (True, "--", "stays out of them")):
        found = [(point.ceiling, point.best) for point in points if point.best and point.respects_keep_out == respects]
        if found:
            values = [(ceiling, best.legibility) for ceiling, best in found]
            curve.plot(
                *np.transpose(values), style, color="black", linewidth=1, label=label if world.keep_out else None
            )
        for ceiling, best in found:
            shade = shades[ceiling]
            room.plot(*best.path.T, style, color=shade, linewidth=1.3, alpha=1 if best.within_trust_region else 0.35)
            face = shade if best.within_trust_region else "white"
            curve.plot(ceiling, best.legibility, "s" if respects else "o", color=shade, markerfacecolor=face)
    if ceilings[-1] > settings.trust_region:
        curve.axvspan(
            settings.trust_region, curve.get_xlim()[1], color="0.92", zorder=0, label="beyond the trust region"
        )
    curve.set(xlabel="Ceiling on the cost ratio", ylabel=f"Best legibility found, {settings.observer} observer")
    if curve.get_legend_handles_labels()[0]:
        curve.legend(fontsize="small", framealpha=1, loc="lower right")
    save_figure(figure, file)


def _draw_world(axes: Axes, world: World) -> None:
    if bounds := world.roadmap.bounds:
        axes.fill(*bounds.corners.T, fill=False, edgecolor="0.6")
    for zone in world.keep_out:
        axes.fill(*zone.corners.T, fill=False, edgecolor=COLOURS[3], hatch="//", alpha=0.4)
    for obstacle in world.obstacles:
        axes.fill(*obstacle.corners.T, facecolor="0.45")
    axes.plot(*world.start, "o", color="black", zorder=3)
    for number, goal in enumerate(world.goals, 1):
        axes.plot(
            *goal, "*", color="black", markersize=12, markerfacecolor="black" if number == 1 else "white", zorder=3
        )
        axes.annotate(str(number), goal, xytext=(6, 5), textcoords="offset points")
    axes.set(xlabel="x (m)", ylabel="y (m)")
    axes.set_aspect("equal", adjustable="datalim")

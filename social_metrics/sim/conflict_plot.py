"""The paths of Wenzel and Probst's scenarios, with their curves of conflict potential and contribution."""

import numpy as np
from matplotlib.figure import Figure

from social_metrics.metrics.trial import Scored
from social_metrics.sim.conflict_paper import PAPER_SCENARIOS, PERSON_ID, STEP

# S2 and S3 share a curve of potential, so their dashes must let both show.
_STYLES = (("black", "-"), ("tab:orange", "-"), ("tab:blue", "--"), ("tab:green", "-."), ("tab:purple", ":"))
_CURVES_END = 12.0  # s; every conflict is over by then


def conflict_curves(results: dict[str, Scored]) -> Figure:
    """From the scored runs, by the names of `PAPER_SCENARIOS`."""
    figure = Figure(figsize=(11, 7), dpi=130, constrained_layout=True)
    (paths, potential), (robot, human) = figure.subplots(2, 2)
    for (name, scored), (colour, dashes) in zip(results.items(), _STYLES, strict=True):
        steps, style = scored.steps[PERSON_ID], {"color": colour, "linestyle": dashes}
        if name != "conflict_crossing":
            paths.plot(scored.robot["x"], scored.robot["y"], steps["x"], steps["y"], **style)
        potential.plot(steps["t"], steps["potential"], label=PAPER_SCENARIOS[name].title, **style)
        robot.plot(steps["t"], steps["contribution_robot"] / STEP, **style)
        human.plot(steps["t"], steps["contribution_human"] / STEP, **style)
    paths.set(title="Head-on paths; the robot starts on the left", xlabel="x (m)", ylabel="y (m)")
    potential.set(title="Conflict potential", ylabel="CP")
    potential.legend(loc="lower left", fontsize="x-small")
    lowest = np.min([robot.get_ylim()[0], human.get_ylim()[0]])
    for axes, whose in ((robot, "robot"), (human, "person")):
        axes.set(title=f"Contribution of the {whose}", ylabel="change of CP (1/s)", ylim=(lowest, 0.05))
    for axes in (potential, robot, human):
        axes.set(xlabel="time (s)", xlim=(0, _CURVES_END))
    return figure

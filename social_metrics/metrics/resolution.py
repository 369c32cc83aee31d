"""The conflict of a whole encounter: how intense it was, and who resolved it."""

import math
from collections.abc import Mapping

import numpy as np

from social_metrics.core.arrays import Floats
from social_metrics.metrics import conflict
from social_metrics.metrics.classic import step_weights
from social_metrics.metrics.pair import Pair

ERROR_MEMORY = 3.0  # s for which an error of the steady estimate lasts
DECIMALS = 9

_AGENTS = ("robot", "human")
_PARTIES = (*_AGENTS, "time")
_NO_CONFLICT = "there was no conflict"


def conflict_values(
    pair: Pair, steps: Mapping[str, Floats], t_closest: float
) -> tuple[dict[str, float], dict[str, str]]:
    """The encounter's conflict fields by name, and a reason for each that is NaN."""
    potential, weights = steps["potential"], step_weights(pair.t)
    error = np.where(potential > 0, steps["potential_std"], 0.0)
    shares, reason = _responsibilities(pair, steps)
    windowed = _windowed(pair, steps, t_closest)
    values = {
        "intensity": float(potential @ weights),
        "intensity_std": min(math.sqrt(error**2 @ weights * ERROR_MEMORY), float(error @ weights)),
        "peak_potential": float(potential.max()),
        **shares,
        **windowed,
    }
    # Arithmetic leaves traces such as -4e-15 where the answer is 0.
    values = {name: round(value, DECIMALS) + 0.0 for name, value in values.items()}
    reasons = {name: reason for name, value in shares.items() if math.isnan(value)}
    return values, reasons | {name: _NO_CONFLICT for name, value in windowed.items() if math.isnan(value)}


def _responsibilities(pair: Pair, steps: Mapping[str, Floats]) -> tuple[dict[str, float], str]:
    settings, potential = pair.settings.conflict, steps["potential"]
    names = [f"responsibility_{agent}{suffix}" for suffix in ("", "_std") for agent in _AGENTS]
    undefined = dict.fromkeys(names, math.nan)
    robot, human = conflict.responsibilities(
        potential,
        steps["contribution_robot"],
        steps["contribution_human"],
        pair.distance,
        settings.min_potential,
        steps["potential_std"],
    )
    first, last = conflict.resolving_steps(potential, pair.distance, steps["potential_std"])
    if math.isnan(robot):
        return undefined, _NO_CONFLICT
    if last == 0:
        return undefined, "no approach was seen"
    # Signed sums leave only the errors at their two ends: where the conflict is established, and where it is over.
    ends = [first, np.flatnonzero(potential[: last + 1] > 0)[-1]]
    robot_std, human_std = (
        np.linalg.norm(
            conflict.potential_std(motion.position_std, motion.velocity_std, steps["ttce"], settings.reach)[ends]
        )
        for motion in (pair.robot.steady, pair.person.steady)
    )
    stds = conflict.responsibility_std(
        np.array([robot, human]), np.array([robot_std, human_std]), np.array([human_std, robot_std]), potential[first]
    )
    values = dict(zip(names, map(float, (robot, human, *stds)), strict=True))
    if stds.max() > settings.max_uncertainty:
        return values | dict.fromkeys(names[:2], math.nan), "the tracks are too noisy to tell"
    return values, ""


def _windowed(pair: Pair, steps: Mapping[str, Floats], t_closest: float) -> dict[str, float]:
    """The follow-up's intensity, and each party's share of the falls and of the rises of the weighted potential."""
    settings = pair.settings.conflict
    t = np.append(pair.t[pair.t < t_closest], t_closest)
    ramp = np.maximum(1 - (t_closest - t) / settings.window, 0.0)
    weighted = ramp * np.interp(t, pair.t, steps["potential"])
    # It rises from nothing before the first step, and what is left at the closest moment falls with time.
    changes = np.zeros((len(_PARTIES), len(t) + 1))
    for row, agent in enumerate(_AGENTS):
        changes[row, 1:-1] = steps[f"contribution_{agent}"][1 : len(t)] * (ramp[1:] + ramp[:-1]) / 2
    changes[-1] = np.diff(weighted, prepend=0.0, append=0.0) - changes[:-1].sum(axis=0)
    values = {"windowed_intensity": float(weighted @ step_weights(t))}
    is_conflict = steps["potential"].max() >= settings.min_potential and weighted.max() > 0
    for name, sign in (("resolution", -1), ("escalation", 1)):
        amounts = np.maximum(sign * changes, 0.0).sum(axis=1)
        shares = amounts / (amounts.sum() if is_conflict else math.nan)
        values |= {f"{name}_{party}": float(share) for party, share in zip(_PARTIES, shares, strict=True)}
    return values

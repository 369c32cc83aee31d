"""The benchmark's scores: for each tuning of a sweep, and for each controller."""

import functools
import itertools
import signal
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import numpy as np
import pandas as pd
from tqdm import tqdm

from social_metrics.core.arrays import Floats
from social_metrics.metrics.classic import bis_safety
from social_metrics.safety.controllers.bases import norm
from social_metrics.safety.controllers.laws import Tuning
from social_metrics.sim.bis.arena import Frame, Script, draw_scripts, play

COLLISION_DISTANCE = 1.0  # m
# The authors' code calls a tuning safe with fewer collisions than this in a scenario, on average.
TOLERATED_COLLISIONS = 0.05
NO_CONTROLLER = "none"


class Published(NamedTuple):
    """What the authors give for a controller."""

    default: Tuning
    hybrid: dict[str, float]  # by model, against the passive human; NaN where no tuning was safe


AUTHORS = {
    "potential_field": Published(Tuning(2, 1, 3), {"ball": 2.50, "unicycle": np.nan}),
    "sliding_mode": Published(Tuning(2, 2, 10), {"ball": 5.37, "unicycle": 3.23}),
    "safe_set": Published(Tuning(2, 2, 10), {"ball": 5.17, "unicycle": 2.37}),
    "barrier_function": Published(Tuning(3, 0.5, 1), {"ball": 6.07, "unicycle": 2.73}),
    "sublevel_safe_set": Published(Tuning(2, 1, 5), {"ball": 7.23, "unicycle": 3.13}),
}
# One grid for all, so that no controller wins by a finer search.
GRID = tuple(itertools.product((1, 1.5, 2, 2.5, 3, 4), (0.5, 1, 1.5, 2), (1, 2, 5, 10)))
CASE = ["model", "partner", "controller"]


def scores(frames: Iterable[tuple[Frame, Frame]]) -> pd.DataFrame:
    """A row for each tuning: means over the scenarios, and the least distance in any."""
    distances = []
    for robot, partner in frames:
        distances.append(norm(robot.position - partner.position))
    distance = np.moveaxis(np.array(distances), 0, -1)
    touching = distance < COLLISION_DISTANCE
    safety = bis_safety(distance).astype(float)
    return pd.DataFrame(
        {
            "efficiency": robot.goals_reached.mean(axis=1),
            "efficiency_se": _standard_error(robot.goals_reached.astype(float)),
            "safety": safety.mean(axis=1),
            "safety_se": _standard_error(safety),
            "collisions": (touching[..., 1:] & ~touching[..., :-1]).sum(axis=2).mean(axis=1),
            "least_distance": distance.min(axis=(1, 2)).astype(float),
            "partner_efficiency": np.broadcast_to(partner.goals_reached.mean(axis=1), len(distance)),
        }
    )


def _standard_error(values: Floats) -> Floats:
    return pd.DataFrame(values).sem(axis=1).to_numpy()


def sweep(model: str, partner: str, controller: str, scripts: list[Script]) -> pd.DataFrame:
    """The scores of the authors' default tuning, in the first row, and of the rest of the grid."""
    if controller == NO_CONTROLLER:
        law, tunings = None, np.full((1, len(Tuning._fields)), np.nan)
    else:
        law, tunings = controller, np.array(list(dict.fromkeys([AUTHORS[controller].default, *GRID])), dtype=float)
    case = pd.DataFrame({"model": model, "partner": partner, "controller": controller}, index=range(len(tunings)))
    parts = [case, pd.DataFrame(tunings, columns=Tuning._fields), scores(play(model, partner, law, tunings, scripts))]
    return pd.concat(parts, axis=1)


def sweep_cases(cases: Sequence[tuple[str, str, str]], scenarios: int, seed: int) -> pd.DataFrame:
    """The sweep of each model, partner and controller, spread over all cores."""
    # Ctrl-C is for this process to handle; in a worker it would print a traceback.
    with ProcessPoolExecutor(initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)) as pool:
        swept = pool.map(functools.partial(_sweep_case, scenarios, seed), cases)
        return pd.concat(tqdm(swept, "sweeping", len(cases), leave=False, disable=None), ignore_index=True)


def _sweep_case(scenarios: int, seed: int, case: tuple[str, str, str]) -> pd.DataFrame:
    return sweep(*case, draw_scripts(scenarios, seed))


def hybrid(swept: pd.DataFrame) -> pd.DataFrame:
    """The most efficient tuning without a collision; no row if there is none."""
    safe = swept[swept["collisions"] == 0]
    return safe.sort_values(["efficiency", "safety"], ascending=False, kind="stable").head(1)


def summary(sweeps: pd.DataFrame) -> pd.DataFrame:
    """A row for each case: the scores at the default tuning, then the hybrid score and the tuning that earns it."""
    rows = []
    for (model, partner, controller), swept in sweeps.groupby(CASE, sort=False):
        best = hybrid(swept).reset_index(drop=True).reindex([0]).iloc[0]
        published = AUTHORS[controller].hybrid if controller in AUTHORS and partner == "passive" else {}
        rows.append(
            {
                **swept.iloc[0],
                "hybrid": best["efficiency"],
                "hybrid_se": best["efficiency_se"],
                **{f"hybrid_{name}": best[name] for name in ("safety", *Tuning._fields)},
                "hybrid_tolerant": swept["efficiency"][swept["collisions"] < TOLERATED_COLLISIONS].max(),
                "hybrid_authors": published.get(model, np.nan),
            }
        )
    return pd.DataFrame(rows)

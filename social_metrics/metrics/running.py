"""The live values of everyone at once: now, so far in the encounter, and forecast for the pass."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from social_metrics.core.arrays import Bools, Floats
from social_metrics.core.settings import Settings
from social_metrics.metrics import conflict
from social_metrics.metrics.comfort import comfort_flags, predict_comfort
from social_metrics.metrics.geometry import (
    TINY,
    abreast,
    closest_encounter,
    dot,
    least_distance,
    least_pttc,
    norm,
    or_zero,
    pttc,
)
from social_metrics.metrics.kinds import Kind, kinds, passing_axis
from social_metrics.metrics.recent import Estimates

Columns = dict[str, Any]
Tallies = NDArray[np.void]

BRISK = 0.5  # m/s; this relative speed counts at once, before an approach is confirmed

# What is carried from one step to the next, with its shape and its value at the start of an encounter.
_CARRIED: dict[str, tuple[tuple[int, ...], float]] = {
    "t": ((), np.nan),
    "r": ((2,), np.nan),
    "lagging_r": ((2,), np.nan),
    "velocity": ((2,), np.nan),
    "robot_velocity": ((2,), np.nan),
    "potential": ((), np.nan),
}
_SUMMED: dict[str, tuple[tuple[int, ...], float]] = {
    "intensity": ((), 0.0),
    "peak": ((), 0.0),
    "peak_std": ((), 0.0),
    "resolved": ((2,), 0.0),  # by the robot and by the person, since the peak
    "is_resolving": ((), 0.0),
    "shares": ((2,), np.nan),  # as they stood at the closest step so far
    "shares_std": ((), np.nan),
    "driven": ((), 0.0),
    "speed_sum": ((), 0.0),
    "min_distance": ((), np.inf),
    "lateral_distance": ((), np.nan),
    "abreast_t": ((), np.nan),
    "max_curvature": ((), 0.0),
    "min_pttc": ((), np.inf),
    "distance_at_min_pttc": ((), np.nan),
    "head_on": ((), 0.0),  # metres of approach made head-on, less those made otherwise
    "others_near": ((), 0.0),
}
TALLY = np.dtype([(name, float, shape) for name, (shape, _) in (_CARRIED | _SUMMED).items()])
NEW_TALLY = np.array([tuple(start for _, start in (_CARRIED | _SUMMED).values())], TALLY)


class Step(NamedTuple):
    """What one update says, a row a person."""

    t: float
    estimates: Estimates
    approached: Bools
    others_near: Bools
    curvature: float  # of the robot's path


def restart(tallies: Tallies, rows: Bools) -> None:
    """Begin new encounters."""
    for name, (_, start) in _SUMMED.items():
        tallies[name][rows] = start


def advance(tallies: Tallies, step: Step, settings: Settings) -> tuple[Columns, Columns]:
    """Add the step to the tallies, and return the columns of `conflicts` and of `comfort`."""
    sharp, steady, lagging_r = step.estimates
    dt = or_zero(step.t - tallies["t"])
    distance = norm(sharp.r)
    is_closest = distance < tallies["min_distance"]
    conflicts = _advance_conflict(tallies, step, dt, is_closest, settings)
    comfort = _advance_comfort(tallies, step, dt, is_closest, settings)
    tallies["t"], tallies["r"], tallies["lagging_r"] = step.t, sharp.r, lagging_r
    tallies["velocity"], tallies["robot_velocity"] = steady.velocity, steady.robot_velocity
    tallies["potential"] = conflicts["potential"]
    return {"distance": distance, **conflicts}, {"distance": distance, **comfort}


def _advance_conflict(tallies: Tallies, step: Step, dt: Floats, is_closest: Bools, settings: Settings) -> Columns:
    _, now, lagging_r = step.estimates
    reach = settings.conflict.reach
    min_speed = np.maximum(conflict.noise_floor(now.velocity_std), np.where(step.approached, 0.0, BRISK))
    pdce, ttce = conflict.predicted_encounter(now.r, now.v, min_speed)
    potential = conflict.conflict_potential(now.r, now.v, reach, min_speed)
    std = conflict.potential_std(now.position_std, now.velocity_std, ttce, reach)
    by_robot, by_human = conflict.contributions(
        (lagging_r + tallies["lagging_r"]) / 2,
        tallies["robot_velocity"],
        now.robot_velocity,
        tallies["velocity"],
        now.velocity,
        reach,
        min_speed,
    )
    before = np.where(np.isnan(tallies["potential"]), potential, tallies["potential"])
    tallies["intensity"] += or_zero((before + potential) / 2) * dt
    # The peak is not known ahead, so the sums start afresh whenever the potential is back at its greatest.
    at_peak = conflict.credible(potential, std) >= conflict.credible(tallies["peak"], tallies["peak_std"])
    tallies["resolved"] -= or_zero(np.column_stack([by_robot, by_human]))
    tallies["resolved"][at_peak] = 0.0
    _keep(tallies, at_peak, peak=potential, peak_std=std)
    initial = np.where(tallies["peak"] >= settings.conflict.min_potential, tallies["peak"], np.nan)
    shares = tallies["resolved"] / initial[:, None]
    # A stop or a turn that ends the approach runs a little past the closest step.
    is_acting = (tallies["is_resolving"] > 0) & ((by_robot != 0) | (by_human != 0))
    tallies["is_resolving"] = is_resolving = is_acting | (is_closest & np.isfinite(tallies["min_distance"]))
    shares_std = np.hypot(tallies["peak_std"], std * (potential > 0)) / initial
    _keep(tallies, is_resolving, shares=shares, shares_std=shares_std)
    reason = np.select(
        [
            np.isnan(potential),
            np.isnan(initial),
            np.isnan(tallies["shares_std"]),
            tallies["shares_std"] > settings.conflict.max_uncertainty,
        ],
        [
            conflict.Reason.NO_MOTION,
            conflict.Reason.NO_CONFLICT,
            conflict.Reason.NO_APPROACH,
            conflict.Reason.TOO_NOISY,
        ],
        conflict.Reason.DEFINED,
    )
    robot, human = np.where(reason == conflict.Reason.DEFINED, tallies["shares"].T, np.nan)
    return {
        "pdce": pdce,
        "ttce": ttce,
        "potential": potential,
        "potential_std": std,
        "contribution_robot": by_robot,
        "contribution_human": by_human,
        "intensity": np.where(np.isnan(potential), np.nan, tallies["intensity"]),
        "responsibility_robot": robot,
        "responsibility_human": human,
        "responsibility_std": tallies["shares_std"].copy(),
        "responsibility_reason": reason,
    }


def _advance_comfort(tallies: Tallies, step: Step, dt: Floats, is_closest: Bools, settings: Settings) -> Columns:
    now, standing_speed = step.estimates.sharp, settings.encounters.standing_speed
    r, v = now.r, conflict.believed(now.v, conflict.comfort_floor(now.velocity_std))
    speed = norm(now.robot_velocity)
    tallies["driven"] += or_zero(speed * dt)
    tallies["speed_sum"] += or_zero(speed**2 * dt)
    tallies["max_curvature"] = np.maximum(tallies["max_curvature"], step.curvature)
    tallies["others_near"] += step.others_near
    nearest = np.fmin(least_distance(r, tallies["r"] - r, 1.0), norm(r))
    tallies["min_distance"] = np.minimum(tallies["min_distance"], nearest)
    time, distance_then = least_pttc(r - v * dt[:, None], v, dt)
    _keep(tallies, time < tallies["min_pttc"], min_pttc=time, distance_at_min_pttc=distance_then)
    lateral, until_abreast = abreast(r, v, passing_axis(now.robot_velocity, now.velocity, standing_speed))
    _keep(
        tallies,
        is_closest | (tallies["abreast_t"] > tallies["t"]),
        lateral_distance=lateral,
        abreast_t=step.t + until_abreast,
    )
    is_head_on = kinds(now.robot_velocity, now.velocity, standing_speed) == Kind.HEAD_ON
    closed = np.fmax(-dot(r, v) / np.maximum(norm(r), TINY) * np.maximum(dt, TINY), 0.0)
    tallies["head_on"] += np.where(is_head_on, closed, -closed)

    unknown = np.where(np.isnan(v[:, 0]), np.nan, 0.0)
    so_far = {
        "robot_speed": np.where(
            tallies["driven"] > 0, tallies["speed_sum"] / np.maximum(tallies["driven"], TINY), speed
        ),
        "min_distance": tallies["min_distance"].copy(),
        "lateral_distance": np.where(tallies["abreast_t"] <= step.t, tallies["lateral_distance"], np.nan),
        "max_curvature": tallies["max_curvature"].copy(),
        "min_pttc": tallies["min_pttc"] + unknown,
        "distance_at_min_pttc": tallies["distance_at_min_pttc"].copy(),
    }
    miss, time_to_pass = closest_encounter(r, v)
    time, distance_then = least_pttc(r, v)
    is_ahead = (until_abreast > 0) & ((time_to_pass > 0) | np.isnan(so_far["lateral_distance"]))
    forecast = so_far | {
        "min_distance": np.minimum(so_far["min_distance"], miss),
        "lateral_distance": np.where(is_ahead, lateral, so_far["lateral_distance"]),
        "min_pttc": np.minimum(so_far["min_pttc"], time),
        "distance_at_min_pttc": np.where(time < so_far["min_pttc"], distance_then, so_far["distance_at_min_pttc"]),
    }
    # Judged together, which halves the number of calls.
    both = {name: np.stack([so_far[name], forecast[name]]) for name in so_far}
    flags = comfort_flags(both, tallies["head_on"] > 0, tallies["others_near"] > 0, settings)
    both |= {**predict_comfort(both, settings.comfort)._asdict(), "flags": flags}
    return {
        "pttc": pttc(r, v),
        "time_to_pass": time_to_pass,
        "so_far": {name: values[0] for name, values in both.items()},
        "forecast": {name: values[1] for name, values in both.items()},
    }


def _keep(tallies: Tallies, rows: Bools, **values: Floats) -> None:
    for name, value in values.items():
        tallies[name][rows] = value[rows]

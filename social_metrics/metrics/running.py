"""The live values of everyone at once: now, so far in the encounter, and forecast for the pass."""

from typing import Any, NamedTuple

import numpy as np

from social_metrics.core.arrays import Bools, Floats
from social_metrics.core.settings import Settings
from social_metrics.core.settings.metrics import ConflictSettings
from social_metrics.core.vectors import TINY, dot, norm, or_zero
from social_metrics.metrics import conflict
from social_metrics.metrics.comfort import comfort_flags, predict_comfort
from social_metrics.metrics.conflict import Reason, believed
from social_metrics.metrics.kinds import Kind, kinds, passing_axis
from social_metrics.metrics.tallies import Tallies, keep
from social_metrics.motion import prediction
from social_metrics.motion.line_fit import Estimates

Columns = dict[str, Any]

BRISK = 0.5  # m/s; this relative speed counts at once, before an approach is confirmed
# A prediction over the first of these times, in s, rests on the sharp velocity, and over the second on the steady one.
HORIZONS = (1.0, 3.0)


class Step(NamedTuple):
    """What one update says, a row a person."""

    t: float
    estimates: Estimates
    approached: Bools
    others_near: Bools
    curvature: float  # of the robot's path


def advance(tallies: Tallies, step: Step, settings: Settings) -> tuple[Columns, Columns]:
    """Add the step to the tallies, and return the columns of `conflicts` and of `comfort`."""
    sharp, steady, lagging_r = step.estimates
    dt, distance, reach = or_zero(step.t - tallies["t"]), norm(sharp.r), settings.conflict.reach
    is_closest = distance < tallies["min_distance"]
    min_speed = np.maximum(conflict.noise_floor(steady.velocity_std), np.where(step.approached, 0.0, BRISK))
    expected_v = _expected_velocity(step.estimates, min_speed)

    pdce, ttce = prediction.closest_encounter(sharp.r, expected_v)
    potential = conflict.conflict_potential(sharp.r, expected_v, reach)
    before = np.where(np.isnan(tallies["potential"]), potential, tallies["potential"])
    tallies["intensity"] += or_zero((before + potential) / 2) * dt
    conflicts = {
        "distance": distance,
        "pdce": pdce,
        "ttce": ttce,
        "potential": potential,
        "potential_std": conflict.potential_std(steady.position_std, steady.velocity_std, ttce, reach),
        "intensity": np.where(np.isnan(potential), np.nan, tallies["intensity"]),
        **_responsibility(tallies, step.estimates, min_speed, is_closest, settings.conflict),
    }

    v, standing_speed = believed(sharp.v, conflict.STILL), settings.encounters.standing_speed
    axis = passing_axis(sharp.robot_velocity, sharp.velocity, standing_speed)
    _note_passing(tallies, step.t, *prediction.abreast(sharp.r, v, axis), is_closest)
    so_far = _comfort_so_far(tallies, step, v, dt, standing_speed)
    forecast = _forecast(so_far, sharp.r, expected_v, axis)
    comfort: Columns = {"distance": distance, "pttc": prediction.pttc(sharp.r, v), "time_to_pass": ttce}
    comfort["so_far"], comfort["forecast"] = _judged([so_far, forecast], tallies, settings)

    tallies["t"], tallies["r"], tallies["lagging_r"], tallies["potential"] = step.t, sharp.r, lagging_r, potential
    tallies["velocity"], tallies["robot_velocity"] = steady.velocity, steady.robot_velocity
    return conflicts, comfort


def _expected_velocity(estimates: Estimates, min_speed: Floats) -> Floats:
    """The relative velocity to predict with. It shows the robot's own swerve at once, which a planner needs."""
    sharp, steady, _ = estimates
    steadiness = np.interp(prediction.time_to_closest(sharp.r, sharp.v), HORIZONS, (0.0, 1.0))
    v = sharp.v + steadiness[:, None] * (steady.velocity - sharp.velocity)
    # Someone who keeps pace through the robot's changes of speed shows that only when both are averaged alike.
    is_real = (norm(steady.v) >= min_speed) | (norm(sharp.v) >= conflict.UNMISTAKABLE)
    return believed(v * is_real[:, None], min_speed)


def _responsibility(
    tallies: Tallies, estimates: Estimates, min_speed: Floats, is_closest: Bools, settings: ConflictSettings
) -> Columns:
    _, now, lagging_r = estimates
    potential = conflict.conflict_potential(now.r, now.v, settings.reach, min_speed)
    _, ttce = conflict.predicted_encounter(now.r, now.v, min_speed)
    std = conflict.potential_std(now.position_std, now.velocity_std, ttce, settings.reach)
    velocities = tallies["robot_velocity"], now.robot_velocity, tallies["velocity"], now.velocity
    midway = (lagging_r + tallies["lagging_r"]) / 2
    by_robot, by_human = conflict.contributions(midway, *velocities, settings.reach, min_speed)
    # The peak is not known ahead, so the sums start afresh whenever the potential clearly passes the last one.
    to_beat = conflict.credible(tallies["peak"], tallies["peak_std"]) / conflict.ESTABLISHED
    at_peak = conflict.credible(potential, std) >= to_beat
    tallies["resolved"] -= or_zero(np.column_stack([by_robot, by_human]))
    tallies["resolved"][at_peak] = 0.0
    keep(tallies, at_peak, peak=potential, peak_std=std)
    initial = np.where(tallies["peak"] >= conflict.ESTABLISHED * settings.min_potential, tallies["peak"], np.nan)
    # A stop or a turn that ends the approach runs a little past the closest step.
    is_acting = (tallies["is_resolving"] > 0) & ((by_robot != 0) | (by_human != 0))
    tallies["is_resolving"] = is_resolving = is_acting | (is_closest & np.isfinite(tallies["min_distance"]))
    shares_std = np.hypot(tallies["peak_std"], std * (potential > 0)) / initial
    keep(tallies, is_resolving, shares=tallies["resolved"] / initial[:, None], shares_std=shares_std)
    causes = {
        Reason.NO_MOTION: np.isnan(potential),
        Reason.NO_CONFLICT: np.isnan(initial),
        Reason.NO_APPROACH: np.isnan(tallies["shares_std"]),
        Reason.TOO_NOISY: tallies["shares_std"] > settings.max_uncertainty,
    }
    reason = np.full(len(potential), int(Reason.DEFINED))
    for cause, applies in reversed(causes.items()):
        reason[applies] = cause
    robot, human = np.where(reason == Reason.DEFINED, tallies["shares"].T, np.nan)
    return {
        "contribution_robot": by_robot,
        "contribution_human": by_human,
        "responsibility_robot": robot,
        "responsibility_human": human,
        "responsibility_std": tallies["shares_std"].copy(),
        "responsibility_reason": reason,
    }


def _note_passing(tallies: Tallies, t: float, lateral: Floats, until_abreast: Floats, is_closest: Bools) -> None:
    """Keep the latest prediction of the moment abreast, until both that and the closest moment are past."""
    is_open = is_closest | (tallies["abreast_t"] > tallies["t"])
    keep(tallies, is_open, lateral_distance=lateral, abreast_t=t + until_abreast)


def _comfort_so_far(tallies: Tallies, step: Step, v: Floats, dt: Floats, standing_speed: float) -> Columns:
    now = step.estimates.sharp
    speed, distance = norm(now.robot_velocity), norm(now.r)
    tallies["driven"] += or_zero(speed * dt)
    tallies["speed_sum"] += or_zero(speed**2 * dt)
    tallies["max_curvature"] = np.maximum(tallies["max_curvature"], step.curvature)
    tallies["others_near"] += step.others_near
    nearest = np.fmin(prediction.least_distance(now.r, tallies["r"] - now.r, 1.0), distance)
    tallies["min_distance"] = np.minimum(tallies["min_distance"], nearest)
    time, distance_then = prediction.least_pttc(now.r - v * dt[:, None], v, dt)
    keep(tallies, time < tallies["min_pttc"], min_pttc=time, distance_at_min_pttc=distance_then)
    is_head_on = kinds(now.robot_velocity, now.velocity, standing_speed) == Kind.HEAD_ON
    closed = np.fmax(-dot(now.r, v) / np.maximum(distance, TINY) * np.maximum(dt, TINY), 0.0)
    tallies["head_on"] += np.where(is_head_on, closed, -closed)
    driven = tallies["driven"]
    return {
        "robot_speed": np.where(driven > 0, tallies["speed_sum"] / np.maximum(driven, TINY), speed),
        "min_distance": tallies["min_distance"],
        "lateral_distance": np.where(tallies["abreast_t"] <= step.t, tallies["lateral_distance"], np.nan),
        "max_curvature": tallies["max_curvature"],
        "min_pttc": np.where(np.isnan(time), np.nan, tallies["min_pttc"]),
        "distance_at_min_pttc": tallies["distance_at_min_pttc"],
    }


def _forecast(so_far: Columns, r: Floats, v: Floats, axis: Floats) -> Columns:
    miss, time_to_pass = prediction.closest_encounter(r, v)
    time, distance_then = prediction.least_pttc(r, v)
    lateral, until_abreast = prediction.abreast(r, v, axis)
    is_ahead = (until_abreast > 0) & ((time_to_pass > 0) | np.isnan(so_far["lateral_distance"]))
    return so_far | {
        "min_distance": np.minimum(so_far["min_distance"], miss),
        "lateral_distance": np.where(is_ahead, lateral, so_far["lateral_distance"]),
        "min_pttc": np.minimum(so_far["min_pttc"], time),
        "distance_at_min_pttc": np.where(time < so_far["min_pttc"], distance_then, so_far["distance_at_min_pttc"]),
    }


def _judged(variants: list[Columns], tallies: Tallies, settings: Settings) -> list[Columns]:
    """Each set of the six variables with its verdicts and flags. All are judged in one call, which is quicker."""
    columns = {name: np.array([variant[name] for variant in variants]) for name in variants[0]}
    flags = comfort_flags(columns, tallies["head_on"] > 0, tallies["others_near"] > 0, settings)
    columns |= {**predict_comfort(columns, settings.comfort)._asdict(), "flags": flags}
    return [{name: values[row] for name, values in columns.items()} for row in range(len(variants))]

"""From the steps of one encounter to its record."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from social_metrics.core.arrays import Floats
from social_metrics.core.vectors import TINY, dot, norm
from social_metrics.metrics import classic
from social_metrics.metrics.comfort import Flag, comfort_flags, predict_comfort
from social_metrics.metrics.curvature import curvature
from social_metrics.metrics.encounter import VERDICTS, Encounter, as_verdict
from social_metrics.metrics.kinds import Kind, kinds, passing_axis
from social_metrics.metrics.pair import Pair
from social_metrics.metrics.resolution import conflict_values
from social_metrics.metrics.segmentation import Span
from social_metrics.motion.noise import contradicts
from social_metrics.motion.prediction import least_pttc
from social_metrics.motion.spline import subdivided

PTTC_PARTS = 8  # PTTC is exact within a step only at constant velocity, so each step is cut up
_REASONS = {
    "lateral_distance": "the two were never abreast",
    "distance_at_min_pttc": "the two never closed in",
    "comfort_score": "a variable is undefined",
    "comfortable": "an undefined variable would decide",
}


def measure(
    person: str, span: Span, pair: Pair, steps: Mapping[str, Floats], *, has_gap: bool, others_near: bool
) -> Encounter | None:
    """The record of the encounter that `pair` and `steps` are cut to; None if it is too slight to be one."""
    settings = pair.settings
    fine_t, fine_distance = pair.fine_distance
    t_closest, min_distance = float(fine_t[fine_distance.argmin()]), float(fine_distance.min())
    in_range = min_distance <= (settings.encounters.range if span.approached else settings.encounters.near)
    if len(pair.t) < 2 or not (in_range or steps["potential"].max() >= settings.conflict.min_potential):
        return None
    conflict, reasons = conflict_values(pair, steps, t_closest)
    variables = {"min_distance": min_distance, **_comfort_variables(pair)}
    verdicts = {name: float(value) for name, value in predict_comfort(variables, settings.comfort)._asdict().items()}
    reasons |= {name: _REASONS[name] for name, value in (variables | verdicts).items() if math.isnan(value)}
    kind = _kind(pair, span.approached)
    bits = Flag(int(comfort_flags(variables, kind == Kind.HEAD_ON, others_near, settings)))
    flags = {str(flag.name).lower(): flag in bits for flag in Flag}
    flags |= {"start_missed": not span.start_seen, "end_missed": not span.end_seen, "gap": has_gap}
    flags["wrong_velocity"] = any(contradicts(*agent.sharp[:3]) for agent in (pair.robot, pair.person))
    values: dict[str, Any] = {
        **conflict,
        **variables,
        **verdicts,
        **{name: as_verdict(verdicts[name]) for name in VERDICTS},
        **classic.kinematics([pair.robot.sharp]),
        **classic.proximity(pair.t, pair.distance, pair.overlap.astype(float), settings.classic),
    }
    return Encounter(
        person=person,
        t_start=float(pair.t[0]),
        t_end=float(pair.t[-1]),
        t_closest=t_closest,
        kind=kind.name.lower(),
        seen_whole=span.start_seen and span.end_seen,
        contact=flags["contact"],
        flags=tuple(name for name, applies in flags.items() if applies),
        reasons=reasons,
        collision_index=classic.collision_index(min_distance, settings.classic),
        min_ttc=pair.min_ttc,
        bis_safety=float(classic.bis_safety(fine_distance, settings.classic.bis_distance)),
        **values,
    )


def _comfort_variables(pair: Pair) -> dict[str, float]:
    robot = pair.robot.sharp
    speed = norm(robot.velocity)
    driven = speed * classic.step_weights(pair.t)
    r, v, t = (subdivided(each, PTTC_PARTS) for each in (pair.r, pair.v, pair.t - pair.t[0]))
    times, distances = least_pttc(r[:-1], (v[:-1] + v[1:]) / 2, np.diff(t))
    least = times.argmin()
    standing_speed = pair.settings.encounters.standing_speed
    return {
        # Averaged over the way driven, so that waiting for the start does not lower it.
        "robot_speed": float(speed @ driven / max(driven.sum(), TINY)),
        "lateral_distance": _lateral_distance(pair),
        "max_curvature": float(curvature(pair.t, robot.velocity, robot.velocity_std, standing_speed).max()),
        "min_pttc": float(times[least]),
        "distance_at_min_pttc": float(distances[least]),
    }


def _lateral_distance(pair: Pair) -> float:
    """The distance when the person is level with the robot, at the crossing that is nearest the closest step."""
    closest = pair.distance.argmin()
    robot, person = pair.robot.sharp.velocity[closest], pair.person.sharp.velocity[closest]
    ahead = dot(pair.r, passing_axis(robot, person, pair.settings.encounters.standing_speed))
    crossings = np.flatnonzero(np.sign(ahead[:-1]) != np.sign(ahead[1:]))
    if not len(crossings):
        return math.nan
    step = crossings[np.abs(crossings + 0.5 - closest).argmin()]
    share = ahead[step] / (ahead[step] - ahead[step + 1])
    return float(norm(pair.r[step] + share * (pair.r[step + 1] - pair.r[step])))


def _kind(pair: Pair, approached: bool) -> Kind:
    """What the two do over most of their approach or, if there is none, most of the time."""
    robot, person = pair.robot.steady.velocity, pair.person.steady.velocity
    by_step = kinds(robot, person, pair.settings.encounters.standing_speed)
    if not approached:
        usual = Kind(int(np.bincount(by_step).argmax()))
        return Kind.UNKNOWN if usual == Kind.HEAD_ON else usual
    closing = dot(pair.r, robot - person) / np.maximum(pair.distance, TINY)
    return Kind(int(np.bincount(by_step, weights=np.maximum(closing, 0.0) + TINY).argmax()))

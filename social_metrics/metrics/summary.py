"""The figures of a whole trial, over all its people."""

import math
from collections.abc import Sequence

import numpy as np

from social_metrics.core.settings import Settings
from social_metrics.metrics import classic
from social_metrics.metrics.encounter import Encounter, mean_of
from social_metrics.metrics.pair import Pair
from social_metrics.motion.spline import Motion

NOBODY = 1e9  # m; the distance to the nearest person while nobody is tracked
AVERAGED = {
    "clearing_distance": "min_distance",
    "mean_intensity": "intensity",
    "mean_responsibility_robot": "responsibility_robot",
    "mean_responsibility_human": "responsibility_human",
    "mean_comfort_score": "comfort_score",
    "comfortable_share": "comfortable",
}


def summarise(robot: list[Motion], pairs: Sequence[Pair], settings: Settings) -> dict[str, float]:
    """The classic metrics of a trial. Those about people are NaN if nobody was tracked."""
    t = np.unique(np.concatenate([each.t for each in robot] + [pair.t for pair in pairs]))
    nearest, overlap = np.full(len(t), NOBODY), np.zeros(len(t))
    for pair in pairs:
        seen = slice(np.searchsorted(t, pair.t[0]), np.searchsorted(t, pair.t[-1], side="right"))
        nearest[seen] = np.minimum(nearest[seen], np.interp(t[seen], pair.t, pair.distance))
        overlap[seen] = np.maximum(overlap[seen], np.interp(t[seen], pair.t, pair.overlap.astype(float)))
    distances = [pair.fine_distance[1] for pair in pairs]
    min_distance = min((float(each.min()) for each in distances), default=math.nan)
    about_people = {
        "min_distance": min_distance,
        "bis_safety": float(sum(classic.bis_safety(each, settings.classic.bis_distance) for each in distances)),
        "collision_index": classic.collision_index(min_distance, settings.classic),
        "min_ttc": min((pair.min_ttc for pair in pairs if not math.isnan(pair.min_ttc)), default=math.nan),
        **classic.proximity(t, nearest, overlap, settings.classic),
    }
    if not pairs:
        about_people = dict.fromkeys(about_people, math.nan)
    values = {"duration": float(t[-1] - t[0]), **classic.kinematics(robot), **about_people}
    leading = ("duration", "path_length", "mean_speed", "min_distance", "bis_safety")
    return {name: values[name] for name in leading} | values


def scene_averages(encounters: Sequence[Encounter], settings: Settings) -> dict[str, float]:
    """Counts, and means over the encounters in which a value is defined."""
    return {
        "encounters": len(encounters),
        "conflicts": sum(each.peak_potential >= settings.conflict.min_potential for each in encounters),
        "contacts": sum(each.contact for each in encounters),
        **{name: mean_of(encounters, field) for name, field in AVERAGED.items()},
    }

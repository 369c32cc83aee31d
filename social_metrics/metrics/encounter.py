"""The record of one finished encounter."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any


@dataclasses.dataclass(frozen=True)
class Encounter:
    """One encounter with one person, in SI units. docs/metrics.md defines each field.

    What is undefined is NaN, or None for a verdict, and `reasons` says why, by the field's name.
    """

    person: str
    t_start: float
    t_end: float
    intensity: float
    responsibility_robot: float
    responsibility_human: float
    robot_speed: float
    min_distance: float
    lateral_distance: float
    max_curvature: float
    min_pttc: float
    distance_at_min_pttc: float
    comfort_score: float
    comfortable: bool | None
    comfortable_by_distance: bool | None
    comfortable_by_pttc: bool | None
    contact: bool

    t_closest: float
    kind: str
    seen_whole: bool
    flags: tuple[str, ...]
    reasons: dict[str, str]

    intensity_std: float
    responsibility_robot_std: float
    responsibility_human_std: float
    peak_potential: float
    windowed_intensity: float
    resolution_robot: float
    resolution_human: float
    resolution_time: float
    escalation_robot: float
    escalation_human: float
    escalation_time: float

    path_length: float
    mean_speed: float
    max_speed: float
    mean_acceleration: float
    max_acceleration: float
    mean_jerk: float
    max_jerk: float
    space_violation_rate: float
    collision_index: float
    min_ttc: float
    projected_path_duration: float
    time_intimate: float
    time_personal: float
    time_social: float
    bis_safety: float

    def row(self) -> dict[str, Any]:
        """The fields as the cells of a table: flags and reasons become text."""
        fields_by_reason: dict[str, list[str]] = {}
        for name, reason in self.reasons.items():
            fields_by_reason.setdefault(reason, []).append(name)
        reasons = "; ".join(f"{', '.join(names)}: {reason}" for reason, names in fields_by_reason.items())
        return {**vars(self), "flags": " ".join(self.flags), "reasons": reasons}


ENCOUNTER_COLUMNS = tuple(field.name for field in dataclasses.fields(Encounter))
VERDICTS = ("comfortable", "comfortable_by_distance", "comfortable_by_pttc")


def as_verdict(value: float) -> bool | None:
    return None if math.isnan(value) else bool(value)


def mean_of(encounters: Sequence[Encounter], field: str) -> float:
    """The mean of a field over the encounters in which it is defined; NaN if there is none."""
    values = [getattr(each, field) for each in encounters if field not in each.reasons]
    return math.fsum(values) / len(values) if values else math.nan

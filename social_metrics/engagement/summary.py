"""What a whole recording comes to: the robot's intrusion on groups, and a timeline."""

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from social_metrics.core.arrays import Bools, Floats
from social_metrics.engagement.entities import Kind
from social_metrics.engagement.situation import Situation
from social_metrics.engagement.spaces import P_SPACE_INTRUSION
from social_metrics.engagement.states import State

_LONGEST_STEP = 1.0  # s: a longer one is a gap, of which only this much counts


@dataclass(frozen=True)
class Spell:
    """A stretch of time for which a person had one label."""

    id: str
    label: str
    start: float
    end: float


@dataclass(frozen=True, eq=False)
class EngagementSummary:
    """Arrays have a value for each step."""

    t: Floats
    duration: Floats  # that the step stands for
    intrusion: Floats  # 0 to 1; NaN without a robot
    engaged: Bools
    states: list[Spell]  # each person's state toward the robot, in lower case
    groups: list[Spell]  # each person's group id, while in one

    @staticmethod
    def of(situations: Iterable[Situation]) -> "EngagementSummary":
        steps = []
        states: dict[str, list[tuple[int, str]]] = {}
        groups: dict[str, list[tuple[int, str]]] = {}
        for index, situation in enumerate(situations):
            to_robot, entities = situation.state_to_robot.tolist(), situation.entities
            steps.append((situation.t, situation.robot_intrusion(situation.groups), State.ENGAGED in to_robot))
            for name, kind, state, group in zip(
                entities.rows, entities.kind.tolist(), to_robot, situation.group.tolist(), strict=True
            ):
                if kind == Kind.PERSON:
                    states.setdefault(name, []).append((index, State(state).name.lower()))
                    if group:
                        groups.setdefault(name, []).append((index, str(group)))
        t, intrusion, engaged = np.array(steps, float).reshape(-1, 3).T
        duration = np.clip(np.diff(t, append=t[-1:]), 0.0, _LONGEST_STEP)
        return EngagementSummary(
            t, duration, intrusion, engaged > 0, list(_spells(states, t, duration)), list(_spells(groups, t, duration))
        )

    def columns(self) -> dict[str, float]:
        """For the table of trials. Times are in seconds, and `group_intrusion` is the integral over time."""
        columns = {
            "group_intrusion": self.duration @ self.intrusion,
            "max_group_intrusion": self.intrusion.max(initial=0.0),
            "time_in_o_space": self.duration @ (self.intrusion == 1),
            "time_in_p_space": self.duration @ ((self.intrusion >= P_SPACE_INTRUSION) & (self.intrusion < 1)),
            "time_engaged": self.duration @ self.engaged,
        }
        has_robot = np.isfinite(self.intrusion).any()
        return {name: float(value) if has_robot else math.nan for name, value in columns.items()}


def _spells(labels: dict[str, list[tuple[int, str]]], t: Floats, duration: Floats) -> Iterator[Spell]:
    for name, steps in labels.items():
        # A step's index less its place in the list stays the same until a step is missed.
        for (_, label), run in itertools.groupby(enumerate(steps), lambda item: (item[1][0] - item[0], item[1][1])):
            indices = [index for _, (index, _) in run]
            yield Spell(name, label, float(t[indices[0]]), float(t[indices[-1]] + duration[indices[-1]]))

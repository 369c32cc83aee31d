"""Groups (section III-G): chains of focus among companions, under ids that last.

Departure: the paper has the chains alone. Here a link also needs companionship, a shared space and pace, or a glance
across the room would join two groups. And chains are joined, or a ring of four would split into two pairs.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from social_metrics.core.arrays import Bools, Floats, Ints
from social_metrics.core.scene import FacingCue, Scene
from social_metrics.core.settings import Settings
from social_metrics.core.settings.engagement import EngagementSettings
from social_metrics.core.vectors import Points
from social_metrics.engagement.entities import Entities, EntityMemory
from social_metrics.motion.averaging import Step

APART = 2.0  # a separation counts up to here, so that a pair's distant past is soon forgotten
_NEGLIGIBLE = 0.01
ALONE = 0
_STAYING = 1.05  # those who are in one group part only at this much of their reach
_RECALL = 5.0  # s for which a group keeps its id while its members are hidden or apart


@dataclass(frozen=True, eq=False)
class Evidence:
    """The weighted sum of how far each pair fell short of `APART`. Sparse, since a recording has one for each step."""

    pairs: Ints  # into the flattened matrix
    closeness: Floats
    weight: Floats  # of each entity; a pair has that of its newer one


class Companionship:
    """Averages each pair's separation, which is in units of their reach: below 1, they are together."""

    def __init__(self, settings: EngagementSettings) -> None:
        self._settings = settings
        self._closeness: Floats = np.zeros((0, 0))
        self._weight: Floats = np.zeros(0)

    def update(self, entities: Entities, distance: Floats, step: Step, future: Evidence | None = None) -> Floats:
        """The average over the past and, if it is given, the future."""
        kept = step.kept(self._settings.group_memory)
        now = np.maximum(APART - separation(entities, distance, self._settings), 0.0)
        closeness = self._closeness = kept * step.carry(self._closeness, 0.0) + now
        self._weight = kept * step.carry(self._weight, 0.0) + 1
        weight = np.minimum(self._weight, self._weight[:, None])
        if future is not None:
            # Both directions hold this step, which is to count once.
            closeness, weight = closeness - now, weight - 1 + np.minimum(future.weight, future.weight[:, None])
            closeness.flat[future.pairs] += future.closeness
        return APART - closeness / weight

    def evidence(self) -> Evidence:
        pairs = np.flatnonzero(self._closeness > _NEGLIGIBLE)
        return Evidence(pairs, self._closeness.flat[pairs], self._weight)


def future_evidence(scenes: Sequence[Scene], settings: Settings) -> list[Evidence]:
    """For each scene, the evidence from then on: the same average, taken with time reversed."""
    memory, companionship, evidence = EntityMemory(settings), Companionship(settings.engagement), []
    for scene in reversed(scenes):
        robot = scene.robot and replace(scene.robot, velocity=-scene.robot.velocity)
        entities, step = memory.update(Scene(-scene.t, robot, replace(scene.people, velocity=-scene.people.velocity)))
        companionship.update(entities, np.abs(entities.position - entities.position[:, None]), step)
        evidence.append(companionship.evidence())
    return evidence[::-1]


def faced_spots(entities: Entities, settings: EngagementSettings) -> Points:
    """The middle of the space that each standing entity is seen to face; for the rest, where they are."""
    return entities.position + settings.stride * _in_formation(entities) * entities.facing


def separation(entities: Entities, distance: Floats, settings: EngagementSettings) -> Floats:
    """At this moment. It is between the spots that they face if both stand and either facing is known."""
    spots, in_formation = faced_spots(entities, settings), _in_formation(entities)
    is_standing = entities.walking < 0.5
    # Someone just seen may be keeping anyone's pace.
    both_known = entities.has_velocity & entities.has_velocity[:, None]
    drift = settings.pace_time * both_known * np.abs(entities.velocity - entities.velocity[:, None])
    pace = np.where(entities.has_velocity, entities.walking, 1.0)
    walking = np.minimum(pace, pace[:, None])
    reach = settings.standing_reach + (settings.walking_reach - settings.standing_reach) * walking
    return np.where(
        (in_formation | in_formation[:, None]) & is_standing & is_standing[:, None],
        (np.abs(spots - spots[:, None]) + drift) / settings.formation_reach,
        (distance + drift) / reach,
    )


def _in_formation(entities: Entities) -> Bools:
    return (entities.cue >= FacingCue.BODY.value) & (entities.walking < 0.5)


class GroupMemory:
    """Gives each entity its group's id, or `ALONE`."""

    def __init__(self, last_id: int) -> None:
        self.labels: Ints = np.zeros(0, int)
        self.last_id = last_id
        self._recent: dict[str, tuple[int, float]] = {}  # each one's last group, and the seconds since

    def advance(self, step: Step, separation: Floats) -> Floats:
        """Move on to the rows of a new step. Returns the separation, eased for those who were in one group."""
        self.labels = step.carry(self.labels, ALONE)
        were_together = (self.labels == self.labels[:, None]) & (self.labels != ALONE)
        return np.where(were_together, separation / _STAYING, separation)

    def update(self, chains: list[list[int]], names: Sequence[str], dt: float) -> None:
        """A group keeps the id that most of its members had; of a split, the larger part keeps it."""
        earlier = [self._recent.get(name, (ALONE,))[0] for name in names]
        shared = Counter((index, earlier[row]) for index, chain in enumerate(chains) for row in chain)
        ids: dict[int, int] = {}
        taken = {ALONE}
        for (index, label), _ in sorted(shared.items(), key=lambda item: (-item[1], item[0][1])):
            if index not in ids and label not in taken:
                ids[index] = label
                taken.add(label)
        self.labels = np.full(len(earlier), ALONE)
        for index, chain in enumerate(chains):
            if index not in ids:
                ids[index] = self.last_id = self.last_id + 1
            self.labels[chain] = ids[index]
        self._recent = {name: (label, age + dt) for name, (label, age) in self._recent.items() if age + dt < _RECALL}
        self._recent.update((names[row], (ids[index], 0.0)) for index, chain in enumerate(chains) for row in chain)


def focus_chains(focus: Ints, separation: Floats, together: Bools, walking: Bools) -> list[list[int]]:
    """The rows of each group's members.

    A focus on a companion is a link. Since a focus passes from one member to the next, chains are then joined:
    walking ones if they touch anywhere, as in a row, and standing ones if they share a space on average.
    """
    first, second = np.nonzero(together)
    first, second = first[first < second], second[first < second]
    is_link = (focus[first] == second) | (focus[second] == first)
    joins_outright = walking[first] & walking[second]
    order = np.lexsort((separation[first, second], ~is_link))
    chain_of = [[row] for row in range(len(focus))]
    for a, b, outright in zip(
        first[order].tolist(), second[order].tolist(), joins_outright[order].tolist(), strict=True
    ):
        one, other = chain_of[a], chain_of[b]
        if one is not other and (outright or separation[one][:, other].mean() < 1):
            one += other
            for row in other:
                chain_of[row] = one
    return [sorted(chain) for row, chain in enumerate(chain_of) if chain[0] == row and len(chain) > 1]

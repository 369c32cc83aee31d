"""How near each pair is to being together, from the space and the pace that they share."""

import numpy as np

from social_metrics.core.arrays import Bools, Floats
from social_metrics.core.scene import FacingCue
from social_metrics.core.settings.engagement import EngagementSettings
from social_metrics.engagement.entities import Entities, Points, Step

APART = 2.0  # a separation counts up to here, so that a pair's distant past is soon forgotten


class Companionship:
    """Averages each pair's separation, which is in units of their reach: below 1, they are together."""

    def __init__(self, settings: EngagementSettings) -> None:
        self._settings = settings
        self._sum: Floats = np.zeros((0, 0))
        self._weight: Floats = np.zeros((0, 0))

    def update(self, entities: Entities, distance: Floats, step: Step) -> Floats:
        kept = step.kept(self._settings.group_memory)
        now = np.minimum(separation(entities, distance, self._settings), APART)
        self._sum = kept * step.carry(self._sum, 0.0) + now
        self._weight = kept * step.carry(self._weight, 0.0) + 1
        return self._sum / self._weight


def faced_spots(entities: Entities, settings: EngagementSettings) -> Points:
    """The middle of the space that each standing entity is seen to face; for the rest, where they are."""
    return entities.position + settings.stride * _in_formation(entities) * entities.facing


def separation(entities: Entities, distance: Floats, settings: EngagementSettings) -> Floats:
    """At this moment: between the spots they face where both are known, else between their bodies."""
    spots, in_formation = faced_spots(entities, settings), _in_formation(entities)
    drift = settings.pace_time * np.abs(entities.velocity - entities.velocity[:, None])
    walking = np.minimum(entities.walking, entities.walking[:, None])
    reach = settings.standing_reach + (settings.walking_reach - settings.standing_reach) * walking
    return np.where(
        in_formation & in_formation[:, None],
        (np.abs(spots - spots[:, None]) + drift) / settings.formation_reach,
        (distance + drift) / reach,
    )


def _in_formation(entities: Entities) -> Bools:
    return (entities.cue >= FacingCue.BODY.value) & (entities.walking < 0.5)

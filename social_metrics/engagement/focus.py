"""Stage 2: each entity's one focus, the sender of the greatest effort, held steady against noise."""

import numpy as np

from social_metrics.core.arrays import Floats, Ints
from social_metrics.core.settings.engagement import EngagementSettings
from social_metrics.engagement.entities import Entities
from social_metrics.engagement.states import attends
from social_metrics.motion.averaging import Step

NO_FOCUS = -1


class FocusMemory:
    """A focus is a row of the entities: one's own for attending to nobody, and `NO_FOCUS` for an object."""

    def __init__(self, settings: EngagementSettings) -> None:
        self._settings = settings
        self.focus: Ints = np.zeros(0, int)
        self.duration: Floats = np.zeros(0)
        self._outbid: Floats = np.zeros(0)  # for how long a rival has led

    def advance(self, entities: Entities, step: Step) -> None:
        """Move on to the rows of a new step. Newcomers, and those whose focus has left, attend to themselves."""
        focus = step.carry_rows(self.focus)
        self.focus = np.where(focus < 0, np.arange(len(entities)), focus)
        self.duration = np.where(focus < 0, 0.0, step.carry(self.duration, 0.0) + step.dt)
        # One glimpse of a newcomer does not show whether they stand or walk.
        self._outbid = step.carry(self._outbid, -step.dt if step.is_short else 0.0)

    def favour(self) -> Floats:
        """[receiver, sender]: the preference for someone else who is the present focus."""
        return np.where(attends(self.focus), self._settings.loyalty, 1.0)

    def update(self, entities: Entities, appeal: Floats, declared: Ints, dt: Floats | float) -> None:
        """`declared` is a focus that is known outright, from a goal or a deliberate signal; -1 where none is."""
        leader = np.where(declared >= 0, declared, appeal.argmax(axis=1) if len(entities) else 0)
        self._outbid = np.where(leader == self.focus, 0.0, self._outbid + dt)
        moves = (leader != self.focus) & ((self._outbid >= self._settings.dwell) | (declared >= 0))
        moves |= entities.is_object
        self.focus = np.where(entities.is_object, NO_FOCUS, np.where(moves, leader, self.focus))
        self.duration, self._outbid = np.where(moves, 0.0, self.duration), np.where(moves, 0.0, self._outbid)


def appeal_of(received: Floats, own: Floats, favour: Floats) -> Floats:
    """[receiver, sender]: what the focus is the greatest of, with each one's effort on itself on the diagonal."""
    return received * favour + np.diag(own)

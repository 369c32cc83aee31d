"""The subjective view: what each entity takes the others' focus to be, and where that differs from the facts."""

import enum
from dataclasses import dataclass

import numpy as np

from social_metrics.core.arrays import Bools, Ints
from social_metrics.engagement.entities import Entities
from social_metrics.engagement.sight import SQUARELY, Sight
from social_metrics.engagement.states import State, attends

CANNOT_TELL = -1


class Fault(enum.IntEnum):
    UNNOTICED = 0  # the other focuses on the observer, who cannot perceive it
    UNREVEALED = 1  # the other focuses on the observer without showing it
    MISREAD = 2  # the other seems to focus on the observer, but does not


@dataclass(frozen=True)
class Miscommunication:
    """The observer's state toward the other, as the observer believes it to be and as it is."""

    observer: str
    other: str
    kind: Fault
    believed_state: State
    actual_state: State


def shown_focus(focus: Ints, sight: Sight, addressee: Ints, together: Bools) -> Ints:
    """The focus that each person gives away. One that a sound behind them has drawn does not show."""
    rows = np.arange(len(focus))
    shows = (sight.look[rows, focus] > 0) | together[rows, focus] | (addressee == focus) | (focus < 0)
    return np.where(shows, focus, rows)


def believed_focus(entities: Entities, focus: Ints, shown: Ints, sight: Sight, perceives: Bools) -> Ints:
    """[i, j]: whom i takes j to focus on, or `CANNOT_TELL`.

    Someone who cannot see what j attends to, and stands in the line of j's gaze, takes it to be themselves.
    """
    rows = np.arange(len(focus))
    observer = rows[:, None]
    knows_target = (shown == observer) | (shown == rows) | perceives[:, shown]
    believed = np.where(knows_target, shown, np.where(sight.look.T >= SQUARELY, observer, CANNOT_TELL))
    believed = np.where(perceives, believed, CANNOT_TELL)
    believed[rows, rows] = focus
    return np.where(entities.is_object | entities.is_object[:, None], CANNOT_TELL, believed)


def miscommunications(entities: Entities, focus: Ints, believed: Ints, perceives: Bools) -> list[Miscommunication]:
    """Every ordered pair whose subjective state is not its objective one."""
    attending, rows, ids = attends(focus), np.arange(len(focus)), entities.ids
    feels_attended = (believed == rows[:, None]) & (rows != rows[:, None])
    found = []
    for i, j in np.argwhere((feels_attended != attending.T) & ~entities.is_object[:, None]):
        missed = Fault.UNREVEALED if perceives[i, j] else Fault.UNNOTICED
        own = 2 * int(attending[i, j])
        found.append(
            Miscommunication(
                ids[i],
                ids[j],
                Fault.MISREAD if feels_attended[i, j] else missed,
                State(own + int(feels_attended[i, j])),
                State(own + int(attending[j, i])),
            )
        )
    return found

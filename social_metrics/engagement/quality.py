"""The subjective view (section III-E), and the quality of engagement (III-F): miscommunication and politeness."""

import enum
from dataclasses import dataclass

import numpy as np

from social_metrics.core.arrays import Bools, Floats, Ints
from social_metrics.engagement.effort import SQUARELY, Sight
from social_metrics.engagement.entities import Entities
from social_metrics.engagement.focus import State, attends

CANNOT_TELL = -1


class Fault(enum.IntEnum):
    UNNOTICED = 0  # the other focuses on the observer, who cannot perceive it
    UNREVEALED = 1  # the other focuses on the observer without showing it
    MISREAD = 2  # the other seems to focus on the observer, but does not


@dataclass(frozen=True)
class Miscommunication:
    """The observer's state toward the other, as it seems to the observer and as it is."""

    observer: str
    other: str
    kind: Fault
    subjective_state: State
    objective_state: State


def shown_focus(focus: Ints, sight: Sight, addressee: Ints, together: Bools) -> Ints:
    """The focus that each person gives away. One that a sound behind them has drawn does not show."""
    rows = np.arange(len(focus))
    shows = (sight.look[rows, focus] > 0) | together[rows, focus] | (addressee == focus) | (focus < 0)
    return np.where(shows, focus, rows)


def subjective_focus(entities: Entities, focus: Ints, shown: Ints, sight: Sight, perceives: Bools) -> Ints:
    """[i, j]: whom i takes j to focus on, or `CANNOT_TELL`.

    Someone who cannot see what j attends to, and stands in the line of j's gaze, takes it to be themselves.
    """
    rows = np.arange(len(focus))
    observer = rows[:, None]
    knows_target = (shown == observer) | (shown == rows) | perceives[:, shown]
    subjective = np.where(knows_target, shown, np.where(sight.look.T >= SQUARELY, observer, CANNOT_TELL))
    subjective = np.where(perceives, subjective, CANNOT_TELL)
    subjective[rows, rows] = focus
    return np.where(entities.is_object | entities.is_object[:, None], CANNOT_TELL, subjective)


def miscommunications(entities: Entities, focus: Ints, subjective: Ints, perceives: Bools) -> list[Miscommunication]:
    """Every ordered pair whose subjective state is not its objective one."""
    attending, rows, ids = attends(focus), np.arange(len(focus)), entities.ids
    feels_attended = (subjective == rows[:, None]) & (rows != rows[:, None])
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


@dataclass(frozen=True, eq=False)
class Politeness:
    """Of each entity toward its focus; NaN where that is itself or an object.

    Spending less than is needed goes unanswered, and spending far more is rude.
    """

    spent: Floats
    needed: Floats
    bystanders: Bools  # [sender, bystander]


def effort_needed(appeal: Floats, favour: Floats) -> Floats:
    """[receiver, sender]: the effort at which the sender would draw level with its strongest rival."""
    rows = np.arange(len(appeal))
    leader = appeal.argmax(axis=1)
    others = appeal.copy()
    others[rows, leader] = 0.0
    return np.where(leader[:, None] == rows, others.max(axis=1)[:, None], appeal[rows, leader][:, None]) / favour


def drawn(quiet: Floats, loud: Floats, needed: Floats) -> Bools:
    """Whose focus the louder effort wins and the quiet one does not."""
    return (quiet <= needed) & (loud > needed)


def politeness_of(entities: Entities, focus: Ints, quiet: Floats, received: Floats, needed: Floats) -> Politeness:
    """`received` is the total effort [receiver, sender], and `quiet` the same without anyone's signals."""
    rows = np.arange(len(focus))
    has_partner = (focus != rows) & (focus >= 0) & ~entities.is_object[focus]
    return Politeness(
        np.where(has_partner, received[focus, rows], np.nan),
        np.where(has_partner, needed[focus, rows], np.nan),
        drawn(quiet, received, needed).T & (focus[:, None] != rows) & entities.is_person,
    )

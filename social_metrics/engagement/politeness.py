"""The effort spent on winning a focus, against the effort needed, and whom else it draws."""

from dataclasses import dataclass

import numpy as np

from social_metrics.core.arrays import Bools, Floats, Ints
from social_metrics.engagement.entities import Entities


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

"""Stage 3: the four states, which follow from the two foci of a pair."""

import enum

import numpy as np

from social_metrics.core.arrays import Bools, Ints


class State(enum.IntEnum):
    """Bit 1 says that this one focuses on the other, and bit 0 that the other focuses on this one."""

    PASSIVE = 0
    REQUESTED = 1
    BUILDUP = 2
    ENGAGED = 3


STATE_NAMES = tuple(state.name.lower() for state in State)


def attends(focus: Ints) -> Bools:
    """[i, j]: i focuses on j, who is someone else."""
    rows = np.arange(len(focus))
    return (focus[:, None] == rows) & (focus != rows)[:, None]


def pair_states(focus: Ints) -> Ints:
    """[i, j]: the state of i toward j. Focus on oneself is no engagement."""
    attending = attends(focus)
    return 2 * attending + attending.T


def own_states(pairs: Ints) -> Ints:
    """Each one's state toward its focus; without one, Requested if anyone focuses on it, else Passive."""
    return pairs.max(axis=1, initial=0)

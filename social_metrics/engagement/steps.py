"""How what is remembered of entities passes from one step to the next, as they come and go."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from social_metrics.core.arrays import Ints

LONGEST_STEP = 1.5  # s; a longer one is a gap


@dataclass(frozen=True, eq=False)
class Step:
    """How one step follows from the last."""

    dt: float  # inf at the first
    earlier: Ints | None  # each entity's row at the last step, -1 for a newcomer; None if the rows are the same

    def carry(self, values: np.ndarray, fill: Any) -> np.ndarray:
        """Values of the last step, by entity or by pair, in the rows of this one."""
        if self.earlier is None:
            return values
        padded = np.full([size + 1 for size in values.shape], fill, values.dtype)
        padded[(slice(-1),) * values.ndim] = values
        return padded[np.ix_(*[self.earlier] * values.ndim)]

    def carry_rows(self, rows: Ints) -> Ints:
        """Like `carry`, for values that are themselves rows. One that is gone becomes -1."""
        if self.earlier is None:
            return rows
        moved = np.full(len(rows) + 1, -1)
        moved[self.earlier] = np.arange(len(self.earlier))
        moved[-1] = -1
        return moved[self.carry(rows, -1)]

    def kept(self, time_constant: float) -> float:
        """The share of an exponential average that outlasts this step."""
        return math.exp(-self.dt / time_constant)

    @property
    def is_short(self) -> bool:
        """Whether the last step still says something about motion and facing."""
        return self.dt <= LONGEST_STEP

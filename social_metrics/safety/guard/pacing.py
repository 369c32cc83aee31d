"""Which commands to send, so that none waits in the queue of the base's driver.

The Scout's driver takes one command in each of its 50 Hz cycles, oldest first, from a queue of five. A sender that
keeps up with it never lets that queue drain, and a full one holds every stop back by 0.1 s.
"""

import math

from social_metrics.safety.guard.decision import CYCLE
from social_metrics.safety.guard.kinematics import REST, Twist

# Seconds between commands. At a hand-over both send, and together they must stay below the driver's rate.
GUARD_PERIOD, BACKSTOP_PERIOD = 2 * CYCLE, 3 * CYCLE

_SHARP = 0.1  # m/s or rad/s less than the last command: more than a base sheds in a cycle


class Pacer:
    """Offer it the command of every cycle. It admits one in each period, and a stop or a sharp slowing at once."""

    def __init__(self, period: float) -> None:
        self.period = period
        self._last = REST
        self._due = -math.inf

    def admit(self, command: Twist, now: float) -> bool:
        """Whether to send the command now. If so, it counts as sent."""
        is_early = now < self._due
        if is_early and not self._is_urgent(command):
            return False
        # An early command uses up the next one's turn. Half a cycle allows for the timer's jitter.
        self._last, self._due = command, now + self.period * (2 if is_early else 1) - CYCLE / 2
        return True

    def _is_urgent(self, command: Twist) -> bool:
        if not any(command):
            return any(self._last)
        return any(abs(old) - abs(new) > _SHARP for new, old in zip(command, self._last, strict=True))

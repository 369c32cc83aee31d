"""The timing of one stream of stamped messages, and the watchdog over it."""

import enum
import math

from social_metrics.safety.guard.decision import Cause

_FOREIGN_CLOCK = 10.0  # s: no queue is this long, so stamps that begin older than this come from another clock
_CLOCK_DRIFT = 2e-4  # s/s by which another clock may fall behind
_REORDERING = 0.05  # s: a smaller step back is two messages that changed places
_STEADILY = 20  # messages in a row
_LEAP = 1.0  # s by which stamps may run ahead of their arrivals from one message to the next


class Timing(enum.Enum):
    FRESH = enum.auto()
    REPEATED = enum.auto()
    LATE = enum.auto()
    JUMPED = enum.auto()


class StampCheck:
    """Judges each message by its stamp.

    Attributes:
        latency: How old the latest message was when it came.
        clock_offset: How far the sender's clock is taken to be behind ours. With an offset, only delay beyond the
            least yet seen can be measured.
    """

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._stamp = self._arrival = self._clock = math.nan
        self.latency = self.clock_offset = 0.0
        self._messages_ahead = 0

    def judge(self, stamp: float, now: float, clock: float) -> Timing:
        """`now` is the arrival on the watchdog's clock, and `clock` the same moment on the one that stamps use."""
        step, waited, lag = stamp - self._stamp, now - self._arrival, clock - stamp
        if -_REORDERING < step <= 0:
            return Timing.REPEATED
        has_jumped = step < 0 or step > waited + _LEAP
        if clock - self._clock > waited + self._timeout:
            # Our own clock was set, so what is known about the sender's is void: begin as with the first message.
            has_jumped, waited, self.clock_offset = True, math.nan, 0.0
        self._follow_clock(lag, waited, has_jumped)
        self.clock_offset = min(self.clock_offset, lag)
        self._stamp, self._arrival, self._clock = stamp, now, clock
        self.latency = lag - self.clock_offset
        if has_jumped:
            return Timing.JUMPED
        return Timing.LATE if self.latency > self._timeout else Timing.FRESH

    def _follow_clock(self, lag: float, waited: float, has_jumped: bool) -> None:
        """Sets `clock_offset`. `waited` is NaN for the first message."""
        if has_jumped or abs(lag - self.clock_offset - self.latency) > _FOREIGN_CLOCK:
            self._messages_ahead = 0
        if self._messages_ahead < _STEADILY:
            self._messages_ahead = self._messages_ahead + 1 if lag < -_REORDERING else 0
        # A clock that is steadily ahead keeps its offset, or a delay of that size would look like none.
        if -_REORDERING <= lag <= self._timeout and self._messages_ahead < _STEADILY:
            self.clock_offset = 0.0
        elif has_jumped or math.isnan(waited):
            # Stamps that were right and fall behind are late, by however much.
            may_be_foreign = math.isnan(waited) or self.clock_offset > _FOREIGN_CLOCK
            self.clock_offset = lag if may_be_foreign and lag > _FOREIGN_CLOCK else 0.0
        elif self.clock_offset:
            self.clock_offset += _CLOCK_DRIFT * waited


class Watchdog:
    """Knows whether an input is sound, and if not, why."""

    def __init__(self, timeout: float, never_heard: str, silent: str) -> None:
        self.stamps = StampCheck(timeout)
        self._timeout = timeout
        self._silent = Cause(silent)
        self._cause = Cause(never_heard)
        self._sound_until = -math.inf

    def accept(self, now: float) -> None:
        self._sound_until, self._cause = now + self._timeout, self._silent

    def skip(self, cause: Cause) -> None:
        """The last sound message serves until its time is up."""
        self._cause = cause

    def reject(self, cause: Cause) -> None:
        self._sound_until, self._cause = -math.inf, cause

    def fault(self, now: float) -> Cause | None:
        return self._cause if now > self._sound_until else None

"""From causes and limits to commands: holding a stop, the latch, and the ramp."""

import math

from social_metrics.core.settings.guard import GuardSettings
from social_metrics.safety.guard.decision import CLEAR, CYCLE, IDLE, SLOW, STOP, Cause, Decision
from social_metrics.safety.guard.kinematics import REST, Twist

_STANDING = 0.02  # m/s, which is less than any cap or limit
_ROUNDING = 1e-6  # m/s by which a request may exceed a limit and still pass unchanged


class Gate:
    """Closed at first. Each cycle calls `stop`, or else `held` and, if that gives nothing, `idle` or `drive`."""

    def __init__(self, settings: GuardSettings, is_latched: bool) -> None:
        self._settings = settings
        self.is_latched = is_latched
        self.stopped_since = self._closed_until = self._driven_until = -math.inf
        self._cause: Cause | None = Cause("starting")
        self._clear_since: float | None = None
        self._is_armed = False  # Until the gate has first opened or been reset, a stop sets no latch.
        self._ramp_waits = False
        # The ramp: the speed that was allowed at that time, from which it rises steadily.
        self._ceiling, self._ceiling_time = 0.0, -math.inf

    def stop(self, cause: Cause, now: float, at_least: float = 0.0) -> Decision:
        """Stop until the cause has been gone for the clear interval, and in any case for `at_least` seconds."""
        if self._cause is None:
            self.stopped_since = now
        self._closed_until = max(self._closed_until, now + at_least)
        self._cause, self._clear_since = cause, None
        self.is_latched |= self._settings.latch and self._is_armed
        return Decision(STOP, cause, REST, self.is_latched)

    def held(self, now: float) -> Decision | None:
        """The stop that goes on although its cause has gone, if there is one."""
        if self._cause is None:
            return None
        if self._clear_since is None:
            self._clear_since = now
        if now - self._clear_since < self._settings.clear_interval or now < self._closed_until:
            return Decision(STOP, self._cause, REST, self.is_latched)
        if self.is_latched:
            return Decision(STOP, Cause("latched"), REST, True)
        self._ramp_waits = self._cause.reason != "starting"
        self._cause, self._is_armed = None, True
        self.restart_ramp(now - CYCLE)
        return None

    def unlatch(self) -> Cause | None:
        """Undo the latch, unless there is still a cause to stop: then return that."""
        if self.is_latched and self._clear_since is None:
            return self._cause
        self._is_armed |= self.is_latched
        self.is_latched = False
        return None

    def restart_ramp(self, now: float) -> None:
        self._ceiling, self._ceiling_time = 0.0, now

    def _stand(self, now: float) -> None:
        """The ramp after a stop is for when the robot sets off, however long it stands first."""
        if self._ramp_waits:
            self._ceiling += self._settings.ramp * max(0.0, self._driven_until - self._ceiling_time)
            self._ceiling_time = now

    def idle(self, now: float) -> Decision:
        self._stand(now)
        return Decision(IDLE, Cause("no_command"), REST)

    def drive(self, request: Twist, speed: float, cap: float, limit: tuple[float, str], now: float) -> Decision:
        """Pass on a request of that speed, scaled down to the cap, the fields' limit or the ramp."""
        if speed < _STANDING:
            self._stand(now)
            return Decision(CLEAR, Cause(""), request)
        self._driven_until = now
        ceiling = self._ceiling + self._settings.ramp * (now - self._ceiling_time)
        if limit[0] < min(speed, ceiling):
            self._ceiling, self._ceiling_time = limit[0], now
        allowed, reason = min((cap, "speed_cap"), limit, (ceiling, "ramp"))
        if speed <= allowed + _ROUNDING:
            return Decision(CLEAR, Cause(""), request)
        # Each new scan lifts the limit a little. That is no reason to name the ramp while the obstacle is there.
        if reason == "ramp" and limit[0] < min(speed, cap):
            reason = limit[1]
        return Decision(SLOW, Cause(reason), request.scaled(allowed / speed))

"""What a node watches for /diagnostics: the rate, age and faults of its inputs, and whether other nodes live."""

import math
from collections import deque

from social_metrics.core.health import Finding, Level

_WINDOW = 3.0  # s over which rate, processing time and faults are reported
_CLOCK_LIMIT = 2.0  # s: no transport takes this long, so a larger age means another clock

_SILENCE = 2.5  # s: two reports in a row have failed to come
_START_UP = 20.0  # s that a node may take to send its first report


class InputHealth:
    """Of one subscribed topic. Callbacks only note what happened; `report` judges it. Times are a steady clock's."""

    def __init__(self, topic: str, remedy: str, silent_after: float | None, required: bool, now: float) -> None:
        self.topic = topic
        self._remedy = remedy
        self._silent_after = silent_after
        self._level_when_silent = Level.ERROR if required else Level.WARN
        self._started = self._last_arrival = self._last_new_stamp = now
        self._recent: deque[tuple[float, float]] = deque()
        self._stamp = self._stamp_age = math.nan
        self._received = self._skipped = 0
        self._fault, self._fault_time = "", -math.inf

    def note_message(self, arrival: float, duration: float) -> None:
        self._received += 1
        self._last_arrival = arrival
        self._recent.append((arrival, duration))

    def note_stamp(self, arrival: float, stamp: float, ros_time: float) -> None:
        if stamp != self._stamp:
            self._last_new_stamp = arrival
        # Simulated time is zero until the first clock message.
        self._stamp, self._stamp_age = stamp, ros_time - stamp if ros_time else math.nan

    def note_fault(self, arrival: float, cause: str) -> None:
        self._skipped += 1
        self._fault, self._fault_time = cause, arrival

    def report(self, now: float) -> tuple[Finding, dict[str, str]]:
        while self._recent and self._recent[0][0] < now - _WINDOW:
            self._recent.popleft()
        durations = [duration for _, duration in self._recent] or [math.nan]
        values = {
            "rate_hz": f"{len(self._recent) / max(min(_WINDOW, now - self._started), 1e-3):.1f}",
            "since_last_s": f"{now - self._last_arrival:.3f}" if self._received else "never",
            "stamp_age_s": f"{self._stamp_age:.3f}",
            "processing_mean_ms": f"{1e3 * sum(durations) / len(durations):.2f}",
            "processing_max_ms": f"{1e3 * max(durations):.2f}",
            "received": str(self._received),
            "skipped": str(self._skipped),
        }
        return Finding(self.topic, *self._verdict(now)), values

    def _verdict(self, now: float) -> tuple[Level, str]:
        if self._silent_after is not None and now - self._last_arrival > self._silent_after:
            state = "has gone silent" if self._received else "has never sent"
            return self._level_when_silent, f"{self.topic} {state}; {self._remedy}"
        if now - self._fault_time < _WINDOW:
            return Level.WARN, f"skipped a message on {self.topic}: {self._fault}"
        if self._silent_after is None or math.isnan(self._stamp):
            return Level.OK, "ok"
        if now - self._last_new_stamp > self._silent_after:
            return self._level_when_silent, f"{self.topic} is stale: it repeats one stamp; restart its source"
        if abs(self._stamp_age) > _CLOCK_LIMIT:
            return Level.ERROR, (
                f"{self.topic} is stamped {-self._stamp_age:+.0f} s from this node's clock; "
                "make its driver stamp in ROS time, or set use_sim_time for a bag"
            )
        return Level.OK, "ok"


class RollCall:
    """Notices that another node has died, which that node cannot say itself.

    `names` are separated by commas. Times are those of a steady clock.
    """

    def __init__(self, namespace: str, names: str, now: float) -> None:
        self._due = {f"{namespace.rstrip('/')}/{name}": now + _START_UP for name in names.split(",") if name}

    def note(self, node: str, now: float) -> None:
        if node in self._due:
            self._due[node] = now + _SILENCE

    def findings(self, now: float) -> list[Finding]:
        return [
            Finding(node, Level.ERROR, f"the node {node} has died or hangs; see its log, and restart it")
            if now > due
            else Finding(node, Level.OK, "running")
            for node, due in self._due.items()
        ]

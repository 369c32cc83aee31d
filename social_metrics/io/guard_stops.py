"""The intervals in which the guard stopped the robot."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from social_metrics.io.bags import Bag
from social_metrics.safety.guard.decision import STOP, is_fault
from social_metrics.wire.guard import BOOL, GUARD_STATE


@dataclass(frozen=True)
class Stop:
    """One stop, in bag time, with the reason for which it began. The reason is empty if only `estop` was recorded."""

    t_start: float
    t_end: float
    reason: str

    @property
    def is_fault(self) -> bool:
        return is_fault(self.reason)


def stops_in(decisions: Iterable[tuple[float, str, str]]) -> Iterator[Stop]:
    """The stops in rows of time, state and reason. Waiting for the inputs at start-up is none, unless they fail."""
    began: tuple[float, str] | None = None
    t = 0.0
    for t, state, reason in decisions:
        if state == STOP and reason != "starting":
            began = began or (t, reason)
        elif began and state != STOP:
            yield Stop(began[0], t, began[1])
            began = None
    if began:
        yield Stop(began[0], t, began[1])


def recorded_stops(bag: Bag) -> list[Stop] | None:
    """The stops that a live guard reported on `guard`, or else on `estop`. None if the bag holds neither."""
    if topics := bag.named(GUARD_STATE):
        return list(stops_in((t, message.state, message.reason) for _, t, message in bag.messages(topics[:1])))
    if topics := [name for name in bag.named(BOOL) if name.endswith("/estop")]:
        return list(stops_in((t, STOP if message.data else "", "") for _, t, message in bag.messages(topics[:1])))
    return None

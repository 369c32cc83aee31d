"""Efforts that tracks do not show, and for how long they count."""

import dataclasses
import enum
import math
from collections.abc import Mapping
from dataclasses import dataclass

from social_metrics.core.errors import SocialMetricsError

MAX_MAGNITUDE = 100.0
_CLOCK_LIMIT = 2.0  # s: a signal further than this from the tracks' time is on another clock


class Channel(enum.IntEnum):
    """The ways in which one entity reaches another."""

    WALKING = 0
    BODY = 1
    GAZE = 2
    TOUCH = 3
    GESTURE = 4
    TALKING = 5
    BUMPING = 6


CHANNELS = tuple(Channel)


@dataclass(frozen=True)
class Signal:
    """One entity's effort on one channel. Without a sender it is background noise."""

    sender: str
    channel: Channel
    target: str = ""  # empty for whoever the sender faces
    magnitude: float = 1.0  # 1 is ordinary, 3 a shout; 0 ends the signal
    contribution: float = 1.0  # 0 to 1: how much it has to say
    duration: float = 1.0
    t: float | None = None  # when it starts; None for the next step

    def __post_init__(self) -> None:
        if not (0 <= self.magnitude <= MAX_MAGNITUDE and 0 <= self.contribution <= 1 and self.duration >= 0):
            raise SocialMetricsError(
                f"a signal has magnitude {self.magnitude:g}, contribution {self.contribution:g} and duration "
                f"{self.duration:g}; give 0 to {MAX_MAGNITUDE:g}, 0 to 1, and 0 s or more"
            )


class SignalBoard:
    """The latest signal of each sender on each channel."""

    def __init__(self) -> None:
        self._signals: dict[tuple[str, Channel], Signal] = {}
        self.complaint = ""  # about the last signal that could not be used
        self.complaint_time = -math.inf

    def add(self, signal: Signal) -> None:
        self._signals[signal.sender, signal.channel] = signal

    def active(self, t: float, rows: Mapping[str, int]) -> list[Signal]:
        """The signals that count at `t`. Each counts for one step at least, however short it is."""
        active = []
        for key, signal in list(self._signals.items()):
            start = t if signal.t is None else signal.t
            if fault := _fault(signal, start - t, rows):
                self.complaint, self.complaint_time = fault, t
            elif start > t:
                continue
            elif signal.magnitude > 0:
                active.append(signal)
            if fault or signal.magnitude == 0 or start + signal.duration <= t:
                del self._signals[key]
            elif signal.t is None:
                self._signals[key] = dataclasses.replace(signal, t=t)
        return active


def _fault(signal: Signal, lead: float, rows: Mapping[str, int]) -> str:
    if lead > _CLOCK_LIMIT or lead + signal.duration < -_CLOCK_LIMIT:
        return f"a signal is stamped {lead:+.0f} s from the tracks; use their clock, or leave the stamp zero"
    for name in (signal.sender, signal.target):
        if name and name not in rows:
            return f"a signal names '{name}', who is not tracked; use a person's id, 'robot' or an object's name"
    return ""

"""Where one person's encounters start and end, from the distance alone. The same rule serves live and offline."""

from typing import NamedTuple

from social_metrics.core.settings import Settings

LEVEL = 0.2  # m; a distance this near its greatest value has not begun to fall


class Span(NamedTuple):
    """The times of an encounter, and what was seen of it."""

    start: float
    end: float
    start_seen: bool
    end_seen: bool
    approached: bool  # as opposed to keeping their distance, like an operator who follows the robot


class Segmenter:
    """Follows the distance to one person. The first encounter starts with the track; each new approach starts another.

    `start` is when the open encounter began or, between encounters, when the next one will be said to have begun.
    """

    is_open: bool
    start: float
    _first: float  # the distance at the start
    _least: float
    _greatest: float  # since the least
    _greatest_t: float
    _level: float  # the distance at which the two have stayed
    _level_t: float

    def __init__(self, t: float, distance: float, settings: Settings) -> None:
        self._settings = settings.encounters
        self._reach = settings.conflict.reach
        self._t, self._distance = t, distance
        self._open(t, distance, start_seen=distance >= self._settings.near)
        self._is_first = True

    @property
    def approached(self) -> bool:
        """Whether the two have really closed in on each other."""
        enough = min(self._settings.approach, self._settings.standing_speed * (self._t - self.start))
        return self.is_open and (self._first - self._least >= enough or self._least < self._reach)

    def step(self, t: float, distance: float) -> Span | None:
        """Take the next sample, and return the encounter that it ends, if any."""
        is_falling = distance < self._distance
        self._t, self._distance = t, distance
        if self.is_open:
            return self._follow(t, distance)
        self._wait(t, distance, is_falling)
        return None

    def finish(self) -> Span | None:
        """The open encounter of a track that has ended."""
        parted = self._greatest - self._least >= self._settings.approach
        return self._close(self._t, end_seen=parted) if self.is_open else None

    def _follow(self, t: float, distance: float) -> Span | None:
        settings = self._settings
        if self._greatest - max(self._least, distance) >= settings.approach:
            # They parted and are closing again: the turning point divides two encounters.
            turn, greatest = self._greatest_t, self._greatest
            span = self._close(turn, end_seen=True)
            self._open(turn, greatest, start_seen=True)
            return span
        if distance < self._least:
            self._least = self._greatest = distance
        if distance >= self._greatest:
            self._greatest, self._greatest_t = distance, t
        if abs(distance - self._level) >= settings.approach or distance < self._reach:
            self._level, self._level_t = distance, t
        has_left = distance >= max(settings.near, self._reach, self._least + settings.approach)
        if has_left or t - self._level_t >= settings.patience:
            return self._close(t, end_seen=True)
        if t - self.start >= settings.max_duration:
            span = self._close(t, end_seen=False)
            self._open(t, distance, start_seen=False)
            return span
        return None

    def _wait(self, t: float, distance: float, is_falling: bool) -> None:
        if t - self.start >= self._settings.patience:
            self.start, self._greatest = t, distance
        self._greatest = max(self._greatest, distance)
        if not is_falling and distance >= self._greatest - LEVEL:
            self.start = t
        if self._greatest - distance >= self._settings.approach or distance < self._reach:
            self._open(self.start, self._greatest, start_seen=True)

    def _open(self, start: float, distance: float, start_seen: bool) -> None:
        self.is_open, self._is_first = True, False
        self.start, self._first, self._start_seen = start, distance, start_seen
        self._least = self._greatest = self._level = self._distance
        self._greatest_t = self._level_t = self._t

    def _close(self, end: float, end_seen: bool) -> Span:
        # A track that starts far off but with no approach may have missed it too.
        start_seen = self._start_seen and (self.approached or not self._is_first)
        span = Span(self.start, end, start_seen, end_seen, self.approached)
        self.is_open, self.start, self._greatest = False, self._t, self._distance
        return span

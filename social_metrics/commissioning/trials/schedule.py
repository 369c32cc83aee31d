"""Who meets which condition, and in which order."""

import math
import random
import re
from collections.abc import Sequence
from dataclasses import dataclass

from social_metrics.core.errors import SocialMetricsError

MAX_TRIALS = 10_000


@dataclass(frozen=True)
class PlannedTrial:
    """One line of the schedule. `order` counts this participant's trials from 1."""

    name: str
    participant: str
    condition: str
    order: int
    speed: float | None  # m/s that the robot should hold, if the condition says


def parse_conditions(words: Sequence[str]) -> dict[str, float | None]:
    """Conditions typed as NAME or NAME=SPEED."""
    conditions: dict[str, float | None] = {}
    for word in words:
        match = re.fullmatch(r"(\w[\w.-]*)(?:=(\d*[.,]?\d+))?", word)
        if match is None or (match[2] and not 0 < float(match[2].replace(",", ".")) <= 10):
            raise SocialMetricsError(f"the condition '{word}' is not NAME or NAME=SPEED in m/s, such as R14=1.4")
        # `study` and `compare` would take R14 and r14 for one condition.
        if match[1].casefold() in map(str.casefold, conditions):
            raise SocialMetricsError(f"the condition '{match[1]}' is given twice; name each once")
        conditions[match[1]] = float(match[2].replace(",", ".")) if match[2] else None
    return conditions


def make_schedule(
    participants: int, conditions: dict[str, float | None], repeats: int, between: bool, seed: int
) -> list[PlannedTrial]:
    """A schedule that stays balanced however early the study stops.

    Between participants, each gets one condition; within, each gets all, ordered by a Williams square. Either way
    the choices are dealt in shuffled blocks that hold each once.
    """
    names = list(conditions)
    if participants < 1 or repeats < 1 or participants * repeats * (1 if between else len(names)) > MAX_TRIALS:
        raise SocialMetricsError(f"a schedule holds 1 to {MAX_TRIALS} trials; check --participants and --repeats")
    orders = [[index] for index in range(len(names))] if between else _williams_square(len(names))
    shuffler = random.Random(seed)
    blocks = [shuffler.sample(orders, len(orders)) for _ in range(math.ceil(participants / len(orders)))]
    dealt = [order for block in blocks for order in block][:participants]
    trials = []
    for number, order in enumerate(dealt, start=1):
        pseudonym = f"P{number:0{max(2, len(str(participants)))}d}"
        # Every other round is reversed, so that tiring or growing used to the robot favours no condition.
        sequence = [names[index] for turn in range(repeats) for index in (order[::-1] if turn % 2 else order)]
        trials += [
            PlannedTrial(f"{pseudonym}_{place:02d}", pseudonym, name, place, conditions[name])
            for place, name in enumerate(sequence, start=1)
        ]
    return trials


def _williams_square(count: int) -> list[list[int]]:
    """Orders in which each condition takes each place, and follows each other one, equally often."""
    first = [(place + 1) // 2 if place % 2 else -place // 2 for place in range(count)]
    rows = [[(item + shift) % count for item in first] for shift in range(count)]
    return rows + [row[::-1] for row in rows] if count % 2 else rows

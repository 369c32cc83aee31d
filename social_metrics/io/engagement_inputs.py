"""A recording's scenes, in order with the signals and goals that its bag holds."""

import dataclasses
import heapq
from collections.abc import Iterator, Sequence
from pathlib import Path

from social_metrics.core.errors import MalformedMessage
from social_metrics.core.scene import Scene
from social_metrics.engagement.goals import Goal
from social_metrics.engagement.signals import Signal
from social_metrics.io.bags import Bag
from social_metrics.wire.engagement import GOAL, SIGNAL, decode_goal, decode_signal


def with_signals(scenes: Sequence[Scene], path: Path, problems: list[str]) -> Iterator[Scene | Signal | Goal]:
    """`scenes` are those of the bag at `path`. A line on any message that cannot be used goes to `problems`."""
    with Bag(path) as bag:
        # A bag that was recorded under simulated time has its own clock.
        offset = scenes[0].t - bag.start if scenes and not bag.start - 1 <= scenes[0].t <= bag.end else 0.0
        events: list[tuple[float, Scene | Signal | Goal]] = []
        faults = {}
        for topic, t, message in bag.messages(bag.named((SIGNAL, GOAL))):
            try:
                event = decode_goal(message) if bag.topics[topic].type == GOAL else decode_signal(message)
            except MalformedMessage as error:
                faults[topic] = f"messages on {topic} were skipped: {error}"
                continue
            if isinstance(event, Signal) and event.t is None:
                event = dataclasses.replace(event, t=t + offset)
            events.append((t + offset, event))
    problems += faults.values()
    return (item for _, item in heapq.merge(events, ((scene.t, scene) for scene in scenes), key=lambda pair: pair[0]))

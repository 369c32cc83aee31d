"""The time of one engagement step by the number of entities, and the speed of a recording's summary."""

import statistics
import time

import numpy as np

from social_metrics.core.settings import Settings
from social_metrics.engagement.goals import Goal, GoalKind
from social_metrics.engagement.signals import Channel, Signal
from social_metrics.pipeline.engagement import EngagementStage, summarise_engagement
from social_metrics.wire.engagement import encode_engagement
from testbed.company import PARKED, Someone, scene
from testbed.gatherings import dense_room

CAMERA_PERIOD = 1 / 15
STEPS = 40


def party(people):
    """Half stand in groups and half walk, at one person in 4 m2."""
    rng = np.random.default_rng(0)
    standing = dense_room(0, people - people // 2, 4.0 * people, layouts=1)[0].poses
    everyone = [Someone(complex(x, y), complex(x, y) + np.exp(1j * yaw)) for x, y, yaw in standing]
    while len(everyone) < people:
        everyone.append(Someone(complex(*rng.uniform(0, 2 * people**0.5, 2)), velocity=complex(*rng.normal(0, 1, 2))))
    for step in range(STEPS):
        t = step * CAMERA_PERIOD
        yield scene(
            t, PARKED, **{str(row): each._replace(at=each.at + each.velocity * t) for row, each in enumerate(everyone)}
        )


def step_time(entities):
    """Of all four stages and the message's fields, with a goal to advise on and someone talking."""
    stage = EngagementStage(Settings())
    stage.set_goal(Goal(GoalKind.ENGAGE, "0"))
    stage.signal(Signal("1", Channel.TALKING, duration=60))
    times = []
    for each in list(party(entities - 1)):
        start = time.process_time()
        encode_engagement(stage.step(each))
        times.append(time.process_time() - start)
    return statistics.median(times)


def main():
    times = {entities: step_time(entities) for entities in (5, 20, 100, 200, 400)}
    for entities, taken in times.items():
        print(f"{entities:4} entities: {1e3 * taken:6.2f} ms, {taken / CAMERA_PERIOD:.1%} of the camera's period")
    for few, many in ((20, 200), (100, 400)):
        print(f"from {few} to {many}, time grows as n^{np.log(times[many] / times[few]) / np.log(many / few):.2f}")
    for label, people in (("one person", {"a": Someone(3j)}), ("a group of two", {"a": Someone(3j), "b": Someone(4j)})):
        scenes = [scene(step / 10, PARKED, **people) for step in range(3000)]
        start = time.process_time()
        summarise_engagement(scenes, Settings())
        print(f"summary of a robot and {label} at 10 Hz: {300 / (time.process_time() - start):.0f} times real time")


if __name__ == "__main__":
    main()

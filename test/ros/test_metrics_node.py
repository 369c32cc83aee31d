import dataclasses
import signal

import numpy as np
import pytest

from social_metrics.core.settings import Settings
from social_metrics.pipeline.metrics import MetricsStage
from social_metrics.wire import metrics
from social_metrics.wire.scene import PEDESTRIANS, encode_scene
from testbed.encounters import as_received, as_sent, hallway_scene


class Listener:
    def __init__(self, live, max_gap):
        self.live = live
        self.process = live.start("metrics", {"encounters.max_gap": max_gap})
        self.conflicts = live.collect(metrics.CONFLICTS, "conflicts")
        self.comfort = live.collect(metrics.COMFORT, "comfort")
        self.encounters = live.collect(metrics.ENCOUNTER, "encounters")
        self.pedestrians = live.output(PEDESTRIANS, "pedestrians")
        # Until the outputs are connected too, which an empty scene shows.
        empty = (dataclasses.replace(hallway_scene(t), people=hallway_scene(t).people.select([])) for t in range(9999))
        live.wait(
            lambda: self.conflicts and self.comfort,
            meanwhile=lambda: self.pedestrians.publish(encode_scene(dataclasses.replace(next(empty), run_id="idle"))),
        )

    def send(self, scenes):
        for scene in scenes:
            self.pedestrians.publish(encode_scene(scene))
            self.live.wait(lambda scene=scene: self._answered(scene), "the update")

    def _answered(self, scene):
        stamp = self.comfort[-1].header.stamp
        return self.comfort[-1].run_id == scene.run_id and stamp.sec + stamp.nanosec / 1e9 == scene.t


def test_the_node_gives_the_stages_values_and_ends_encounters_on_a_reset_and_at_shutdown(live):
    node = Listener(live, max_gap=60.0)
    scenes = [hallway_scene(t) for t in np.arange(0, 7, 0.25)]
    node.send(scenes)
    stage = MetricsStage(Settings())
    updates = [stage.step(scene) for scene in scenes]
    (expected,) = [each.encounter for update in updates for each in update.finished]
    live.wait(lambda: node.encounters)
    assert as_received(node.encounters[0]) == pytest.approx(as_sent(expected), nan_ok=True)
    first = next(message for message in node.comfort if message.ids)
    assert first.forecast.min_distance[0] == pytest.approx(0.5)
    assert next(message for message in node.conflicts if message.ids).potential[0] == pytest.approx(0.5)

    node.send(dataclasses.replace(scene, run_id=run_id) for run_id in ("second", "third") for scene in scenes[:4])
    node.process.send_signal(signal.SIGINT)
    live.wait(lambda: len(node.encounters) == 3, "the last encounter")
    assert [(each.run_id, each.seen_whole) for each in node.encounters[1:]] == [("second", False), ("third", False)]
    assert node.process.wait(30) == 0


def test_silence_ends_an_open_encounter(live):
    node = Listener(live, max_gap=3.0)
    for t in (0.0, 0.5, 1.0):
        node.pedestrians.publish(encode_scene(hallway_scene(t)))
    live.wait(lambda: node.encounters, "the encounter")
    assert "end_missed" in node.encounters[0].flags

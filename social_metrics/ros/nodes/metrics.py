"""Conflict and comfort of each person at each update, and each encounter when it is over."""

import time

from rclpy.duration import Duration
from rclpy.qos import QoSProfile

from social_metrics.metrics.running import Finished
from social_metrics.pipeline.metrics import MetricsStage
from social_metrics.ros.support.node import StageNode
from social_metrics.wire import metrics
from social_metrics.wire.common import Message
from social_metrics.wire.scene import PEDESTRIANS, decode_scene

# Deep enough for a whole crowd's encounters, which a reset of the tracker ends at once.
ENCOUNTERS = QoSProfile(depth=1000)
# Some seconds of them, so that the step which ends those encounters loses no update.
UPDATES = QoSProfile(depth=50)
LAST_DELIVERY = Duration(seconds=1)


class MetricsNode(StageNode):
    def __init__(self) -> None:
        super().__init__("metrics", ("robot", "encounters", "conflict", "comfort", "classic"))
        self._stage = MetricsStage(self.settings)
        self._conflicts = self.advertise(metrics.CONFLICTS, "conflicts")
        self._comfort = self.advertise(metrics.COMFORT, "comfort")
        self._encounters = self.advertise(metrics.ENCOUNTER, "encounters", ENCOUNTERS)
        self._last_heard = time.monotonic()
        self.listen(PEDESTRIANS, "pedestrians", self._on_scene, remedy="start the tracker", qos=UPDATES)
        self.every(0.25, self._finish_if_silent)

    def close(self) -> None:
        self._publish(self._stage.finish())
        self._encounters.publisher.wait_for_all_acked(LAST_DELIVERY)

    def _on_scene(self, message: Message) -> None:
        update = self._stage.step(decode_scene(message))
        self._last_heard = time.monotonic()
        self._conflicts.publish(metrics.encode_conflicts(update))
        self._comfort.publish(metrics.encode_comfort(update))
        self._publish(update.finished)

    def _finish_if_silent(self) -> None:
        if time.monotonic() - self._last_heard > self.settings.encounters.max_gap:
            self._publish(self._stage.finish())

    def _publish(self, finished: list[Finished]) -> None:
        for each in finished:
            self._encounters.publish(metrics.encode_encounter(each))


NODE = MetricsNode

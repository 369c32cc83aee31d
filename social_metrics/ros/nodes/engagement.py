"""Focus, states, groups and advice, from `pedestrians`, `signals` and the planner's goal."""

from collections.abc import Iterable

from social_metrics.core.health import Finding
from social_metrics.pipeline.engagement import EngagementStage
from social_metrics.ros.support.node import RELIABLE, StageNode
from social_metrics.wire.common import Message
from social_metrics.wire.engagement import ENGAGEMENT, GOAL, SIGNAL, decode_goal, decode_signal, encode_engagement
from social_metrics.wire.scene import PEDESTRIANS, decode_scene


class EngagementNode(StageNode):
    def __init__(self) -> None:
        super().__init__("engagement", ("engagement", "robot"))
        self._stage = stage = EngagementStage(self.settings)
        self._output = self.advertise(ENGAGEMENT, "engagement")
        self.listen(PEDESTRIANS, "pedestrians", self._on_scene, remedy="start the tracker", qos=RELIABLE)
        self.listen(
            SIGNAL, "signals", lambda message: stage.signal(decode_signal(message)), qos=RELIABLE, silent_after=None
        )
        self.listen(
            GOAL,
            "engagement_goal",
            lambda message: stage.set_goal(decode_goal(message)),
            qos=RELIABLE,
            silent_after=None,
        )

    def findings(self) -> Iterable[Finding]:
        return self._stage.findings()

    def _on_scene(self, message: Message) -> None:
        self._output.publish(encode_engagement(self._stage.step(decode_scene(message))))


NODE = EngagementNode

"""The detector, the camera bridge and the tracker, joined as the live graph joins them."""

from collections.abc import Iterable

from social_metrics.core.detections import Detections
from social_metrics.core.frames import Link
from social_metrics.core.health import Finding
from social_metrics.core.scene import Scene
from social_metrics.core.settings import Settings
from social_metrics.pipeline.camera import CameraStage
from social_metrics.pipeline.detector import DetectorStage
from social_metrics.pipeline.tracker import TrackerStage
from social_metrics.wire.cloud import CLOUD, decode_cloud
from social_metrics.wire.common import Message
from social_metrics.wire.motion import ODOMETRY, TRANSFORMS, decode_links, decode_odometry
from social_metrics.wire.zed import OBJECTS_TYPES


class Perception:
    """Sensor messages in, scenes out. The arguments are those of `TrackerStage`."""

    def __init__(self, settings: Settings, stationary: bool = False, hindsight: bool = False) -> None:
        self.detector = DetectorStage(settings, stationary)
        self.camera = CameraStage(settings, self.detector.mountings)
        self.tracker = TrackerStage(settings, stationary, hindsight)

    def feed(self, type_name: str, message: Message) -> list[Scene]:
        """Take a cloud, static transforms, odometry or the ZED's objects (these two also as CDR); ignore the rest."""
        if type_name == CLOUD:
            return self._track(self.detector.step(decode_cloud(message)))
        if type_name == ODOMETRY:
            odometry = decode_odometry(message)
            self.detector.add_odometry(odometry)
            return self.tracker.add_odometry(odometry)
        if type_name == TRANSFORMS:
            return self.add_links(decode_links(message))
        if type_name in OBJECTS_TYPES and (detections := self.camera.step(message)) is not None:
            return self._track([detections])
        return []

    def add_links(self, links: Iterable[Link]) -> list[Scene]:
        return self._track(self.detector.add_links(links))

    def smoothed(self) -> list[Scene]:
        return self.tracker.smoothed()

    def findings(self) -> list[Finding]:
        return [*self.detector.findings(), *self.camera.findings(), *self.tracker.findings()]

    def _track(self, frames: list[Detections]) -> list[Scene]:
        return [scene for detections in frames for scene in self.tracker.step(detections)]

"""From the ZED's bodies to detections."""

import math

from social_metrics.core.detections import Detections
from social_metrics.core.frames import Mountings
from social_metrics.core.health import Finding, Level
from social_metrics.core.sensors import Bodies
from social_metrics.core.settings import Settings
from social_metrics.perception.camera import detect_bodies

_SKELETON_HOLD = 1.0  # s after the last skeleton in which the object topic is ignored
_FROZEN_REPEATS = 5  # messages with one stamp; two topics explain only one repeat


class CameraStage:
    """Takes the skeleton topic, the object topic, or both: skeletons win, so nobody is counted twice."""

    def __init__(self, settings: Settings, mountings: Mountings) -> None:
        self._settings, self._mountings = settings.camera, mountings
        self._stamp, self._had_people, self._repeats = math.nan, False, 0
        self._skeleton_stamp = -math.inf

    def step(self, bodies: Bodies) -> Detections | None:
        """The detections in one image; None if it brings nothing new."""
        if not self._is_new(bodies):
            return None
        return detect_bodies(bodies, self._mountings.of("camera", bodies.frame), self._settings)

    def findings(self) -> list[Finding]:
        if self._repeats < _FROZEN_REPEATS:
            return []
        return [Finding("camera", Level.ERROR, "the camera is stale: it repeats one stamp; restart its driver")]

    def _is_new(self, bodies: Bodies) -> bool:
        repeated = bodies.stamp == self._stamp
        self._repeats = self._repeats + 1 if repeated else 0
        since_skeleton = abs(bodies.stamp - self._skeleton_stamp)
        if bodies.has_skeleton.any():
            self._skeleton_stamp = bodies.stamp
            if since_skeleton == 0:
                return False
        elif len(bodies) and since_skeleton < _SKELETON_HOLD:
            return False
        # An empty message does not say which topic it is from, so the other may still bring that image's people.
        if repeated and (self._had_people or not len(bodies)):
            return False
        self._stamp, self._had_people = bodies.stamp, bool(len(bodies))
        return True

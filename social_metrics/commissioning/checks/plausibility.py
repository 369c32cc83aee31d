"""Whether the 2D LiDAR sees the motion that odometry reports. The guard's own checks decide."""

import math

from social_metrics.core.frames import Mountings
from social_metrics.core.health import Finding, Level
from social_metrics.core.odometry import Odometry
from social_metrics.core.settings import Settings
from social_metrics.safety.guard.decision import TEXTS, Cause
from social_metrics.safety.guard.footprint import Footprint
from social_metrics.safety.guard.scan import Scan
from social_metrics.safety.guard.surroundings import SensorInputs

_NAME = "scan and motion"


class PlausibilityCheck:
    """Takes the messages in the order of their arrival."""

    def __init__(self, settings: Settings, mountings: Mountings) -> None:
        self._inputs = SensorInputs(settings, Footprint(settings.robot.length, settings.robot.width))
        self._inputs.mountings = mountings
        self._recorder_lead = math.inf
        self._causes: dict[str, Cause] = {}

    def add_odometry(self, odometry: Odometry, arrival: float) -> None:
        self._recorder_lead = min(self._recorder_lead, arrival - odometry.t)
        self._inputs.on_odometry(odometry, arrival, arrival - self._recorder_lead)
        monitor = self._inputs.plausibility
        if cause := monitor.check(arrival) or (monitor.has_never_moved and Cause("odometry_frozen")):
            self._causes.setdefault(cause.reason, cause)

    def add_scan(self, scan: Scan, arrival: float) -> None:
        if math.isfinite(self._recorder_lead):
            self._inputs.on_scan(scan, arrival, arrival - self._recorder_lead)

    def findings(self) -> list[Finding]:
        if self._causes:
            return [
                Finding(_NAME, Level.ERROR, f"{reason}: {particulars or TEXTS[reason]}")
                for reason, particulars in self._causes.values()
            ]
        if self._inputs.plausibility.confirmations:
            return [Finding(_NAME, Level.OK, "the scans move as odometry says")]
        return [Finding(_NAME, Level.UNCHECKED, "not checked: to check, drive a metre and turn, near a corner")]
